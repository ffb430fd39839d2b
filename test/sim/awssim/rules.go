package awssim

import (
	"net/netip"
	"slices"
)

type direction int

const (
	ingress direction = iota
	egress
)

// A rule allows one kind of traffic with one peer. Its description is no part
// of its identity.
type rule struct {
	traffic     traffic
	peer        peer
	description string
}

// A peer has exactly one field set.
type peer struct {
	cidr       netip.Prefix
	group      string
	prefixList string
}

func (p peer) String() string {
	if p.cidr.IsValid() {
		return p.cidr.String()
	}
	return p.group + p.prefixList
}

func (r rule) same(other rule) bool { return r.traffic == other.traffic && r.peer == other.peer }

// A ruleEdit is a request to change one direction of one group.
type ruleEdit struct {
	group *group // A copy, with its own slice for the direction.
	given []rule
}

func (dir direction) parseEdit(q *request) (ruleEdit, error) {
	g, err := groups.find(q.region, q.text("GroupId"))
	if err != nil {
		return ruleEdit{}, err
	}
	changed := *g
	changed.rules[dir] = slices.Clone(g.rules[dir])
	given, err := parsePermissions(q)
	return ruleEdit{&changed, given}, err
}

func (dir direction) authorize(q *request) (reply, error) {
	edit, err := dir.parseEdit(q)
	if err != nil {
		return nil, err
	}
	r, g := q.region, edit.group
	had := g.rules[dir]
	for _, add := range edit.given {
		add.peer.cidr = add.peer.cidr.Masked()
		if err := r.checkPeer(g, add.peer); err != nil {
			return nil, err
		}
		switch i := slices.IndexFunc(g.rules[dir], add.same); {
		case i >= len(had):
			return nil, invalid("The same permission must not appear multiple times")
		case i >= 0:
			return nil, refuse("InvalidPermission.Duplicate", "the specified rule \"peer: %s, %s, ALLOW\" already exists", add.peer, add.traffic)
		}
		g.rules[dir] = append(g.rules[dir], add)
	}
	quota := r.sim.quotas.RulesPerGroup
	for _, f := range []family{ipv4, ipv6} {
		if r.weigh(g.rules[dir], f) > max(quota, r.weigh(had, f)) {
			return nil, refuse("RulesPerSecurityGroupLimitExceeded", "A security group has at most %d rules per direction and address family", quota)
		}
	}
	r.groups.put(g.id, g)
	return done, nil
}

func (r *Region) checkPeer(g *group, p peer) (err error) {
	switch {
	case p.group != "":
		_, err = r.groupIn(g.vpc, p.group)
	case p.prefixList != "":
		_, err = prefixLists.find(r, p.prefixList)
	}
	return err
}

// weigh returns how much of one family's quota the rules take.
func (r *Region) weigh(rules []rule, f family) int {
	weight := 0
	for _, rule := range rules {
		switch p := rule.peer; {
		case p.prefixList != "":
			if l := r.prefixLists.get(p.prefixList, latest); l.family() == f {
				weight += l.MaxEntries
			}
		case p.group != "" || familyOf(p.cidr.Addr()) == f:
			weight++
		}
	}
	return weight
}

// revoke needs an exact match, so a CIDR with host bits matches nothing.
func (dir direction) revoke(q *request) (reply, error) {
	edit, err := dir.parseEdit(q)
	if err != nil {
		return nil, err
	}
	r, g := q.region, edit.group
	var unknown []rule
	for _, remove := range edit.given {
		if i := slices.IndexFunc(g.rules[dir], remove.same); i >= 0 {
			g.rules[dir] = slices.Delete(g.rules[dir], i, i+1)
		} else {
			unknown = append(unknown, remove)
		}
	}
	if len(unknown) > 0 && !r.vpcs.get(g.vpc, latest).isDefault {
		return nil, noSuchRule()
	}
	r.groups.put(g.id, g)
	return func(d *document) {
		done(d)
		if len(unknown) > 0 {
			d.permissions("unknownIpPermissionSet", r, unknown)
		}
	}, nil
}

func (dir direction) updateDescriptions(q *request) (reply, error) {
	edit, err := dir.parseEdit(q)
	if err != nil {
		return nil, err
	}
	g := edit.group
	for _, update := range edit.given {
		i := slices.IndexFunc(g.rules[dir], update.same)
		if i < 0 {
			return nil, noSuchRule()
		}
		g.rules[dir][i] = update
	}
	q.region.groups.put(g.id, g)
	return done, nil
}

func noSuchRule() error {
	return refuse("InvalidPermission.NotFound", "The specified rule does not exist in this security group.")
}
