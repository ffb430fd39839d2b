package fabric

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/logging"
	"k8s.io/apimachinery/pkg/types"

	cloudv1 "github.com/selvage-project/selvage/apis/cloud/v1alpha1"
	"github.com/selvage-project/selvage/internal/cloud"
)

// A Writer is the one writer of a VLANSync. One goroutine uses it.
type Writer struct {
	log logging.Logger
	now func() time.Time
	api API

	// state is nil until the fabric has been read once.
	state       *State
	readFailure *cloudv1.Finding
	// trusted says that nothing casts doubt on the state, and fresh that it has
	// been read since the last pass.
	trusted, fresh bool
	// lost holds the VLANs that reads found gone from ports behind our back.
	lost map[portVLAN]bool

	// surplus holds when each thing was first found not to be needed. A restart
	// forgets that, and so only lengthens the delay.
	surplus map[string]time.Time
	// served holds the claims that last needed each attachment.
	served map[string][]types.UID
}

type portVLAN struct {
	port Port
	vlan int
}

// NewWriter returns a writer that measures delays by the given clock.
func NewWriter(now func() time.Time, log logging.Logger) *Writer {
	return &Writer{log: log, now: now, lost: map[portVLAN]bool{}, surplus: map[string]time.Time{}}
}

// Use switches to a new connection. The last state stays, to report from.
func (w *Writer) Use(api API) { w.api, w.trusted = api, false }

// Observe reads the whole fabric. If that fails, the last state stays.
func (w *Writer) Observe(ctx context.Context) {
	state, err := w.api.Read(ctx)
	if err != nil {
		w.readFailure, w.trusted = &cloud.Explain(err).Finding, false
		return
	}
	if w.state != nil {
		now := state.byPort()
		for port, b := range w.state.byPort() {
			for _, a := range b.Attachments {
				if a.Owner != "" && !now[port].carries(a.VLAN) {
					w.lost[portVLAN{port, a.VLAN}] = true
				}
			}
		}
	}
	w.state, w.readFailure, w.trusted, w.fresh = state, nil, true, true
}

// confirm reads some bundles back, and distrusts the state if any is not as
// expected. The server answers 200 even if the hook that does the work failed.
func (w *Writer) confirm(ctx context.Context, changes []Change) {
	touched := map[string]bool{}
	for _, c := range changes {
		if c.Bundle.UUID != "" {
			touched[c.Bundle.UUID] = true
		}
	}
	if len(touched) == 0 {
		return
	}
	found, err := w.api.ReadBundles(ctx, slices.Sorted(maps.Keys(touched)))
	for uuid := range touched {
		w.trusted = w.trusted && err == nil && slices.Equal(outline(found[uuid]), outline(w.state.Bundles[uuid]))
	}
}

// outline is what can be compared of a bundle without reading its attachments.
func outline(b Bundle) []string {
	parts := []string{b.UUID, b.Owner}
	for _, port := range b.Ports {
		parts = append(parts, port.UUID)
	}
	for _, a := range b.Attachments {
		parts = append(parts, a.UUID)
	}
	slices.Sort(parts)
	return parts
}
