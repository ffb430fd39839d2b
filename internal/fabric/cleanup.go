package fabric

import (
	"maps"
	"slices"
	"strings"
)

// cleanUp removes what is ours and no longer needed: VLANs, then ports, then
// bundles, then networks.
func (p *planner) cleanUp() {
	for _, b := range p.bundles() {
		for _, a := range b.Attachments {
			if p.ours(a.Object) {
				p.cleanUpVLAN(b, a)
			}
		}
		if b = p.Bundles[b.UUID]; p.exclusive(b) && !p.Stale {
			p.cleanUpBundle(b)
		}
	}
	if !p.Stale {
		p.cleanUpNetworks()
	}
}

func (p *planner) cleanUpVLAN(b Bundle, a Attachment) {
	if p.keeps(b, b.Ports, a.VLAN) {
		for _, n := range p.needsOf(b, a.VLAN) {
			p.plan.Serves[a.UUID] = append(p.plan.Serves[a.UUID], n.Claims...)
		}
		return
	}
	// A VM whose new host was refused its VLAN may be moved back.
	if p.expired(a.UUID) && !p.lacking[a.VLAN] {
		p.do(Change{Op: RemoveVLAN, Bundle: b, Attachment: a})
	}
}

// cleanUpBundle keeps an empty bundle for as long as its host is cabled to it,
// so that LACP stays up and the next VLAN takes one write.
func (p *planner) cleanUpBundle(b Bundle) {
	if p.inDoubt(b.Ports) && len(b.Attachments) == 0 {
		return
	}
	home, housed := p.homes[b.UUID]
	serving := housed && p.portsOf(b, home) > 0
	if len(b.Attachments) == 0 && !p.inUse[b.UUID] && (p.Leaving || !serving || p.misshapen(home)) {
		p.do(Change{Op: DeleteBundle, Bundle: b})
		return
	}
	for _, port := range b.Ports {
		needed := func(a Attachment) bool { return p.keeps(b, []Port{port}, a.VLAN) }
		if serving && p.cableTo[port].Uplink != home && !slices.ContainsFunc(b.Attachments, needed) && p.expired(b.UUID+" "+port.UUID) {
			p.do(Change{Op: RemovePort, Bundle: b, Port: port})
		}
	}
}

// cleanUpNetworks keeps a port group's network for as long as the port group.
func (p *planner) cleanUpNetworks() {
	kept := maps.Clone(p.inUse)
	for id := range p.Placement.PortGroups {
		kept[uuidOf(id)] = kept[uuidOf(id)] || !p.Leaving
	}
	for _, a := range p.attachments() {
		kept[a.Network] = true
	}
	for _, uuid := range slices.Sorted(maps.Keys(p.Networks)) {
		if p.ours(p.Networks[uuid]) && !kept[uuid] {
			p.do(Change{Op: DeleteNetwork, Network: p.Networks[uuid]})
		}
	}
}

// expired notes that something is surplus, and reports whether it may go now.
func (p *planner) expired(surplus string) bool {
	p.plan.Surplus = append(p.plan.Surplus, surplus)
	return p.due(surplus)
}

// needsOf returns the needs for a VLAN that lead to a bundle.
func (p *planner) needsOf(b Bundle, vlan int) (needs []*Need) {
	for _, port := range b.Ports {
		if n := p.needs[needKey{p.cableTo[port].Uplink, vlan}]; n != nil {
			needs = append(needs, n)
		}
	}
	return needs
}

// keeps reports whether any of some of a bundle's ports needs a VLAN, or might.
func (p *planner) keeps(b Bundle, ports []Port, vlan int) bool {
	return p.Stale || p.pins(b, ports, vlan)
}

// pins reports whether some ports would keep a VLAN even if the demand were current.
func (p *planner) pins(b Bundle, ports []Port, vlan int) bool {
	return within(p.Frozen, vlan) || p.awaitsCable(b, vlan) || p.inDoubt(ports) || slices.ContainsFunc(ports, func(port Port) bool {
		key := needKey{p.cableTo[port].Uplink, vlan}
		return p.needs[key] != nil || p.held[key] || p.hosts[key.Host].Unreachable
	})
}

// inDoubt reports whether any of some ports might lead to either of two NICs.
func (p *planner) inDoubt(ports []Port) bool {
	return !p.Leaving && slices.ContainsFunc(ports, func(port Port) bool { return p.ambiguous[port] })
}

// awaitsCable reports whether a bundle may be serving an uplink that needs a
// VLAN and seems to have no cable. A renamed host or distributed switch looks
// like that until Contrail is told, and so do cables that the user may not read.
func (p *planner) awaitsCable(b Bundle, vlan int) bool {
	return slices.ContainsFunc(p.stranded[vlan], func(uplink Uplink) bool {
		return strings.HasPrefix(b.Name, clean(bundleName(Cable{Uplink: uplink}, false))) ||
			slices.ContainsFunc(b.Ports, func(port Port) bool {
				c, cabled := p.cableTo[port]
				_, known := p.hosts[c.Host]
				return cabled && (c.Host == uplink.Host || !known)
			})
	})
}
