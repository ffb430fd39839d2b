package aws

import (
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"

	cloudv1 "github.com/selvage-project/selvage/apis/cloud/v1alpha1"
	configv1 "github.com/selvage-project/selvage/apis/config/v1alpha1"
	"github.com/selvage-project/selvage/internal/cloud"
	awsplugin "github.com/selvage-project/selvage/internal/cloud/aws"
	"github.com/selvage-project/selvage/test/conformance"
	"github.com/selvage-project/selvage/test/sim/awsestate"
	"github.com/selvage-project/selvage/test/sim/awsreach"
)

const regionName = "us-west-2"

// An estate is what the simulator's and moto's fixtures share: all that the
// test does through the SDK.
type estate struct {
	t conformance.T
	*awsestate.Estate
	network awsestate.Network
	plugin  awsplugin.Plugin
	account conformance.Account
	// read returns the true state.
	read func() awsreach.Region

	rules   map[string][]conformance.Rule
	fillers []string
	// originals holds, by NIC, the groups that it was made with.
	originals map[string][]string
}

func must[V any](v V, err error) func(conformance.T) V {
	return func(t conformance.T) V {
		t.Helper()
		if err != nil {
			t.Fatalf("Cannot set up the cloud: %v", err)
		}
		return v
	}
}

func (e *estate) check(err error) {
	e.t.Helper()
	must(0, err)(e.t)
}

func newEstate(t conformance.T, target awsestate.Target, setup conformance.Setup) *estate {
	e := &estate{t: t, Estate: must(awsestate.New(target))(t), rules: map[string][]conformance.Rule{}, originals: map[string][]string{}}
	e.network = must(e.CreateNetwork(t.Context(), awsestate.NetworkSpec{CIDR: setup.CIDR, IPv6: setup.IPv6}))(t)
	for range conformance.MaxCrowding {
		e.fillers = append(e.fillers, e.NewRules(nil))
	}
	return e
}

func configFor(endpoint string, key aws.Credentials) conformance.Account {
	return conformance.Account{
		Parameters: cloudv1.AccountParameters{Provider: cloudv1.ProviderAWS, Regions: []string{regionName}},
		Provider:   configv1.ProviderConfigSpec{Endpoint: endpoint, Credentials: configv1.Credentials{Source: xpv2.CredentialsSourceSecret}},
		Credentials: fmt.Appendf(nil, "[default]\naws_access_key_id = %s\naws_secret_access_key = %s\naws_session_token = %s\n",
			key.AccessKeyID, key.SecretAccessKey, key.SessionToken),
	}
}

func (e *estate) Plugin() cloud.Plugin         { return e.plugin }
func (e *estate) Account() conformance.Account { return e.account }

func (e *estate) NewRules(rules []conformance.Rule) string {
	id := must(e.CreateGroup(e.t.Context(), e.network, awsestate.GroupSpec{Name: fmt.Sprint("own-", len(e.rules)), NoDefaultEgress: true}))(e.t)
	e.SetRules(id, rules)
	return id
}

func (e *estate) SetRules(id string, rules []conformance.Rule) {
	for _, r := range e.rules[id] {
		direction, rule := native(r)
		e.check(e.Revoke(e.t.Context(), id, direction, rule))
	}
	for _, r := range rules {
		direction, rule := native(r)
		e.check(e.Authorize(e.t.Context(), id, direction, rule))
	}
	e.rules[id] = rules
}

func native(r conformance.Rule) (awsestate.Direction, awsestate.Rule) {
	rule := awsestate.Rule{CIDR: r.Prefix}
	if r.Port != 0 {
		rule = awsestate.TCP(int32(r.Port), r.Prefix)
	}
	if r.Outbound {
		return awsestate.Egress, rule
	}
	return awsestate.Ingress, rule
}

func (e *estate) groupsFor(spec conformance.VMSpec) []string {
	return append([]string{spec.Rules}, e.fillers[:spec.Crowding]...)
}

func (e *estate) note(nic awsestate.NIC, groups []string) conformance.NIC {
	e.originals[nic.ID] = groups
	out := conformance.NIC{ID: nic.ID, Addresses: []netip.Addr{nic.Address}}
	if nic.IPv6.IsValid() {
		out.Addresses = append(out.Addresses, nic.IPv6)
	}
	return out
}

// address leaves gaps between most NICs, as EC2 does, so that few merge.
func (e *estate) address() netip.Addr {
	n, base := 10+len(e.originals)*7/4, e.network.CIDR.Addr().As4()
	return netip.AddrFrom4([4]byte{base[0], base[1], byte(n >> 8), byte(n)})
}

func (e *estate) Launch(spec conformance.VMSpec) conformance.VM {
	groups := e.groupsFor(spec)
	vm := must(e.Estate.Launch(e.t.Context(), e.network, awsestate.VMSpec{Name: spec.Name, Tags: spec.Tags, Groups: groups, Address: e.address()}))(e.t)
	return conformance.VM{ID: vm.ID, NICs: []conformance.NIC{e.note(vm.NIC, groups)}}
}

func (e *estate) AddNIC(vm conformance.VM, spec conformance.VMSpec) (conformance.NIC, bool) {
	groups := e.groupsFor(spec)
	return e.note(must(e.Estate.AddNIC(e.t.Context(), e.network, vm.ID, awsestate.NICSpec{Groups: groups, Address: e.address()}))(e.t), groups), true
}

func (e *estate) Tag(vm conformance.VM, tags map[string]string) {
	e.check(e.Estate.Tag(e.t.Context(), vm.ID, tags))
}

func (e *estate) Terminate(vm conformance.VM) { e.check(e.Estate.Terminate(e.t.Context(), vm.ID)) }

func marked(tags []types.Tag) (keys []string) {
	for _, tag := range tags {
		if strings.HasPrefix(*tag.Key, cloudv1.KeyPrefix) {
			keys = append(keys, *tag.Key)
		}
	}
	return keys
}

// groupsOn returns a NIC's groups by ID, and those of them that are Selvage's
// in order of name.
func (e *estate) groupsOn(nic string) (all []string, ours []types.SecurityGroup) {
	region := e.read()
	for _, eni := range region.Interfaces {
		for _, g := range eni.Groups {
			if *eni.NetworkInterfaceId == nic {
				all = append(all, *g.GroupId)
			}
		}
	}
	for _, g := range region.Groups {
		if slices.Contains(all, *g.GroupId) && len(marked(g.Tags)) > 0 {
			ours = append(ours, g)
		}
	}
	slices.Sort(all)
	slices.SortFunc(ours, func(a, b types.SecurityGroup) int { return strings.Compare(*a.GroupName, *b.GroupName) })
	return all, ours
}

func (e *estate) Tamper(nic conformance.NIC, choice int) {
	all, ours := e.groupsOn(nic.ID)
	if len(ours) == 0 {
		return
	}
	ctx, g := e.t.Context(), ours[choice/4%len(ours)]
	switch choice % 4 {
	case 0:
		// The group may be full, or be open already.
		if err := e.Authorize(ctx, *g.GroupId, awsestate.Ingress, awsestate.TCP(6666, netip.MustParsePrefix("0.0.0.0/0"))); err != nil {
			e.t.Logf("Tampering failed: %v", err)
		}
	case 1:
		if len(g.IpPermissions) > 0 {
			must(e.EC2.RevokeSecurityGroupIngress(ctx, &ec2.RevokeSecurityGroupIngressInput{GroupId: g.GroupId, IpPermissions: g.IpPermissions[:1]}))(e.t)
		}
	case 2:
		e.check(e.SetGroups(ctx, nic.ID, e.originals[nic.ID]...))
	case 3:
		if len(all) > 1 {
			e.check(e.SetGroups(ctx, nic.ID, slices.DeleteFunc(all, func(id string) bool { return id == *g.GroupId })...))
		}
	}
}

var protocols = map[cloudv1.Protocol]int{
	cloudv1.ProtocolTCP: awsreach.ProtocolTCP, cloudv1.ProtocolUDP: awsreach.ProtocolUDP,
	cloudv1.ProtocolSCTP: awsreach.ProtocolSCTP, cloudv1.ProtocolICMP: awsreach.ProtocolICMP,
}

func (e *estate) Judge() conformance.Judge {
	evaluator, err := awsreach.New(e.read())
	if err != nil {
		e.t.Errorf("Cannot judge the cloud: %v", err)
		evaluator = &awsreach.Evaluator{}
	}
	return func(nic string, outbound bool, other netip.Addr, t conformance.Traffic) bool {
		traffic := awsreach.Traffic{Protocol: protocols[t.Protocol], Port: t.Port, Type: t.Port}
		if outbound {
			return evaluator.Outbound(nic, other, traffic)
		}
		return evaluator.Inbound(nic, other, traffic)
	}
}

func (e *estate) Marks() []string {
	region, marks := e.read(), map[string]bool{}
	for _, g := range region.Groups {
		if len(marked(g.Tags)) > 0 {
			marks[*g.GroupId+" "+*g.GroupName] = true
		}
	}
	for _, eni := range region.Interfaces {
		for _, key := range marked(eni.TagSet) {
			marks[*eni.NetworkInterfaceId+" "+key] = true
		}
	}
	return slices.Sorted(maps.Keys(marks))
}
