// Package awsreach judges which new connections EC2 security groups admit.
//
// It reads native rules as AWS does and shares no code with the product, so a
// test can ask the cloud what a change did instead of asking the code that made
// it. It knows nothing of routes, network ACLs or VPC peering.
package awsreach

import (
	"fmt"
	"net/netip"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
)

// A Region is the native state to judge.
type Region struct {
	Groups     []types.SecurityGroup
	Interfaces []types.NetworkInterface
	// PrefixLists holds, by ID, the entries of the lists that rules name.
	PrefixLists map[string][]netip.Prefix
}

// An Evaluator answers questions about one Region. It is safe for concurrent use.
type Evaluator struct {
	nics map[string]*nic
}

type nic struct {
	vpc       string
	addresses []netip.Addr
	groups    []*group
}

type group struct {
	ingress, egress []permission
	members         map[member]bool
}

// A member is an address that a reference to a group stands for. Two VPCs may
// use the same address, and a reference reaches only its own.
type member struct {
	vpc     string
	address netip.Addr
}

// New parses a region. Rather than guess, it fails on a rule that it cannot
// read, and on an interface's group or a prefix list that is not given.
func New(r Region) (*Evaluator, error) {
	groups := make(map[string]*group, len(r.Groups))
	for _, g := range r.Groups {
		groups[aws.ToString(g.GroupId)] = &group{members: map[member]bool{}}
	}
	p := parser{groups: groups, prefixLists: r.PrefixLists}
	for _, g := range r.Groups {
		if err := p.parseRules(g); err != nil {
			return nil, fmt.Errorf("cannot read group %s: %w", aws.ToString(g.GroupId), err)
		}
	}
	e := &Evaluator{nics: make(map[string]*nic, len(r.Interfaces))}
	for _, in := range r.Interfaces {
		id := aws.ToString(in.NetworkInterfaceId)
		n, err := p.parseInterface(in)
		if err != nil {
			return nil, fmt.Errorf("cannot read interface %s: %w", id, err)
		}
		e.nics[id] = n
	}
	return e, nil
}

// Addresses returns an interface's private addresses, the primary one first,
// or nil if there is no such interface.
func (e *Evaluator) Addresses(nicID string) []netip.Addr {
	if n := e.nics[nicID]; n != nil {
		return slices.Clone(n.addresses)
	}
	return nil
}

// Inbound reports whether an interface's groups admit traffic from an address,
// whether or not the interface has an address of that family. An unknown
// interface admits nothing. One with no group, as a network load balancer's may
// be, filters nothing.
func (e *Evaluator) Inbound(nicID string, from netip.Addr, t Traffic) bool {
	return e.nics[nicID].admits(from, t, func(g *group) []permission { return g.ingress })
}

// Outbound is Inbound for traffic to an address.
func (e *Evaluator) Outbound(nicID string, to netip.Addr, t Traffic) bool {
	return e.nics[nicID].admits(to, t, func(g *group) []permission { return g.egress })
}

// A Family is a version of IP.
type Family int

// The address families.
const (
	IPv4 Family = 4
	IPv6 Family = 6
)

// Flow reports whether traffic may both leave one interface and enter another,
// between their first addresses of a family. It is false if either has none.
func (e *Evaluator) Flow(fromNIC, toNIC string, f Family, t Traffic) bool {
	source, destination := e.nics[fromNIC].first(f), e.nics[toNIC].first(f)
	return source.IsValid() && destination.IsValid() &&
		e.Outbound(fromNIC, destination, t) && e.Inbound(toNIC, source, t)
}

func (n *nic) first(f Family) netip.Addr {
	if n != nil {
		for _, a := range n.addresses {
			if a.Is4() == (f == IPv4) {
				return a
			}
		}
	}
	return netip.Addr{}
}

func (n *nic) admits(peer netip.Addr, t Traffic, rules func(*group) []permission) bool {
	if n == nil {
		return false
	}
	for _, g := range n.groups {
		for _, p := range rules(g) {
			if p.covers(t) && p.names(member{n.vpc, peer}) {
				return true
			}
		}
	}
	return len(n.groups) == 0
}
