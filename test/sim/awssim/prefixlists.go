package awssim

import (
	"cmp"
	"net/netip"
	"slices"
)

// A PrefixList describes a managed prefix list.
type PrefixList struct {
	Name    string
	Entries []netip.Prefix // At least one, all of one family.
	// MaxEntries is what a rule with the list weighs; len(Entries) if zero.
	MaxEntries int
	// AWSManaged lists weigh the same, but the API does not say how much.
	AWSManaged bool
}

type prefixList struct {
	PrefixList
	id, owner string
}

func (l *prefixList) family() family { return familyOf(l.Entries[0].Addr()) }

var prefixLists = kind[prefixList]{
	noun: "prefix list ID", idPrefix: "pl-", idParam: "PrefixListId",
	malformed: "InvalidPrefixListId.Malformed", notFound: "InvalidPrefixListID.NotFound",
	pager: ec2Pager(1, 100),
	table: func(r *Region) *table[prefixList] { return r.prefixLists },
	fields: map[string]field[prefixList]{
		"owner-id":         func(l *prefixList) []string { return one(l.owner) },
		"prefix-list-id":   func(l *prefixList) []string { return one(l.id) },
		"prefix-list-name": func(l *prefixList) []string { return one(l.Name) },
	},
}

// AddPrefixList adds a prefix list and returns its ID.
func (r *Region) AddPrefixList(spec PrefixList) (string, error) {
	l := &prefixList{PrefixList: spec, owner: r.account}
	l.Entries = slices.Clone(spec.Entries)
	l.MaxEntries = cmp.Or(l.MaxEntries, len(l.Entries))
	if l.AWSManaged {
		l.owner = "AWS"
	}
	if len(l.Entries) == 0 || len(l.Entries) > l.MaxEntries {
		return "", invalid("The prefix list needs from one to MaxEntries entries")
	}
	if slices.ContainsFunc(l.Entries, func(p netip.Prefix) bool { return familyOf(p.Addr()) != l.family() }) {
		return "", invalid("The prefix list mixes address families")
	}
	err := r.update(func() error {
		l.id = r.sim.newID("pl")
		r.prefixLists.put(l.id, l)
		return nil
	})
	return l.id, err
}

func describeManagedPrefixLists(q *request) (reply, error) {
	page, next, err := prefixLists.describe(q)
	return func(d *document) {
		list(d, "prefixListSet", page, func(l *prefixList) {
			d.text("prefixListId", l.id)
			d.text("prefixListName", l.Name)
			d.text("ownerId", l.owner)
			d.text("state", "create-complete")
			d.text("addressFamily", [...]string{ipv4: "IPv4", ipv6: "IPv6"}[l.family()])
			if !l.AWSManaged {
				d.number("maxEntries", l.MaxEntries)
				d.number("version", 1)
			}
		})
		d.optional("nextToken", next)
	}, err
}

func getManagedPrefixListEntries(q *request) (reply, error) {
	l, err := prefixLists.findAt(q.region, q.text("PrefixListId"), q.view)
	if err != nil {
		return nil, err
	}
	page, next, err := paginate(q, prefixLists.pager, slices.All(l.Entries), netip.Prefix.IsValid)
	return func(d *document) {
		list(d, "entrySet", page, func(p netip.Prefix) { d.text("cidr", p.String()) })
		d.optional("nextToken", next)
	}, err
}
