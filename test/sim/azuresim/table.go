package azuresim

import (
	"maps"
	"slices"
	"time"
)

// A version is a resource as one write left it. It is never changed.
type version[T any] struct {
	value T
	etag  string
	// ready is when the write's operation ends, and failed says that it fails.
	ready  time.Time
	failed bool
}

func (v *version[T]) busy() bool { return time.Now().Before(v.ready) }

// state returns the provisioning state and the ETag, which changes with it.
func (v *version[T]) state() (state, etag string) {
	switch {
	case v.busy():
		return "Updating", `W/"` + v.etag + `-updating"`
	case v.failed:
		return "Failed", `W/"` + v.etag + `"`
	}
	return "Succeeded", `W/"` + v.etag + `"`
}

// A table holds the resources of one type, and what lagging lists still show.
type table[T any] struct {
	rows map[string]*version[T]
	undo []overwritten[T]
}

type overwritten[T any] struct {
	key   string
	was   *version[T]
	until time.Time
}

func (t *table[T]) get(id string) *version[T] { return t.rows[key(id)] }

// set replaces a row, or with nil deletes it. Lists show the old one for a lag.
func (t *table[T]) set(id string, v *version[T], lag time.Duration) {
	if t.rows == nil {
		t.rows = map[string]*version[T]{}
	}
	id, now := key(id), time.Now()
	t.undo = slices.DeleteFunc(t.undo, func(o overwritten[T]) bool { return !now.Before(o.until) || lag == 0 && o.key == id })
	if lag > 0 {
		t.undo = append(t.undo, overwritten[T]{id, t.rows[id], now.Add(lag)})
	}
	if t.rows[id] = v; v == nil {
		delete(t.rows, id)
	}
}

// listed returns the rows as a list shows them, in order of ID.
func (t *table[T]) listed() (out []*version[T]) {
	rows := maps.Clone(t.rows)
	for _, o := range slices.Backward(t.undo) {
		if time.Now().Before(o.until) {
			rows[o.key] = o.was
		}
	}
	for _, id := range slices.Sorted(maps.Keys(rows)) {
		if rows[id] != nil {
			out = append(out, rows[id])
		}
	}
	return out
}

func (t *table[T]) values() map[string]T {
	values := make(map[string]T, len(t.rows))
	for id, v := range t.rows {
		values[id] = v.value
	}
	return values
}
