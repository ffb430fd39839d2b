package policy

import (
	"slices"

	cloudv1 "github.com/selvage-project/selvage/apis/cloud/v1alpha1"
)

// A Holding is an entity that belongs to a namespace.
type Holding struct {
	*Entity
	Namespace string
	// Grants are the namespace's grants that cover it, mildest first.
	Grants []*Grant
	// Policies are those that select it.
	Policies []*Policy
	// Isolated holds the directions of its policies and default denies.
	Isolated Directions
	Findings []Finding
}

// Mode returns the mode in force, which is the mildest.
func (h *Holding) Mode() cloudv1.Enforcement { return h.Grants[0].Mode }

// tenancy is how one account's entities are shared out.
type tenancy struct {
	snapshot    *Snapshot
	holdings    []*Holding
	byNamespace map[string][]*Holding
	// contested holds, by grant, the entities that two namespaces match.
	contested map[string][]Finding
	// unsettled holds the IDs of those that belong to none for that reason.
	unsettled []string
	// withdrawn holds the deleted grants that have nothing left to wait for.
	withdrawn map[string]bool
}

// shareOut gives each of an account's entities to at most one namespace.
func (r *resolver) shareOut(account string) *tenancy {
	if t, ok := r.tenancies[account]; ok {
		return t
	}
	t := &tenancy{
		snapshot:    r.Snapshots[account],
		byNamespace: map[string][]*Holding{},
		contested:   map[string][]Finding{},
		withdrawn:   map[string]bool{},
	}
	r.tenancies[account] = t
	grants := r.grantsByAccount[account]
	for _, g := range grants {
		t.withdrawn[g.Name] = g.Deleting
	}

	var holdings []*Holding
	for _, e := range t.snapshot.Entities {
		h := t.assign(e, grants)
		if h == nil {
			continue
		}
		holdings = append(holdings, h)
		for _, p := range r.policiesByNamespace[h.Namespace] {
			if e.Kind == VM && p.Cloud == t.snapshot.Cloud && t.snapshot.selects(&p.selector, e) {
				h.Policies = append(h.Policies, p)
			}
		}
		for _, g := range h.Grants {
			if len(h.Policies) > 0 && e.Skip == "" {
				t.withdrawn[g.Name] = false
			}
		}
	}

	for _, h := range holdings {
		h.Grants = slices.DeleteFunc(h.Grants, func(g *Grant) bool { return t.withdrawn[g.Name] })
		if len(h.Grants) > 0 {
			t.holdings = append(t.holdings, h)
			t.byNamespace[h.Namespace] = append(t.byNamespace[h.Namespace], h)
		}
	}
	return t
}

// assign finds the namespace that an entity belongs to, if there is one.
func (t *tenancy) assign(e *Entity, grants []*Grant) *Holding {
	var covering []*Grant
	for _, g := range grants {
		if !e.Gone && g.covers(t.snapshot, e) {
			covering = append(covering, g)
		}
	}
	if len(covering) == 0 {
		return nil
	}
	namespace := covering[0].Namespace
	if slices.ContainsFunc(covering, func(g *Grant) bool { return g.Namespace != namespace }) {
		namespace = t.settle(e, covering)
		covering = slices.DeleteFunc(covering, func(g *Grant) bool { return g.Namespace != namespace })
	}
	// A deleted grant hands over to any other grant of its namespace.
	if slices.ContainsFunc(covering, func(g *Grant) bool { return !g.Deleting }) {
		covering = slices.DeleteFunc(covering, func(g *Grant) bool { return g.Deleting })
	}
	if len(covering) == 0 {
		return nil
	}
	return &Holding{Entity: e, Namespace: namespace, Grants: covering}
}

// settle decides between the namespaces that match an entity, and tells every
// grant. It returns the one that the cloud records, or none.
func (t *tenancy) settle(e *Entity, covering []*Grant) (namespace string) {
	var names []string
	for _, g := range covering {
		names = append(names, g.Name)
		recorded := func(nic NIC) bool { return t.snapshot.Records[nic.ID].Namespace == g.Namespace }
		if namespace == "" && slices.ContainsFunc(e.NICs, recorded) {
			namespace = g.Namespace
		}
	}
	outcome := "belongs to none of them"
	if namespace != "" {
		outcome = "stays with " + namespace
	} else {
		t.unsettled = append(t.unsettled, e.ID)
	}
	for _, g := range covering {
		t.contested[g.Name] = append(t.contested[g.Name], Findingf(cloudv1.ReasonContested,
			"Grants %q give %s to different namespaces, so it %s. Narrow their matches.", names, e, outcome))
	}
	return namespace
}
