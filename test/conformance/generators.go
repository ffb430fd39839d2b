package conformance

import (
	"net/netip"

	"pgregory.net/rapid"

	cloudv1 "github.com/selvage-project/selvage/apis/cloud/v1alpha1"
)

// Histories draw from few values, so that policies often meet and overlap.
var (
	teams = rapid.SampledFrom([]string{"a", "a", "a", "b"})
	apps  = rapid.SampledFrom([]string{"web", "web", "db", "job"})
	modes = rapid.SampledFrom([]cloudv1.Enforcement{
		cloudv1.EnforcementExclusive, cloudv1.EnforcementExclusive, cloudv1.EnforcementAdditive, cloudv1.EnforcementAdditive, cloudv1.EnforcementObserve,
	})
	directions = rapid.SampledFrom([][]cloudv1.PolicyType{
		nil, {cloudv1.PolicyTypeIngress}, {cloudv1.PolicyTypeEgress}, {cloudv1.PolicyTypeIngress, cloudv1.PolicyTypeEgress},
	})
	ownRules = rapid.SampledFrom([][]Rule{
		Usual,
		{{Prefix: netip.MustParsePrefix("10.0.0.0/8")}, {Outbound: true, Prefix: netip.MustParsePrefix("0.0.0.0/0"), Port: 443}},
		{{Prefix: netip.MustParsePrefix(OutsiderBlock), Port: 80}},
	})
	selectors = rapid.SampledFrom([]cloudv1.Selector{
		App("web"), App("db"), App("job"), {},
		{MatchLabels: map[string]string{"zone": "x"}},
		{MatchExpressions: []cloudv1.Requirement{{Key: "app", Operator: cloudv1.OperatorNotIn, Values: []string{"db"}}}},
	})
	blocks = rapid.SampledFrom([]cloudv1.IPBlock{
		{CIDR: OutsiderBlock}, {CIDR: "198.51.100.9/16"}, {CIDR: "10.0.0.0/8"}, {CIDR: "2001:db8::/32"}, {CIDR: "203.0.113.9/32"},
		{CIDR: OutsiderBlock, Except: []cloudv1.CIDR{"198.51.100.0/26"}},
	})
	peers = rapid.Custom(func(t *rapid.T) cloudv1.Peer {
		switch rapid.IntRange(0, 5).Draw(t, "kind") {
		case 0, 1, 2:
			return cloudv1.Peer{VMSelector: new(selectors.Draw(t, "selector"))}
		case 3:
			return cloudv1.Peer{NamespaceSelector: &cloudv1.Selector{MatchLabels: map[string]string{"team": teams.Draw(t, "team")}}}
		}
		return cloudv1.Peer{IPBlock: new(blocks.Draw(t, "block"))}
	})
	ports = rapid.SampledFrom([]cloudv1.Port{
		tcp(80, 0), tcp(81, 0), tcp(443, 0), tcp(5432, 0), tcp(22, 0), tcp(80, 443), {Protocol: cloudv1.ProtocolTCP},
		{Protocol: cloudv1.ProtocolUDP, Port: new(int32(53))}, {Protocol: cloudv1.ProtocolICMP}, TypedICMP, PortedSCTP,
	})
	rules = rapid.Custom(func(t *rapid.T) (out cloudv1.Rules) {
		for range rapid.IntRange(0, 3).Draw(t, "rules") {
			others, on := rapid.SliceOfN(peers, 0, 3).Draw(t, "peers"), rapid.SliceOfN(ports, 0, 3).Draw(t, "ports")
			if rapid.IntRange(0, 2).Draw(t, "direction") == 2 {
				out.Egress = append(out.Egress, cloudv1.EgressRule{To: others, Ports: on})
			} else {
				out.Ingress = append(out.Ingress, cloudv1.IngressRule{From: others, Ports: on})
			}
		}
		return out
	})
)

// Ports that some clouds cannot express, for Fixture.Inexpressible.
var (
	TypedICMP  = cloudv1.Port{Protocol: cloudv1.ProtocolICMP, ICMP: &cloudv1.ICMP{Type: 8}}
	PortedSCTP = cloudv1.Port{Protocol: cloudv1.ProtocolSCTP, Port: new(int32(3868))}
)

func tcp(port, end int32) cloudv1.Port {
	p := cloudv1.Port{Protocol: cloudv1.ProtocolTCP, Port: &port}
	if end != 0 {
		p.EndPort = &end
	}
	return p
}
