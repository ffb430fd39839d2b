package azure

import (
	"cmp"
	"fmt"
	"maps"
	"net/netip"
	"slices"

	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/network/armnetwork/v8"

	cloudv1 "github.com/selvage-project/selvage/apis/cloud/v1alpha1"
)

// An admission is what our rules in somebody else's group admit for one address.
type admission struct {
	namespace string
	*allowance
}

// same reports whether two admissions give an address the same rules.
func (a admission) same(b admission, address netip.Addr) bool {
	x, y := cmp.Or(a.allowance, nothing).key(address), cmp.Or(b.allowance, nothing).key(address)
	return x == y && (x == "" || a.namespace == b.namespace)
}

// admissionsIn reads the network's rules in a group that is not ours.
func (v *survey) admissionsIn(g *group) map[netip.Addr]admission {
	if known, ok := v.admissions[g]; ok {
		return known
	}
	naming := map[netip.Addr][]int{}
	for i, r := range g.rules {
		if r.mark.scope == v.scope {
			for _, member := range r.local.prefixes() {
				naming[member.Addr()] = append(naming[member.Addr()], i)
			}
		}
	}
	out, byRules := map[netip.Addr]admission{}, map[string]admission{}
	for address, indexes := range naming {
		key := fmt.Sprint(indexes)
		if _, ok := byRules[key]; !ok {
			d, namespace := draft{}, ""
			for _, i := range indexes {
				d.addRule(g.rules[i])
				namespace = cmp.Or(namespace, g.rules[i].mark.namespace)
			}
			byRules[key] = admission{namespace, d.finish()}
		}
		out[address] = byRules[key]
	}
	v.admissions[g] = out
	return out
}

// An edit is what becomes of our rules in a group that is not ours.
type edit struct {
	*planner
	group *group
	// cohorts are those that end up with the group.
	cohorts []*cohort
	// fixed holds the rules to leave alone: other people's, other networks',
	// and those of namespaces that the plan has no say over.
	fixed []*rule
	// staying holds what the addresses of other NICs keep.
	staying map[netip.Addr]admission

	// rules is all that the group is to hold, and needed says that this takes a
	// write. That is for namespace, and changes the NICs in concerned.
	rules     []*rule
	needed    bool
	namespace string
	concerned map[string]bool
}

// share plans an edit of each foreign group that has rules of ours, or should.
func (p *planner) share() {
	cohorts := map[*group][]*cohort{}
	for _, c := range p.cohorts {
		cohorts[c.shared] = append(cohorts[c.shared], c)
	}
	for _, g := range p.foreign {
		marked := slices.ContainsFunc(g.rules, func(r *rule) bool { return r.mark.scope == p.scope })
		if marked || slices.ContainsFunc(cohorts[g], func(c *cohort) bool { return len(c.want.allows) > 0 }) {
			e := &edit{planner: p, group: g, cohorts: cohorts[g], staying: map[netip.Addr]admission{}, concerned: map[string]bool{}}
			p.edits[g] = e
			e.sortPresent()
			e.plan()
		}
	}
}

// nicAt returns the NIC of the plan's network that has an address, if any does.
func (v *survey) nicAt(address netip.Addr) *nic {
	if i := slices.IndexFunc(v.byAddress[address], func(n *nic) bool { return n.Network == v.Network.ID }); i >= 0 {
		return v.byAddress[address][i]
	}
	return nil
}

// sortPresent decides which of the group's present rules and admissions stay.
func (e *edit) sortPresent() {
	present := e.admissionsIn(e.group)
	live := map[string]bool{}
	maps.Copy(live, e.Namespaces)
	for _, c := range e.cohorts {
		live[c.namespace] = true
	}
	for address, a := range present {
		if n := e.nicAt(address); n != nil && e.targets[n.ID] != nil {
			live[a.namespace] = true
		}
	}
	live[""] = len(live) > 0 // A rule whose description was spoilt is anybody's to repair.
	e.fixed = where(e.group.rules, func(r *rule) bool { return r.mark.scope != e.scope || !live[r.mark.namespace] })

	for address, a := range present {
		n := e.nicAt(address)
		if n == nil || !live[a.namespace] {
			continue
		}
		// A NIC that is to leave the group needs its rules until it has.
		t := e.targets[n.ID]
		if t == nil && n.record.owner != "" || t != nil && n.group == e.group.id && t.cohort.shared != e.group {
			e.staying[address] = admission{cmp.Or(a.namespace, n.record.namespace), a.allowance}
		}
	}
	// Pages that shift can skip a NIC. While the inventory has it, it has not gone.
	for _, m := range e.Members {
		for _, address := range m.Addresses {
			if a, ok := present[address]; ok && live[a.namespace] && e.nics[m.ID] == nil && e.nicAt(address) == nil {
				e.staying[address] = admission{cmp.Or(a.namespace, m.Namespace), a.allowance}
			}
		}
	}
}

// plan finds the group's rules, or else sets back the cohorts that do not fit.
func (e *edit) plan() {
	if _, overflow := e.render(e.admit(func(t *target) *allowance { return t.cohort.want })); overflow != "" {
		e.ration()
		return
	}
	admissions := e.admit(func(t *target) *allowance {
		if t.waits {
			return nil
		}
		return t.cohort.want
	})
	var overflow string
	if e.rules, overflow = e.render(admissions); overflow != "" {
		// The rules fit only with those of the NICs that wait, so all must.
		e.rules = e.group.rules
		for _, c := range e.cohorts {
			for _, t := range c.targets {
				t.waits = true
				e.report(t.member, cloudv1.ReasonPending, "The rules of %s wait until every member with group %s is tagged.", label(t.member), e.group)
			}
		}
		return
	}
	e.compare(admissions)
}

// admit returns what each address is to be admitted. Where choose returns nil,
// a NIC's addresses keep what they have.
func (e *edit) admit(choose func(*target) *allowance) map[netip.Addr]admission {
	admissions, present := maps.Clone(e.staying), e.admissionsIn(e.group)
	for _, c := range e.cohorts {
		for _, t := range c.targets {
			chosen := choose(t)
			for _, address := range t.Addresses {
				if a, ok := present[address]; ok && chosen == nil {
					admissions[address] = admission{cmp.Or(a.namespace, c.namespace), a.allowance}
				} else if chosen != nil && e.twin(t, address) == nil {
					admissions[address] = admission{c.namespace, chosen}
				}
			}
		}
	}
	return admissions
}

// twin returns a NIC of another network that the group filters, and that has the
// same address. A rule for the address would open that NIC too.
func (e *edit) twin(t *target, address netip.Addr) *nic {
	for _, n := range e.byAddress[address] {
		if n.ID != t.ID && (n.group == e.group.id || e.subnetGroup(n) == e.group.id) {
			return n
		}
	}
	return nil
}

// render returns the group's rules, or why it cannot hold them. Addresses with
// the same admission share their rules.
func (e *edit) render(admissions map[netip.Addr]admission) (rules []*rule, overflow string) {
	members := map[string][]netip.Addr{}
	for _, address := range slices.SortedFunc(maps.Keys(admissions), netip.Addr.Compare) {
		if a := admissions[address]; a.key(address) != "" {
			key := a.namespace + " " + a.key(address)
			members[key] = append(members[key], address)
		}
	}
	var allows []*rule
	for _, key := range slices.Sorted(maps.Keys(members)) {
		var texts []string
		for _, address := range members[key] {
			texts = append(texts, address.String())
		}
		slices.Sort(texts)
		first := members[key][0]
		for _, a := range admissions[first].allows {
			if namespace := admissions[first].namespace; a.ipv6() == first.Is6() {
				r := a.rule(e.scope, namespace, texts)
				r.description = description(e.owner, namespace)
				allows = append(allows, r)
			}
		}
	}
	return e.fit(allows, e.fixed, e.group.rules, nil)
}

// ration gives the cohorts what they want one by one, and sets back each that no
// longer fits. Until its turn a cohort counts with what it has, so that a
// newcomer displaces nobody. One that shrinks may make room for an earlier one.
func (e *edit) ration() {
	granted := map[*cohort]*allowance{}
	overflows := map[*cohort]string{}
	for progress := true; progress; {
		progress = false
		for _, c := range e.cohorts {
			if granted[c] != nil {
				continue
			}
			granted[c] = c.want
			if _, overflows[c] = e.render(e.admit(func(t *target) *allowance { return granted[t.cohort] })); overflows[c] != "" {
				granted[c] = nil
			}
			progress = progress || granted[c] != nil
		}
	}
	for _, c := range e.cohorts {
		if granted[c] == nil {
			e.setBack(c, overflows[c])
		}
	}
	e.rules = e.group.rules
}

// compare works out whether the group needs a write, and for whom.
func (e *edit) compare(admissions map[netip.Addr]admission) {
	present, returning := e.admissionsIn(e.group), false
	var all []string
	for _, c := range e.cohorts {
		for _, t := range c.targets {
			all, returning = append(all, t.ID), returning || t.group != e.group.id
			for _, address := range t.Addresses {
				if !admissions[address].same(present[address], address) {
					e.concerned[t.ID], e.namespace = true, c.namespace
				}
				if twin := e.twin(t, address); twin != nil && c.want.key(address) != "" {
					e.report(t.member, cloudv1.ReasonUnsupported,
						"%s gets no rules for %s: NIC %s of another network has that address and the same group, %s. Give them separate groups.",
						label(t.member), address, shortID(twin.ID), e.group)
				}
			}
		}
	}
	redo := len(all) > 0 && (e.group.provisioning == armnetwork.ProvisioningStateFailed || returning && e.group.unsettled())
	if e.needed = redo || fingerprintOf(e.rules) != fingerprintOf(e.group.rules); !e.needed {
		return
	}

	// A namespace that has nothing left but rules has no other task to wait for.
	for _, r := range e.group.rules {
		remains := slices.ContainsFunc(e.rules, func(kept *rule) bool { return kept.description == r.description })
		if r.mark.scope == e.scope && r.mark.namespace != "" && (e.namespace == "" || !remains) {
			e.namespace = r.mark.namespace
		}
	}
	if redo {
		for _, id := range all {
			e.concerned[id] = true
		}
	}
}
