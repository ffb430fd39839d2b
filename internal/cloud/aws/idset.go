package aws

import (
	"slices"
	"strings"
)

// An idSet is a few groups' IDs, sorted. No method changes its receiver.
type idSet []string

func setOf(ids ...string) idSet {
	return slices.Compact(slices.Sorted(slices.Values(ids)))
}

func (s idSet) has(id string) bool { return slices.Contains(s, id) }

func (s idSet) plus(t idSet) idSet { return setOf(slices.Concat(s, t)...) }

func (s idSet) minus(t idSet) idSet {
	return s.where(func(id string) bool { return !t.has(id) })
}

func (s idSet) where(keep func(id string) bool) (out idSet) {
	for _, id := range s {
		if keep(id) {
			out = append(out, id)
		}
	}
	return out
}

func (s idSet) String() string { return strings.Join(s, ", ") }
