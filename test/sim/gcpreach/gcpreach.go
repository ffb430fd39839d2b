// Package gcpreach says what Google Cloud's firewall lets through, from the
// native rules alone. It shares no code with the product, so tests can judge
// the product by it.
package gcpreach

import (
	"cmp"
	"net/netip"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/selvage-project/selvage/test/sim/gcpsim"
)

// A Direction is as Google spells it.
type Direction string

// The directions, as seen from a VM.
const (
	Ingress Direction = "INGRESS"
	Egress  Direction = "EGRESS"
)

// A Packet is the first of a connection, as one NIC sees it.
type Packet struct {
	Direction Direction
	Peer      netip.Addr
	Protocol  int // An IP protocol number.
	Port      int // The destination port.
}

var protocolNumbers = map[string]int{"icmp": 1, "ipip": 4, "tcp": 6, "udp": 17, "esp": 50, "ah": 51, "sctp": 132}

// Admits reports whether the firewall lets a packet through a VM's nth NIC. A
// NIC with no address of the peer's family carries nothing.
func Admits(s gcpsim.State, vm string, nic int, p Packet) bool {
	instance := s.Instances[vm]
	own, err := netip.ParseAddr(instance.Interfaces[nic].IPv4)
	if p.Peer.Is6() {
		own, err = netip.ParseAddr(instance.Interfaces[nic].IPv6)
	}
	if err != nil {
		return false
	}
	network := s.Networks[path.Base(instance.Interfaces[nic].Network)]
	e := evaluation{s, instance, network, own, p}

	hierarchy := func() verdict { return e.policies("HIERARCHY") }
	attached := func() verdict { return e.policies("NETWORK") }
	order := []func() verdict{hierarchy, e.rules, attached}
	if network.Order == "BEFORE_CLASSIC_FIREWALL" {
		order = []func() verdict{hierarchy, attached, e.rules}
	}
	for _, step := range order {
		if v := step(); v != undecided {
			return v == allow
		}
	}
	return p.Direction == Egress // The implied rules.
}

// Connects reports whether one VM can open a connection to another over IPv4,
// between their first NICs.
func Connects(s gcpsim.State, from, to string, protocol, port int) bool {
	address := func(vm string) netip.Addr { return netip.MustParseAddr(s.Instances[vm].Interfaces[0].IPv4) }
	return Admits(s, from, 0, Packet{Egress, address(to), protocol, port}) && Admits(s, to, 0, Packet{Ingress, address(from), protocol, port})
}

type verdict int

const (
	undecided verdict = iota
	allow
	deny
)

type evaluation struct {
	state   gcpsim.State
	vm      gcpsim.Instance
	network gcpsim.Network
	own     netip.Addr
	Packet
}

// rules applies the network's own rules: the lowest number wins, and a deny wins a tie.
func (e evaluation) rules() verdict {
	result, best := undecided, 1<<16
	for _, f := range e.state.Firewalls {
		if *f.Priority > best || !e.matches(f) {
			continue
		}
		if len(f.Denied) > 0 {
			result = deny
		} else if *f.Priority < best {
			result = allow
		}
		best = *f.Priority
	}
	return result
}

func (e evaluation) matches(f gcpsim.Firewall) bool {
	if f.Disabled || f.Network != e.network.SelfLink || Direction(f.Direction) != e.Direction {
		return false
	}
	if len(f.TargetTags)+len(f.TargetServiceAccounts) > 0 && !named(e.vm, f.TargetTags, f.TargetServiceAccounts) {
		return false
	}
	remote, local := f.SourceRanges, f.DestinationRanges
	if e.Direction == Egress {
		remote, local = local, remote
	}
	return slices.ContainsFunc(slices.Concat(f.Allowed, f.Denied), e.carries) &&
		(len(local) == 0 || within(e.own, local)) && (within(e.Peer, remote) || e.fromNamedVM(f))
}

// fromNamedVM reports whether the peer is the primary address of a VM in the
// same network that the rule names as a source.
func (e evaluation) fromNamedVM(f gcpsim.Firewall) bool {
	if len(f.SourceTags)+len(f.SourceServiceAccounts) == 0 {
		return false
	}
	for _, vm := range e.state.Instances {
		for _, nic := range vm.Interfaces {
			if nic.Network == f.Network && within(e.Peer, []string{nic.IPv4, nic.IPv6}) && named(vm, f.SourceTags, f.SourceServiceAccounts) {
				return true
			}
		}
	}
	return false
}

func (e evaluation) policies(kind string) verdict {
	for _, policy := range e.network.Policies {
		if policy.Type != kind {
			continue
		}
		rules := slices.SortedFunc(slices.Values(policy.Rules), func(a, b gcpsim.PolicyRule) int { return cmp.Compare(a.Priority, b.Priority) })
		i := slices.IndexFunc(rules, func(r gcpsim.PolicyRule) bool {
			remote := r.Match.Sources
			if e.Direction == Egress {
				remote = r.Match.Destinations
			}
			return Direction(r.Direction) == e.Direction && within(e.Peer, remote) &&
				slices.ContainsFunc(r.Match.Services, func(s gcpsim.PolicyService) bool { return e.carries(gcpsim.Service(s)) })
		})
		if i >= 0 && rules[i].Action != "goto_next" {
			return map[string]verdict{"allow": allow, "deny": deny}[rules[i].Action]
		}
	}
	return undecided
}

func (p Packet) carries(s gcpsim.Service) bool {
	if s.Protocol != "all" && s.Protocol != strconv.Itoa(p.Protocol) && protocolNumbers[s.Protocol] != p.Protocol {
		return false
	}
	return len(s.Ports) == 0 || slices.ContainsFunc(s.Ports, func(ports string) bool {
		first, last, _ := strings.Cut(ports, "-")
		from, fromErr := strconv.Atoi(first)
		to, toErr := strconv.Atoi(cmp.Or(last, first))
		return fromErr == nil && toErr == nil && from <= p.Port && p.Port <= to
	})
}

func named(vm gcpsim.Instance, tags, accounts []string) bool {
	return slices.ContainsFunc(vm.Tags.Items, func(tag string) bool { return slices.Contains(tags, tag) }) ||
		slices.ContainsFunc(vm.ServiceAccounts, func(id gcpsim.Identity) bool { return slices.Contains(accounts, id.Email) })
}

func within(address netip.Addr, ranges []string) bool {
	return slices.ContainsFunc(ranges, func(text string) bool {
		if prefix, err := netip.ParsePrefix(text); err == nil {
			return prefix.Contains(address)
		}
		host, err := netip.ParseAddr(text)
		return err == nil && host == address
	})
}
