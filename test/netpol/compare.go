package netpol

import (
	"fmt"
	"net/netip"
	"slices"

	"go4.org/netipx"
	corev1 "k8s.io/api/core/v1"
)

// An End is a workload's VM or, if Workload is nil, an address outside them all.
type End struct {
	Workload *Workload
	Address  netip.Addr
}

func (e End) String() string {
	if e.Workload != nil {
		return e.Workload.String()
	}
	return e.Address.String()
}

// A Flow is a new connection. At least one of its ends is a workload.
type Flow struct {
	From, To End
	Protocol corev1.Protocol
	Port     int
}

// A Mismatch is a flow that the cloud treats otherwise than the case expects.
type Mismatch struct {
	Flow
	Passes bool
}

func (m Mismatch) String() string {
	verdict := "is blocked, but should pass"
	if m.Passes {
		verdict = "passes, but should be blocked"
	}
	return fmt.Sprintf("%s => %s on %s %d %s", m.From, m.To, m.Protocol, m.Port, verdict)
}

// Compare asks whether each of many flows may both leave its source and enter
// its destination, and returns the wrong answers. It tries every pair of ends,
// on both sides of each edge of the ranges of ports and addresses that the case
// mentions.
func (c *Case) Compare(passes func(Flow) bool) (wrong []Mismatch) {
	ends, ports := c.ends(), c.edgePorts()
	for _, from := range ends {
		for _, to := range ends {
			if from.Workload == to.Workload {
				continue // The same workload, or two addresses.
			}
			open := c.openBetween(from, to)
			for _, protocol := range protocols {
				for _, port := range ports {
					want := slices.ContainsFunc(open, func(r portRange) bool { return r.protocol == protocol && r.first <= port && port <= r.last })
					if f := (Flow{from, to, protocol, port}); passes(f) != want {
						wrong = append(wrong, Mismatch{f, !want})
					}
				}
			}
		}
	}
	return wrong
}

func (c *Case) openBetween(from, to End) (open []portRange) {
	for _, a := range c.allowed {
		if a.from.holds(from) && a.to.holds(to) {
			open = append(open, a.ports)
		}
	}
	return open
}

func (p party) holds(e End) bool {
	return p.workload == e.Workload && (e.Workload != nil || p.addresses.Contains(e.Address))
}

func (c *Case) ends() (ends []End) {
	for _, w := range c.Workloads {
		ends = append(ends, End{Workload: w})
	}
	for _, address := range c.edgeAddresses() {
		ends = append(ends, End{Address: address})
	}
	return ends
}

func (c *Case) edgeAddresses() (edges []netip.Addr) {
	add := func(r netipx.IPRange) { edges = append(edges, r.From().Prev(), r.From(), r.To(), r.To().Next()) }
	add(netipx.RangeOfPrefix(netip.PrefixFrom(netip.IPv4Unspecified(), 0)))
	add(netipx.RangeOfPrefix(Network))
	for _, a := range c.allowed {
		add(a.from.addresses)
		add(a.to.addresses)
	}
	for _, peer := range c.peers() {
		if peer.IPBlock == nil {
			continue
		}
		for _, cidr := range append([]string{peer.IPBlock.CIDR}, peer.IPBlock.Except...) {
			if prefix, err := netip.ParsePrefix(cidr); err == nil { // Admission refuses the others.
				add(netipx.RangeOfPrefix(prefix))
			}
		}
	}
	edges = slices.DeleteFunc(edges, func(a netip.Addr) bool { return !a.Is4() })
	slices.SortFunc(edges, netip.Addr.Compare)
	return slices.Compact(edges)
}

func (c *Case) edgePorts() []int {
	edges := []int{1, maxPort}
	add := func(r portRange) { edges = append(edges, r.first-1, r.first, r.last, r.last+1) }
	for _, a := range c.allowed {
		add(a.ports)
	}
	for _, port := range portsOf(c.Policies...) {
		add(rangeOf(port))
	}
	edges = slices.DeleteFunc(edges, func(port int) bool { return port < 1 || port > maxPort })
	slices.Sort(edges)
	return slices.Compact(edges)
}
