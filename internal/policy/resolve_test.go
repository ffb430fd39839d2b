package policy_test

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	cloudv1 "github.com/selvage-project/selvage/apis/cloud/v1alpha1"
	"github.com/selvage-project/selvage/internal/policy"
)

func entity(kind policy.Kind, name, address string, tags map[string]string) *policy.Entity {
	return &policy.Entity{
		Kind: kind, ID: "id-" + name, Name: name, Region: "west", Network: "net-1", Tags: tags,
		NICs: []policy.NIC{{ID: "nic-" + name, Network: "net-1", Addresses: []netip.Addr{netip.MustParseAddr(address)}}},
	}
}

func estate() policy.Input {
	return policy.Input{
		Namespaces: map[string]map[string]string{"b": {"team": "data"}},
		Snapshots: map[string]*policy.Snapshot{"prod": {
			Account: "prod", Cloud: cloudv1.ProviderAWS,
			Networks: map[string]policy.Network{"net-1": {ID: "net-1", Name: "main"}},
			Entities: []*policy.Entity{
				entity(policy.VM, "db", "10.0.0.1", map[string]string{"team": "a", "app": "db"}),
				entity(policy.VM, "web-1", "10.0.0.2", map[string]string{"team": "a", "Cost Centre": "R & D"}),
				entity(policy.VM, "web-2", "10.0.0.3", map[string]string{"team": "a", cloudv1.KeyName: "db"}),
				entity(policy.LoadBalancer, "shop", "10.0.0.8", map[string]string{"team": "a", "app": "db"}),
				entity(policy.VM, "etl", "10.0.0.9", map[string]string{"team": "b"}),
			},
		}},
	}
}

func grant(namespace string, match ...cloudv1.Match) *policy.Grant {
	return policy.CompileGrant(namespace, false, cloudv1.GrantParameters{
		Account: "prod", Namespace: namespace, Enforcement: cloudv1.EnforcementExclusive, Match: match,
	})
}

// resolveDB resolves one policy for the VM named db.
func resolveDB(t *testing.T, spec cloudv1.PolicySpec) *policy.Member {
	t.Helper()
	in := estate()
	for _, team := range []string{"a", "b"} {
		in.Grants = append(in.Grants, grant(team, cloudv1.Match{Tags: map[string]string{"team": team}}))
	}
	spec.VMSelector.MatchLabels = map[string]string{"app": "db"}
	in.Policies = append(in.Policies, policy.Compile("a", "p", cloudv1.SecurityGroupParameters{Provider: cloudv1.ProviderAWS, PolicySpec: spec}))
	return policy.Resolve(in, "prod").Members[0]
}

func TestWhatAPolicyMeans(t *testing.T) {
	for name, c := range map[string]struct{ spec, want string }{
		"NoRulesIsolateIngress":     {`{}`, "inbound:"},
		"EgressRulesIsolateBoth":    {`egress: [{ports: [{port: 53, protocol: UDP}]}]`, "inbound: outbound: 0.0.0.0/0 UDP 53, ::/0 UDP 53,"},
		"RulesOfAnotherTypeAreIdle": {`{policyTypes: [Egress], ingress: [{}]}`, "outbound:"},
		"NeighboursMerge":           {`ingress: [{from: [{vmSelector: {}}]}]`, "inbound: 10.0.0.1/32 all protocols, 10.0.0.2/31 all protocols,"},
		"NoMatchAdmitsNothing":      {`ingress: [{from: [{vmSelector: {matchLabels: {app: none}}}]}]`, "inbound:"},
		"TagsAreReadAsTheyAre":      {`ingress: [{from: [{vmSelector: {matchLabels: {Cost Centre: R & D}}}]}]`, "inbound: 10.0.0.2/32 all protocols,"},
		"NoTagSetsABuiltInKey":      {`ingress: [{from: [{vmSelector: {matchLabels: {selvage.crossplane.io/name: db}}}]}]`, "inbound: 10.0.0.1/32 all protocols,"},
		"ServicesAreNotVMs":         {`ingress: [{from: [{serviceSelector: {}}]}]`, "inbound: 10.0.0.8/32 all protocols,"},
		"ANamespaceAlone":           {`ingress: [{from: [{namespaceSelector: {matchLabels: {team: data}}}]}]`, "inbound: 10.0.0.9/32 all protocols,"},
		"HostBitsAndExceptions":     {`ingress: [{from: [{ipBlock: {cidr: 10.4.7.9/16, except: [10.4.200.1/17]}}]}]`, "inbound: 10.4.0.0/17 all protocols,"},
		"PortsJoin":                 {`ingress: [{from: [{ipBlock: {cidr: "2001:DB8::5/64"}}], ports: [{port: 80}, {port: 81, endPort: 90}]}]`, "inbound: 2001:db8::/64 TCP 80-90,"},
		"EveryPortIsTheProtocol":    {`ingress: [{from: [{ipBlock: {cidr: 10.0.0.0/8}}], ports: [{protocol: SCTP, port: 1, endPort: 65535}]}]`, "inbound: 10.0.0.0/8 SCTP,"},
		"ICMPCoversBothFamilies":    {`ingress: [{ports: [{protocol: ICMP}]}]`, "inbound: 0.0.0.0/0 ICMP, ::/0 ICMPv6,"},
		"AnICMPTypeIsOneFamilys":    {`ingress: [{ports: [{protocol: ICMP, icmp: {type: 3, code: 4}}]}]`, "inbound: 0.0.0.0/0 ICMP type 3 code 4,"},
	} {
		t.Run(name, func(t *testing.T) {
			var spec cloudv1.PolicySpec
			if err := yaml.UnmarshalStrict([]byte(c.spec), &spec); err != nil {
				t.Fatal(err)
			}
			class, got := resolveDB(t, spec).Class, []string{}
			for _, d := range policy.Both {
				if class.Isolated[d] {
					got = append(got, d.String()+":")
				}
				for _, r := range class.Rules[d] {
					got = append(got, fmt.Sprintf("%s %s,", r.Peer, r.Ports))
				}
			}
			if diff := cmp.Diff(c.want, strings.Join(got, " ")); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func TestAPolicyThatExpandsTooFarChangesNothing(t *testing.T) {
	var rule cloudv1.IngressRule
	for i := range 256 {
		rule.From = append(rule.From, cloudv1.Peer{IPBlock: &cloudv1.IPBlock{CIDR: cloudv1.CIDR(fmt.Sprintf("11.0.%d.0/25", i))}})
	}
	for i := range int32(64) {
		rule.Ports = append(rule.Ports, cloudv1.Port{Port: new(2*i + 1)})
	}
	m := resolveDB(t, cloudv1.PolicySpec{Rules: cloudv1.Rules{Ingress: slices.Repeat([]cloudv1.IngressRule{rule}, 256)}})
	if m.Class != nil || m.Keep != (policy.Directions{true, true}) || m.Holding.Findings[0].Reason != cloudv1.ReasonQuotaExceeded {
		t.Errorf("Got %+v with %v, want it kept as it is and reported.", m, m.Holding.Findings)
	}
}

func TestWhatAGrantCovers(t *testing.T) {
	for name, c := range map[string]struct {
		match []cloudv1.Match
		want  string
	}{
		"ANetworkByName":      {[]cloudv1.Match{{Network: "main"}}, "db web-1 web-2 shop etl"},
		"AGlob":               {[]cloudv1.Match{{Name: "w*-*"}}, "web-1 web-2"},
		"OnlyStarIsSpecial":   {[]cloudv1.Match{{Name: "web.1"}, {Name: "web"}, {Name: "("}}, ""},
		"EveryFieldOfAnEntry": {[]cloudv1.Match{{Name: "web-*", Region: "east"}, {Network: "net-1", Tags: map[string]string{"team": "b"}}}, "etl"},
		"AnyEntry":            {[]cloudv1.Match{{ID: "id-db"}, {ID: "id-shop"}}, "db shop"},
	} {
		t.Run(name, func(t *testing.T) {
			in := estate()
			in.Grants = append(in.Grants, grant("a", c.match...))
			var got []string
			for _, h := range policy.Resolve(in, "prod").Holdings {
				got = append(got, h.Name)
			}
			if strings.Join(got, " ") != c.want {
				t.Errorf("Got %v, want %s.", got, c.want)
			}
		})
	}
}

func TestContestedVMIsUnsettled(t *testing.T) {
	in := estate()
	in.Grants = []*policy.Grant{grant("a", cloudv1.Match{Tags: map[string]string{"team": "a"}}), grant("b", cloudv1.Match{ID: "id-db"})}
	if diff := cmp.Diff([]string{"id-db"}, policy.Resolve(in, "prod").Unsettled); diff != "" {
		t.Error(diff)
	}
}
