package gcpreach_test

import (
	"fmt"
	"testing"

	"github.com/selvage-project/selvage/test/sim/gcpreach"
	"github.com/selvage-project/selvage/test/sim/gcpsim"
)

func TestConnects(t *testing.T) {
	type rules = []gcpsim.Firewall
	all, web := []gcpsim.Service{{Protocol: "all"}}, []gcpsim.Service{{Protocol: "6", Ports: []string{"79-80"}}}
	for name, c := range map[string]struct {
		rules rules
		want  bool
	}{
		"IngressIsDeniedByDefault": {nil, false},
		"NoTargetsOrSourcesIsAll":  {rules{{Allowed: web}}, true},
		"AnotherPort":              {rules{{Allowed: []gcpsim.Service{{Protocol: "tcp", Ports: []string{"81"}}}}}, false},
		"AnotherProtocol":          {rules{{Allowed: []gcpsim.Service{{Protocol: "udp"}}}}, false},
		"AnotherTarget":            {rules{{Allowed: all, TargetTags: []string{"client"}}}, false},
		"AnotherNetwork":           {rules{{Allowed: all, Network: "global/networks/other"}}, false},
		"AnotherDestination":       {rules{{Allowed: all, DestinationRanges: []string{"10.0.0.9"}}}, false},
		"TagsOrRanges":             {rules{{Allowed: all, SourceTags: []string{"client"}, SourceRanges: []string{"192.0.2.0/24"}}}, true},
		"Disabled":                 {rules{{Allowed: all, Disabled: true}}, false},
		"ADenyWinsATie":            {rules{{Allowed: all}, {Denied: web}}, false},
		"ALowerNumberWins":         {rules{{Allowed: all, Priority: new(999)}, {Denied: web}}, true},
		"EgressCounts":             {rules{{Allowed: all}, {Denied: web, Direction: "EGRESS"}}, false},
	} {
		t.Run(name, func(t *testing.T) {
			p := gcpsim.New().Project("shop")
			network := p.AddNetwork("default", "10.0.0.0/16", "")
			p.AddNetwork("other", "10.1.0.0/16", "")
			for name, address := range map[string]string{"client": "10.0.0.2", "server": "10.0.0.3"} {
				p.AddInstance(gcpsim.Instance{Name: name, Tags: gcpsim.Tags{Items: []string{name}}, Interfaces: []gcpsim.Interface{gcpsim.NIC(network, address)}})
			}
			for i, f := range c.rules {
				f.Name = fmt.Sprint("rule-", i)
				p.PutFirewall(f)
			}
			if got := gcpreach.Connects(p.State(), "client", "server", 6, 80); got != c.want {
				t.Errorf("Got %t, want %t.", got, c.want)
			}
		})
	}
}
