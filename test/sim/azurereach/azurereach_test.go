package azurereach_test

import (
	"net/netip"
	"testing"

	"github.com/selvage-project/selvage/test/sim/azurereach"
	"github.com/selvage-project/selvage/test/sim/azuresim"
)

func TestAdmits(t *testing.T) {
	type rules = []azuresim.Rule
	rule := func(priority int, access, protocol, source, port string) azuresim.Rule {
		return azuresim.Rule{
			Name: access, Priority: priority, Direction: azuresim.Inbound, Access: access, Protocol: protocol, Sources: []string{source}, Ports: []string{port},
		}
	}
	const neighbour, outsider, probe = "10.1.9.9", "198.51.100.7", "168.63.129.16"
	allow, deny := rule(200, azuresim.Allow, "Tcp", "198.51.100.0/24", "80-90"), rule(300, azuresim.Deny, "*", "*", "*")
	for name, c := range map[string]struct {
		// A nil list is no group, and an empty one a group with only the default rules.
		nic, subnet    rules
		other          string
		traffic        azurereach.Traffic
		outbound, want bool
	}{
		"NoGroupAdmitsTheNetwork":     {other: neighbour, want: true},
		"NoGroupKeepsTheInternetOut":  {other: outsider},
		"DefaultsAdmitTheNetwork":     {nic: rules{}, other: neighbour, want: true},
		"DefaultsAdmitProbes":         {nic: rules{}, other: probe, want: true},
		"DefaultsKeepTheInternetOut":  {nic: rules{}, other: outsider},
		"DefaultsLetTrafficOut":       {nic: rules{}, other: outsider, outbound: true, want: true},
		"ADenyStopsProbesToo":         {nic: rules{deny}, other: probe},
		"TheLowerNumberWins":          {nic: rules{deny, allow}, other: outsider, traffic: azurereach.TCP(90), want: true},
		"ARangeEnds":                  {nic: rules{allow}, other: outsider, traffic: azurereach.TCP(91)},
		"AProtocolMustMatch":          {nic: rules{allow}, other: outsider, traffic: azurereach.Traffic{Protocol: "UDP", Port: 80}},
		"TheSubnetMustAgree":          {nic: rules{allow}, subnet: rules{}, other: outsider, traffic: azurereach.TCP(80)},
		"TheSubnetAloneDecides":       {subnet: rules{allow}, other: outsider, traffic: azurereach.TCP(80), want: true},
		"OnlyAnAsteriskCarriesSCTP":   {nic: rules{rule(100, azuresim.Allow, "*", "*", "*")}, other: outsider, traffic: azurereach.Traffic{Protocol: "SCTP"}, want: true},
		"AnInboundRuleIsNotOutbound":  {nic: rules{deny}, other: neighbour, outbound: true, want: true},
		"AnotherFamilyHasNoAddressee": {other: "fd00::1"},
	} {
		t.Run(name, func(t *testing.T) {
			s := azuresim.New(1).AddSubscription()
			spec := azuresim.VMSpec{Name: "vm", Subnet: s.AddNetwork("net", netip.MustParsePrefix("10.1.0.0/16"))}
			if c.nic != nil {
				spec.Group = s.AddGroup("nic", c.nic...)
			}
			if c.subnet != nil {
				s.SetSubnetGroup(spec.Subnet, s.AddGroup("subnet", c.subnet...))
			}
			_, nic := s.AddVM(spec)
			if got := azurereach.Read(s.State()).Admits(nic.ID, c.outbound, netip.MustParseAddr(c.other), c.traffic); got != c.want {
				t.Errorf("Got %t, want %t.", got, c.want)
			}
		})
	}
}
