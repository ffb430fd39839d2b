package awssim

import (
	"iter"
	"math"
	"slices"
	"time"
)

// A revision numbers the states of a region: each applied write makes the next.
type revision int

// latest is the true state, including the write in progress.
const latest revision = math.MaxInt

// A history is the sequence of a region's writes, shared by its tables.
type history struct {
	settled revision    // No read sees anything older.
	pending []time.Time // When each revision after settled was made.
	undo    []func()    // Reverts the write in progress.
}

func (h *history) head() revision { return h.settled + revision(len(h.pending)) }

func (h *history) commit(now time.Time) {
	h.pending = append(h.pending, now)
	h.undo = nil
}

func (h *history) rollBack() {
	for _, undo := range slices.Backward(h.undo) {
		undo()
	}
	h.undo = nil
}

// settle makes the writes up to and including time t visible to every read.
func (h *history) settle(t time.Time) {
	for len(h.pending) > 0 && !h.pending[0].After(t) {
		h.pending = h.pending[1:]
		h.settled++
	}
}

// A table holds records by ID, with the past versions that a lagging read can
// still see. Once the write that stored a record is over, the record is never
// modified: put a changed copy instead.
type table[T any] struct {
	history *history
	byID    map[string]*row[T]
	rows    []*row[T]
}

type row[T any] struct{ newest *version[T] }

type version[T any] struct {
	since  revision
	record *T // Nil once deleted.
	older  *version[T]
}

func newTable[T any](h *history) *table[T] {
	return &table[T]{history: h, byID: map[string]*row[T]{}}
}

// get returns the record as of rev, or nil.
func (t *table[T]) get(id string, rev revision) *T {
	if r := t.byID[id]; r != nil {
		if v := r.at(rev); v != nil {
			return v.record
		}
	}
	return nil
}

// all yields the records as of rev, oldest first, each with a position that is
// its own at every revision.
func (t *table[T]) all(rev revision) iter.Seq2[int, *T] {
	return func(yield func(int, *T) bool) {
		for i, r := range t.rows {
			if v := r.at(rev); v != nil && v.record != nil && !yield(i, v.record) {
				return
			}
		}
	}
}

// put stores a record as part of the write in progress.
func (t *table[T]) put(id string, record *T) {
	r := t.byID[id]
	if r == nil {
		r = &row[T]{}
		t.byID[id] = r
		t.rows = append(t.rows, r)
	}
	if oldestSeen := r.at(t.history.settled); oldestSeen != nil {
		oldestSeen.older = nil
	}
	older := r.newest
	r.newest = &version[T]{since: t.history.head() + 1, record: record, older: older}
	t.history.undo = append(t.history.undo, func() { r.newest = older })
}

func (t *table[T]) delete(id string) { t.put(id, nil) }

func (r *row[T]) at(rev revision) *version[T] {
	v := r.newest
	for v != nil && v.since > rev {
		v = v.older
	}
	return v
}
