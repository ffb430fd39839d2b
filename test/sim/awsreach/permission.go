package awsreach

import (
	"net/netip"
	"slices"
)

// all is AWS's wildcard for a protocol, an ICMP type or an ICMP code.
const all = -1

// A permission allows one kind of traffic with any of its peers.
type permission struct {
	protocol int
	from, to int // Ports, or an ICMP type and code.
	prefixes []netip.Prefix
	groups   []*group
}

func (p permission) covers(t Traffic) bool {
	if p.protocol != t.Protocol {
		return p.protocol == all
	}
	switch p.protocol {
	case ProtocolTCP, ProtocolUDP:
		return p.from <= t.Port && t.Port <= p.to
	case ProtocolICMP, ProtocolICMPv6:
		return (p.from == all || p.from == t.Type) && (p.to == all || p.to == t.Code)
	default:
		return true
	}
}

func (p permission) names(peer member) bool {
	return slices.ContainsFunc(p.prefixes, func(cidr netip.Prefix) bool { return cidr.Contains(peer.address) }) ||
		slices.ContainsFunc(p.groups, func(g *group) bool { return g.members[peer] })
}
