package conformance

import (
	"fmt"
	"iter"
	"net/netip"

	cloudv1 "github.com/selvage-project/selvage/apis/cloud/v1alpha1"
)

// The tests' policies and firewalls tell these addresses and this traffic apart.
var (
	strangers = []netip.Addr{
		Outsider, netip.MustParseAddr("198.51.100.200"), netip.MustParseAddr("198.51.7.7"),
		netip.MustParseAddr("203.0.113.9"), netip.MustParseAddr("2001:db8:5::1"),
	}
	samples = []Traffic{
		TCP(22), TCP(80), TCP(81), TCP(443), TCP(5432), TCP(6666),
		{cloudv1.ProtocolUDP, 53}, {cloudv1.ProtocolICMP, 8}, {cloudv1.ProtocolSCTP, 3868},
	}
)

// A probe is one question to put to a Judge.
type probe struct {
	machine  *Machine
	nic      string
	outbound bool
	other    netip.Addr
	traffic  Traffic
}

func (p probe) ask(j Judge) bool { return j(p.nic, p.outbound, p.other, p.traffic) }

func (p probe) String() string {
	way := "from"
	if p.outbound {
		way = "to"
	}
	return fmt.Sprintf("%v %s %s on %s of %s %v", p.traffic, way, p.other, p.nic, p.machine.Name, p.machine.Tags)
}

// probes asks every living NIC about every address that there is or has been.
func (s *Site) probes() iter.Seq[probe] {
	others := append([]netip.Addr(nil), strangers...)
	for _, site := range s.world.sites {
		for _, m := range site.machines {
			for _, nic := range m.NICs {
				others = append(others, nic.Addresses...)
			}
		}
	}
	return func(yield func(probe) bool) {
		for _, m := range s.living() {
			for _, nic := range m.NICs {
				if !probeNIC(m, nic, others, yield) {
					return
				}
			}
		}
	}
}

func probeNIC(m *Machine, nic NIC, others []netip.Addr, yield func(probe) bool) bool {
	for _, other := range others {
		for _, traffic := range samples {
			if other.Is6() && (len(nic.Addresses) == 1 || traffic.Protocol == cloudv1.ProtocolICMP) {
				continue
			}
			if !yield(probe{m, nic.ID, false, other, traffic}) || !yield(probe{m, nic.ID, true, other, traffic}) {
				return false
			}
		}
	}
	return true
}

func (s *Site) beginChange() {
	state := s.Cloud.Judge()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.states = []Judge{state}
}

func (s *Site) history() []Judge {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.states
}

// checkChange checks the guarantee of no gap on every state since beginChange.
func (s *Site) checkChange() {
	s.world.T.Helper()
	states := s.history()
	if len(states) < 3 {
		return
	}
	old, final := states[0], states[len(states)-1]
	for p := range s.probes() {
		both := p.ask(old)
		if both != p.ask(final) {
			continue
		}
		for i, state := range states[1 : len(states)-1] {
			if p.ask(state) != both {
				s.world.T.Fatalf("Gap: %s is admitted=%t before and after the change, but not after write %d of %d.", p, both, i+1, len(states)-1)
			}
		}
	}
}

// ExpectUnchanged fails the test unless the cloud admits what it once did.
func (s *Site) ExpectUnchanged(then Judge) {
	s.world.T.Helper()
	now := s.Cloud.Judge()
	for p := range s.probes() {
		if p.ask(now) != p.ask(then) {
			s.world.T.Fatalf("%s: admitted is now %t, and was %t.", p, p.ask(now), p.ask(then))
		}
	}
}
