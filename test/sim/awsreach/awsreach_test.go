package awsreach_test

import (
	"fmt"
	"net/netip"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/selvage-project/selvage/test/sim/awsestate"
	"github.com/selvage-project/selvage/test/sim/awsreach"
)

type rule = awsestate.Rule

var (
	addr     = netip.MustParseAddr
	cidr     = netip.MustParsePrefix
	anywhere = cidr("0.0.0.0/0")
)

func group(id string, ingress, egress []rule) types.SecurityGroup {
	g := types.SecurityGroup{GroupId: &id}
	for _, r := range ingress {
		g.IpPermissions = append(g.IpPermissions, r.Permission())
	}
	for _, r := range egress {
		g.IpPermissionsEgress = append(g.IpPermissionsEgress, r.Permission())
	}
	return g
}

func nic(id, vpc string, addresses []string, groups ...string) types.NetworkInterface {
	n := types.NetworkInterface{NetworkInterfaceId: &id, VpcId: &vpc}
	for _, a := range addresses {
		if addr(a).Is4() {
			n.PrivateIpAddresses = append(n.PrivateIpAddresses, types.NetworkInterfacePrivateIpAddress{PrivateIpAddress: &a})
		} else {
			n.Ipv6Addresses = append(n.Ipv6Addresses, types.NetworkInterfaceIpv6Address{Ipv6Address: &a})
		}
	}
	for _, g := range groups {
		n.Groups = append(n.Groups, types.GroupIdentifier{GroupId: &g})
	}
	return n
}

func evaluator(tb testing.TB, r awsreach.Region) *awsreach.Evaluator {
	tb.Helper()
	e, err := awsreach.New(r)
	if err != nil {
		tb.Fatal(err)
	}
	return e
}

func TestOneRule(t *testing.T) {
	ports := rule{Protocol: "tcp", FromPort: 80, ToPort: 90, CIDR: cidr("10.1.0.0/16")}
	echo := rule{Protocol: "icmp", FromPort: 8, ToPort: -1, CIDR: anywhere}
	cases := map[string]struct {
		rule    rule
		peer    string
		traffic awsreach.Traffic
		want    bool
	}{
		"FirstPort":             {ports, "10.1.0.1", awsreach.TCP(80), true},
		"LastPort":              {ports, "10.1.0.1", awsreach.TCP(90), true},
		"BelowPorts":            {ports, "10.1.0.1", awsreach.TCP(79), false},
		"AbovePorts":            {ports, "10.1.0.1", awsreach.TCP(91), false},
		"OtherProtocol":         {ports, "10.1.0.1", awsreach.UDP(80), false},
		"OutsideCIDR":           {ports, "10.2.0.1", awsreach.TCP(80), false},
		"ProtocolByNumber":      {rule{Protocol: "17", FromPort: 53, ToPort: 53, CIDR: anywhere}, "10.1.0.1", awsreach.UDP(54), false},
		"AllProtocols":          {rule{CIDR: anywhere}, "10.1.0.1", awsreach.SCTP(1), true},
		"FamiliesAreSeparate":   {rule{CIDR: anywhere}, "2001:db8::1", awsreach.TCP(80), false},
		"SCTPIgnoresPorts":      {rule{Protocol: "132", FromPort: 3868, ToPort: 3868, CIDR: anywhere}, "10.1.0.1", awsreach.SCTP(9), true},
		"ICMPAnyCode":           {echo, "10.1.0.1", awsreach.ICMP(8, 3), true},
		"ICMPOtherType":         {echo, "10.1.0.1", awsreach.ICMP(0, 0), false},
		"ICMPOtherCode":         {rule{Protocol: "icmp", FromPort: 3, ToPort: 4, CIDR: anywhere}, "10.1.0.1", awsreach.ICMP(3, 3), false},
		"ICMPv6AnyType":         {rule{Protocol: "icmpv6", FromPort: -1, ToPort: -1, CIDR: cidr("::/0")}, "2001:db8::1", awsreach.ICMPv6(128, 0), true},
		"ReferencePrimary":      {rule{Group: "sg-peer"}, "10.0.0.2", awsreach.TCP(1), true},
		"ReferenceSecondary":    {rule{Group: "sg-peer"}, "10.0.0.3", awsreach.TCP(1), true},
		"ReferenceIPv6":         {rule{Group: "sg-peer"}, "2001:db8::2", awsreach.TCP(1), true},
		"ReferenceNonMember":    {rule{Group: "sg-peer"}, "10.0.0.1", awsreach.TCP(1), false},
		"ReferenceOtherVPC":     {rule{Group: "sg-peer"}, "10.0.0.9", awsreach.TCP(1), false},
		"ReferenceUnknownGroup": {rule{Group: "sg-gone"}, "10.0.0.2", awsreach.TCP(1), false},
		"InPrefixList":          {rule{PrefixList: "pl-1"}, "192.0.2.7", awsreach.TCP(1), true},
		"OutsidePrefixList":     {rule{PrefixList: "pl-1"}, "192.0.3.7", awsreach.TCP(1), false},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			e := evaluator(t, awsreach.Region{
				Groups: []types.SecurityGroup{
					group("sg-in", []rule{tc.rule}, nil), group("sg-out", nil, []rule{tc.rule}),
					group("sg-peer", nil, nil), group("sg-empty", nil, nil),
				},
				Interfaces: []types.NetworkInterface{
					nic("in", "a", []string{"10.0.0.1"}, "sg-empty", "sg-in"),
					nic("out", "a", []string{"10.0.0.4"}, "sg-out"),
					nic("peer", "a", []string{"10.0.0.2", "10.0.0.3", "2001:db8::2"}, "sg-peer"),
					nic("stranger", "b", []string{"10.0.0.9"}, "sg-peer"),
				},
				PrefixLists: map[string][]netip.Prefix{"pl-1": {cidr("192.0.2.0/24")}},
			})
			peer := addr(tc.peer)
			if got := e.Inbound("in", peer, tc.traffic); got != tc.want {
				t.Errorf("Inbound(%s, %s) = %t", peer, tc.traffic, got)
			}
			if got := e.Outbound("out", peer, tc.traffic); got != tc.want {
				t.Errorf("Outbound(%s, %s) = %t", peer, tc.traffic, got)
			}
			if e.Outbound("in", peer, tc.traffic) || e.Inbound("out", peer, tc.traffic) {
				t.Error("the rule also opens the other direction")
			}
		})
	}
}

func TestFlow(t *testing.T) {
	e := evaluator(t, awsreach.Region{
		Groups: []types.SecurityGroup{
			group("sg-web", nil, []rule{{Protocol: "tcp", FromPort: 1, ToPort: 2, Group: "sg-db"}}),
			group("sg-db", []rule{{Protocol: "tcp", FromPort: 2, ToPort: 3, Group: "sg-web"}}, nil),
		},
		Interfaces: []types.NetworkInterface{
			nic("web", "a", []string{"10.0.0.1", "2001:db8::1"}, "sg-web"),
			nic("db", "a", []string{"10.0.0.2", "2001:db8::2"}, "sg-db"),
			nic("old-db", "a", []string{"10.0.0.3"}, "sg-db"),
			nic("no-groups", "a", []string{"10.0.0.4"}),
			nic("no-groups-2", "a", []string{"10.0.0.5"}),
		},
	})
	cases := map[string]struct {
		from, to string
		family   awsreach.Family
		port     int
		want     bool
	}{
		"BothEndsAllow":       {"web", "db", awsreach.IPv4, 2, true},
		"OverIPv6":            {"web", "db", awsreach.IPv6, 2, true},
		"OnlySenderAllows":    {"web", "db", awsreach.IPv4, 1, false},
		"OnlyReceiverAllows":  {"web", "db", awsreach.IPv4, 3, false},
		"Reversed":            {"db", "web", awsreach.IPv4, 2, false},
		"NoAddressOfFamily":   {"web", "old-db", awsreach.IPv6, 2, false},
		"UnknownInterface":    {"web", "gone", awsreach.IPv4, 2, false},
		"NoGroupsNoFiltering": {"no-groups", "no-groups-2", awsreach.IPv4, 2, true},
	}
	for name, tc := range cases {
		if got := e.Flow(tc.from, tc.to, tc.family, awsreach.TCP(tc.port)); got != tc.want {
			t.Errorf("%s: Flow() = %t", name, got)
		}
	}
}

func TestNewDoesNotGuess(t *testing.T) {
	withRule := func(p types.IpPermission) awsreach.Region {
		return awsreach.Region{Groups: []types.SecurityGroup{{GroupId: new("sg-1"), IpPermissions: []types.IpPermission{p}}}}
	}
	for name, region := range map[string]awsreach.Region{
		"UnknownProtocol":   withRule(rule{Protocol: "sctp", CIDR: anywhere}.Permission()),
		"TCPWithoutPorts":   withRule(types.IpPermission{IpProtocol: new("tcp")}),
		"MalformedCIDR":     withRule(rule{}.Permission()),
		"MissingPrefixList": withRule(rule{PrefixList: "pl-1"}.Permission()),
		"MissingGroup":      {Interfaces: []types.NetworkInterface{nic("eni-1", "a", nil, "sg-1")}},
	} {
		if _, err := awsreach.New(region); err == nil {
			t.Errorf("%s: no error", name)
		}
	}
}

// BenchmarkInbound asks what no rule allows of an interface with five full groups.
func BenchmarkInbound(b *testing.B) {
	var region awsreach.Region
	var ids []string
	for g := range 5 {
		var rules []rule
		for port := range int32(60) {
			rules = append(rules, awsestate.TCP(port, cidr("10.0.0.0/8")))
		}
		ids = append(ids, fmt.Sprint("sg-", g))
		region.Groups = append(region.Groups, group(ids[g], rules, nil))
	}
	region.Interfaces = append(region.Interfaces, nic("eni-1", "a", []string{"10.0.0.1"}, ids...))
	e, peer := evaluator(b, region), addr("192.0.2.1")
	for b.Loop() {
		if e.Inbound("eni-1", peer, awsreach.TCP(22)) {
			b.Fatal("admitted")
		}
	}
}
