package awssim_test

import (
	"net/netip"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/selvage-project/selvage/test/sim/awsestate"
	"github.com/selvage-project/selvage/test/sim/awssim"
)

func ports(protocol string, from, to int32) types.IpPermission {
	return rule{Protocol: protocol, FromPort: from, ToPort: to, CIDR: anywhere}.Permission()
}

func noPorts(protocol string) types.IpPermission {
	return types.IpPermission{IpProtocol: &protocol, IpRanges: ssh.Permission().IpRanges}
}

func (f *fixture) authorize(group string, permissions ...types.IpPermission) error {
	return errOf(f.EC2.AuthorizeSecurityGroupIngress(f.t.Context(), &ec2.AuthorizeSecurityGroupIngressInput{GroupId: &group, IpPermissions: permissions}))
}

func TestRulesAreStoredCanonically(t *testing.T) {
	cases := map[string]struct{ sent, stored types.IpPermission }{
		"IPv4HostBits":   {rule{CIDR: cidr("10.4.7.9/16")}.Permission(), rule{CIDR: cidr("10.4.0.0/16")}.Permission()},
		"IPv6HostBits":   {types.IpPermission{IpProtocol: new("-1"), Ipv6Ranges: []types.Ipv6Range{{CidrIpv6: new("2001:DB8:0:0::5/64")}}}, rule{CIDR: cidr("2001:db8::/64")}.Permission()},
		"ProtocolNumber": {ports("6", 1, 2), ports("tcp", 1, 2)},
		"SCTPPorts":      {ports("132", 3868, 3868), noPorts("132")},
		"AllWithPorts":   {ports("all", 0, 65535), noPorts("-1")},
		"ICMPv6NoType":   {noPorts("58"), ports("icmpv6", -1, -1)},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			bubble(t, func(t *testing.T, f *fixture) {
				g := f.newGroup("g")
				f.want(ok, f.authorize(g, tc.sent))
				equal(t, []types.IpPermission{tc.stored}, f.group(g).IpPermissions)
				f.want("InvalidPermission.Duplicate", f.authorize(g, tc.sent))
			})
		})
	}
}

func TestOneBadRuleFailsTheBatch(t *testing.T) {
	const invalid = "InvalidParameterValue"
	good := ports("udp", 53, 53)
	bubble(t, func(t *testing.T, f *fixture) {
		peer := f.network.DefaultGroup
		g := f.newGroup("g", rule{Group: peer, Description: "first"})
		foreign := rule{Group: peer}.Permission()
		foreign.UserIdGroupPairs[0].UserId = new("222222222222")
		for _, tc := range []struct {
			name string
			bad  types.IpPermission
			want string
		}{
			{"RepeatedInBatch", good, invalid},
			{"OnlyDescriptionDiffers", rule{Group: peer, Description: "second"}.Permission(), "InvalidPermission.Duplicate"},
			{"PortTooHigh", ports("tcp", 1, 70000), invalid},
			{"NegativePort", ports("tcp", -1, -1), invalid},
			{"ReversedPorts", ports("tcp", 2, 1), invalid},
			{"TCPWithoutPorts", noPorts("tcp"), invalid},
			{"ICMPWithoutType", noPorts("icmp"), invalid},
			{"ICMPCodeWithoutType", ports("icmp", -1, 0), invalid},
			{"ICMPTypeTooHigh", ports("icmp", 256, -1), invalid},
			{"SCTPByName", noPorts("sctp"), invalid},
			{"ProtocolTooHigh", noPorts("256"), invalid},
			{"NoProtocol", noPorts(""), "MissingParameter"},
			{"NoPeer", types.IpPermission{IpProtocol: new("-1")}, "MissingParameter"},
			{"BareAddress", types.IpPermission{IpProtocol: new("-1"), IpRanges: []types.IpRange{{CidrIp: new("10.0.0.1")}}}, invalid},
			{"WrongFamily", types.IpPermission{IpProtocol: new("-1"), IpRanges: []types.IpRange{{CidrIp: new("::/0")}}}, invalid},
			{"DescriptionCharacter", rule{CIDR: anywhere, Description: "a > b"}.Permission(), invalid},
			{"LongDescription", rule{CIDR: anywhere, Description: strings.Repeat("d", 256)}.Permission(), invalid},
			{"AmpersandOnReference", rule{Group: g, Description: "a & b"}.Permission(), invalid},
			{"UnknownGroup", rule{Group: "sg-0"}.Permission(), "InvalidGroup.NotFound"},
			{"GroupInOtherVPC", rule{Group: f.otherNetwork().DefaultGroup}.Permission(), "InvalidGroup.NotFound"},
			{"GroupOfOtherAccount", foreign, "InvalidGroup.NotFound"},
			{"UnknownPrefixList", rule{PrefixList: "pl-0"}.Permission(), "InvalidPrefixListID.NotFound"},
		} {
			t.Log(tc.name)
			f.refused(tc.want, func() error { return f.authorize(g, good, tc.bad) })
		}
	})
}

func TestRuleQuota(t *testing.T) {
	const full = "RulesPerSecurityGroupLimitExceeded"
	many := func(n int32, peer rule) []rule {
		var rules []rule
		for port := range n {
			peer.Protocol, peer.FromPort, peer.ToPort = "udp", port, port
			rules = append(rules, peer)
		}
		return rules
	}
	v4, v6 := rule{CIDR: anywhere}, rule{CIDR: cidr("::/0")}
	bubble(t, func(t *testing.T, f *fixture) {
		g := f.newGroup("families", many(60, v4)...)
		f.want(full, f.allow(g, v4))
		f.want(full, f.allow(g, rule{Group: g}))
		f.want(ok, f.allow(g, many(60, v6)...))
		f.want(full, f.allow(g, v6))
		f.want(ok, f.Authorize(t.Context(), g, awsestate.Egress, many(59, v4)...))
		f.want(full, f.Authorize(t.Context(), g, awsestate.Egress, ssh))

		references := f.newGroup("references", many(60, rule{Group: g})...)
		f.want(full, f.allow(references, v4))
		f.want(full, f.allow(references, v6))

		list := must(f.region.AddPrefixList(awssim.PrefixList{Name: "office", Entries: []netip.Prefix{cidr("192.0.2.0/24")}, MaxEntries: 59}))
		listed := f.newGroup("listed", rule{PrefixList: list})
		f.refused(full, func() error { return f.allow(listed, many(2, v4)...) })
		f.want(ok, f.allow(listed, v4))
		f.want(ok, f.allow(listed, many(60, v6)...))

		f.sim.SetQuotas(awssim.Quotas{RulesPerGroup: 61})
		f.want(ok, f.allow(g, v4))
	})
}

func TestRevokeAbsentRule(t *testing.T) {
	absent := awsestate.TCP(23, anywhere)
	bubble(t, func(t *testing.T, f *fixture) {
		ctx := t.Context()
		g := f.newGroup("g", rule{Protocol: "tcp", FromPort: 22, ToPort: 22, CIDR: anywhere, Description: "need not be repeated"})
		for _, miss := range []rule{absent, awsestate.TCP(22, cidr("10.0.0.1/0"))} {
			f.refused("InvalidPermission.NotFound", func() error { return f.Revoke(ctx, g, awsestate.Ingress, miss, ssh) })
		}
		f.want("InvalidPermission.NotFound", f.Revoke(ctx, g, awsestate.Egress, ssh))
		f.want(ok, f.Revoke(ctx, g, awsestate.Ingress, ssh))
		equal(t, nil, f.group(g).IpPermissions)

		n := must(f.region.AddVPC(awssim.VPC{CIDR: cidr("172.31.0.0/16"), Default: true}))
		g = must(f.CreateGroup(ctx, awsestate.Network{VPC: n.VPC}, awsestate.GroupSpec{Name: "g", Ingress: []rule{ssh}}))
		out := must(f.EC2.RevokeSecurityGroupIngress(ctx, &ec2.RevokeSecurityGroupIngressInput{
			GroupId: &g, IpPermissions: []types.IpPermission{ssh.Permission(), absent.Permission()},
		}))
		equal(t, []types.IpPermission{absent.Permission()}, out.UnknownIpPermissions)
		equal(t, nil, f.group(g).IpPermissions)
	})
}

func TestUpdateDescriptions(t *testing.T) {
	bubble(t, func(t *testing.T, f *fixture) {
		g := f.newGroup("g")
		described := []types.IpPermission{rule{CIDR: anywhere, Description: "a & b"}.Permission()}
		f.want("InvalidPermission.NotFound", errOf(f.EC2.UpdateSecurityGroupRuleDescriptionsIngress(t.Context(),
			&ec2.UpdateSecurityGroupRuleDescriptionsIngressInput{GroupId: &g, IpPermissions: described})))
		f.want(ok, errOf(f.EC2.UpdateSecurityGroupRuleDescriptionsEgress(t.Context(),
			&ec2.UpdateSecurityGroupRuleDescriptionsEgressInput{GroupId: &g, IpPermissions: described})))
		equal(t, described[0].IpRanges, f.group(g).IpPermissionsEgress[0].IpRanges)
	})
}

func TestPrefixListsHideAWSWeights(t *testing.T) {
	bubble(t, func(t *testing.T, f *fixture) {
		entries := []netip.Prefix{cidr("192.0.2.0/24")}
		must(f.region.AddPrefixList(awssim.PrefixList{Name: "ours", Entries: entries, MaxEntries: 7}))
		must(f.region.AddPrefixList(awssim.PrefixList{Name: "theirs", Entries: entries, MaxEntries: 55, AWSManaged: true}))
		sizes := map[string]int32{}
		for _, l := range must(f.EC2.DescribeManagedPrefixLists(t.Context(), nil)).PrefixLists {
			sizes[*l.OwnerId+" "+*l.AddressFamily] = aws.ToInt32(l.MaxEntries)
		}
		equal(t, map[string]int32{account + " IPv4": 7, "AWS IPv4": 0}, sizes)
		f.want("InvalidParameterValue", errOf(f.region.AddPrefixList(awssim.PrefixList{Entries: append(entries, cidr("::/0"))})))
	})
}
