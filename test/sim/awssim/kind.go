package awssim

import "strings"

// A kind says how records of one EC2 resource type are found, listed and tagged.
type kind[T any] struct {
	noun                string
	idPrefix, idParam   string
	malformed, notFound string // Error codes.
	pager               pager
	table               func(*Region) *table[T]
	fields              map[string]field[T] // By filter name.
	tags                func(*T) *tags      // Nil if the kind has none.
	expired             func(*T) bool       // Nil if records last until deleted.
}

// find returns a record of the true state.
func (k kind[T]) find(r *Region, id string) (*T, error) { return k.findAt(r, id, latest) }

func (k kind[T]) findAt(r *Region, id string, rev revision) (*T, error) {
	if id == "" {
		return nil, missing(k.idParam)
	}
	if !strings.HasPrefix(id, k.idPrefix) {
		return nil, refuse(k.malformed, "Invalid id: %q (expecting %q)", id, k.idPrefix+"...")
	}
	record := k.table(r).get(id, rev)
	if record == nil || !k.exists(record) {
		return nil, refuse(k.notFound, "The %s '%s' does not exist", k.noun, id)
	}
	return record, nil
}

func (k kind[T]) exists(record *T) bool { return k.expired == nil || !k.expired(record) }

// describe returns the page of records that a Describe call asks for by ID and
// by filter, and the token for the next. An unknown ID fails the whole call.
func (k kind[T]) describe(q *request) (page []*T, next string, err error) {
	matches, err := k.parseFilters(q.list("Filter"))
	if err != nil {
		return nil, "", err
	}
	ids := q.texts(k.idParam)
	if len(ids) > 0 && q.has(k.pager.sizeParam) {
		return nil, "", refuse("InvalidParameterCombination", "%s cannot be used with %s", k.idParam, k.pager.sizeParam)
	}
	named := map[*T]bool{}
	for _, id := range ids {
		record, err := k.findAt(q.region, id, q.view)
		if err != nil {
			return nil, "", err
		}
		named[record] = true
	}
	return paginate(q, k.pager, k.table(q.region).all(q.view), func(record *T) bool {
		return (len(ids) == 0 || named[record]) && k.exists(record) && matches(record)
	})
}
