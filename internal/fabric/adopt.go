package fabric

import (
	"maps"
	"slices"
)

// adopt marks what an earlier owner or CVFM left, and notes any other owner on
// our hosts' ports. Nothing else about an adopted object changes. What is on other
// hosts' ports is left alone: it may be another vCenter's.
func (p *planner) adopt() {
	// mark reports whether an object was due our mark, and gives it.
	mark := func(o *Object, local bool) bool {
		if slices.Contains(p.Inherits, o.Owner) && !p.ours(*o) || local && p.AdoptCVFM && o.CVFM && o.Owner == "" {
			o.Owner = p.Owner
			return true
		}
		return false
	}
	rival := func(o Object, local bool) {
		if local && o.Owner != "" && !p.ours(o) && !slices.Contains(p.plan.Rivals, o.Owner) {
			p.plan.Rivals = append(p.plan.Rivals, o.Owner)
		}
	}

	networks := map[string]bool{}
	for id, group := range p.Placement.PortGroups {
		networks[uuidOf(id)] = madeFor(p.Networks[uuidOf(id)], group)
	}
	for _, b := range p.bundles() {
		_, local := p.mostCabled(b)
		if mark(&b.Object, local) {
			p.do(Change{Op: MarkBundle, Bundle: b})
		}
		rival(b.Object, local)
		for _, a := range b.Attachments {
			if mark(&a.Object, local) {
				p.do(Change{Op: MarkAttachment, Bundle: b, Attachment: a})
			}
			rival(a.Object, local)
			networks[a.Network] = networks[a.Network] || p.ours(a.Object)
		}
	}
	for _, uuid := range slices.Sorted(maps.Keys(p.Networks)) {
		if network := p.Networks[uuid]; mark(&network, networks[uuid]) {
			p.do(Change{Op: MarkNetwork, Network: network})
		}
	}
	for _, a := range p.Loose {
		if mark(&a.Object, p.ours(p.Networks[a.Network])) {
			p.do(Change{Op: MarkAttachment, Attachment: a})
		}
	}
	slices.Sort(p.plan.Rivals)
}
