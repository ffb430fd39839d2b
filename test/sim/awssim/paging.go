package awssim

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"iter"
	"net/url"
	"slices"
)

// SetMaxPageSize makes pages hold at most n items, however many are asked for;
// zero lifts the limit. As on AWS, an EC2 call without MaxResults is not paged.
func (s *Sim) SetMaxPageSize(n int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.maxPageSize = n
}

// A pager is how an action cuts its list into pages.
type pager struct {
	sizeParam, tokenParam string
	least, most           int
	absent                int // The size if none is asked for; zero for no limit.
	badSize, badToken     string
}

func ec2Pager(least, most int) pager {
	return pager{
		sizeParam: "MaxResults", tokenParam: "NextToken", least: least, most: most,
		badSize: "InvalidParameterValue", badToken: "InvalidPaginationToken",
	}
}

func (p pager) size(q *request) (int, error) {
	n, err := q.number(p.sizeParam, p.absent)
	if err != nil {
		return 0, err
	}
	if q.has(p.sizeParam) && (n < p.least || n > p.most) {
		return 0, refuse(p.badSize, "%s must be from %d to %d, not %d", p.sizeParam, p.least, p.most, n)
	}
	return min(n, cmp.Or(q.sim.maxPageSize, n)), nil
}

// A cursor is a place in one shuffle of a list. It holds no snapshot: an item
// that exists throughout is listed exactly once, and one that comes or goes
// between pages may or may not be.
type cursor struct {
	action  string
	page    int
	shuffle uint64
	from    uint64 // The lowest rank not yet listed.
}

const cursorFormat = "%s %d %x %x"

func (c cursor) token() string {
	return base64.RawURLEncoding.EncodeToString(fmt.Appendf(nil, cursorFormat, c.action, c.page, c.shuffle, c.from))
}

func parseCursor(token string) (c cursor, ok bool) {
	text, err := base64.RawURLEncoding.DecodeString(token)
	if err != nil {
		return c, false
	}
	_, err = fmt.Sscanf(string(text), cursorFormat, &c.action, &c.page, &c.shuffle, &c.from)
	return c, err == nil
}

func pageNumber(form url.Values) int {
	if c, ok := parseCursor(cmp.Or(form.Get("NextToken"), form.Get("Marker"))); ok {
		return c.page
	}
	return 1
}

// paginate returns the requested page of the items that keep accepts, and the
// token for the next if there is one. An item's position must not change.
func paginate[T any](q *request, p pager, items iter.Seq2[int, T], keep func(T) bool) (page []T, next string, err error) {
	size, err := p.size(q)
	if err != nil {
		return nil, "", err
	}
	c := cursor{action: q.call.Action, page: 1, shuffle: q.nonce}
	if token := q.text(p.tokenParam); token != "" {
		var ok bool
		if c, ok = parseCursor(token); !ok || c.action != q.call.Action {
			return nil, "", refuse(p.badToken, "%s is not a token from %s", p.tokenParam, q.call.Action)
		}
	}

	type ranked struct {
		rank uint64
		item T
	}
	var rest []ranked
	for position, item := range items {
		rank := scramble(c.shuffle + uint64(position))
		if rank >= c.from && keep(item) {
			rest = append(rest, ranked{rank, item})
		}
	}
	if size > 0 && len(rest) > size {
		slices.SortFunc(rest, func(a, b ranked) int { return cmp.Compare(a.rank, b.rank) })
		c.page, c.from = c.page+1, rest[size].rank
		rest, next = rest[:size], c.token()
	}
	for _, r := range rest {
		page = append(page, r.item)
	}
	return page, next, nil
}
