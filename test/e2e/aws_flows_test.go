package e2e

import (
	"errors"
	"fmt"
	"net/netip"

	"github.com/selvage-project/selvage/test/sim/awsestate"
	"github.com/selvage-project/selvage/test/sim/awsreach"
	"github.com/selvage-project/selvage/test/sim/awssim"
)

// A host is one end of a flow: a VM's NIC, or only an address.
type host struct {
	name, vm string
	awsestate.NIC
}

var internet = outsider("203.0.113.7")

func outsider(address string) host {
	return host{name: address, NIC: awsestate.NIC{Address: netip.MustParseAddr(address)}}
}

// fromAfar returns a host as another network knows it: by its address.
func (h host) fromAfar() host { return host{name: h.name, NIC: awsestate.NIC{Address: h.Address}} }

// overIPv6 returns a host that uses its IPv6 address.
func (h host) overIPv6() host {
	h.Address = h.IPv6
	return h
}

// A flow is a new connection, and what should become of it.
type flow struct {
	from, to host
	traffic  awsreach.Traffic
	passes   bool
}

var tcp = awsreach.TCP

func passes(from, to host, t awsreach.Traffic) flow  { return flow{from, to, t, true} }
func blocked(from, to host, t awsreach.Traffic) flow { return flow{from, to, t, false} }

// admitted reports whether the rules let a flow leave its source and enter its
// destination.
func (f flow) admitted(rules *awsreach.Evaluator) bool {
	return (f.from.ID == "" || rules.Outbound(f.from.ID, f.to.Address, f.traffic)) &&
		(f.to.ID == "" || rules.Inbound(f.to.ID, f.from.Address, f.traffic))
}

// judge returns an error that lists the flows which a region treats wrongly.
func judge(region awsreach.Region, flows []flow) error {
	rules, err := awsreach.New(region)
	if err != nil {
		return err
	}
	var wrong []error
	for _, f := range flows {
		for _, h := range []host{f.from, f.to} {
			if !h.Address.IsValid() || h.ID != "" && rules.Addresses(h.ID) == nil {
				return fmt.Errorf("%s has no such address or NIC in this region", h.name)
			}
		}
		if f.admitted(rules) != f.passes {
			verdict := map[bool]string{true: "is blocked", false: "passes"}[f.passes]
			wrong = append(wrong, fmt.Errorf("%s from %s (%s) to %s (%s) %s", f.traffic, f.from.name, f.from.Address, f.to.name, f.to.Address, verdict))
		}
	}
	return errors.Join(wrong...)
}

// wantFlows checks flows against the rules that the cloud has now.
func (v *vpc) wantFlows(flows ...flow) {
	v.Helper()
	v.check(judge(v.region(), flows))
}

func (v *vpc) awaitFlows(flows ...flow) {
	v.Helper()
	v.await("the cloud to change", func() error { return judge(v.region(), flows) })
}

// afterEveryWrite checks flows now, and after each write to the simulator until
// the test ends or it is called again.
func (a *awsAccount) afterEveryWrite(flows ...flow) {
	a.Helper()
	a.wantFlows(flows...)
	a.inspectWrites(func(r awsreach.Region) error { return judge(r, flows) })
}

func (a *awsAccount) inspectWrites(inspect func(awsreach.Region) error) {
	a.sim.AfterWrite(func(call awssim.Call) {
		if err := inspect(awsreach.Region(a.sim.Region(a.number, homeRegion).State())); err != nil {
			a.Errorf("After %s: %v", call.Params.Encode(), err)
		}
	})
}
