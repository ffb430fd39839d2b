// Package fabricsync runs one loop for each VLANSync. A loop takes each report of
// its account, drives the fabric's writer and publishes a report of its own,
// which controllers copy into status.
package fabricsync

import (
	"context"
	"sync"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/logging"
	"k8s.io/apimachinery/pkg/types"

	fabricv1 "github.com/selvage-project/selvage/apis/fabric/v1alpha1"
	"github.com/selvage-project/selvage/internal/account"
)

// A Cluster is where the desired state comes from.
type Cluster interface {
	account.Cluster
	// Syncs returns every VLANSync or an error. Callers do not change them.
	Syncs(ctx context.Context) ([]fabricv1.VLANSync, error)
}

// A Fleet is the loops of all VLANSyncs.
type Fleet struct {
	cluster  Cluster
	accounts *account.Fleet
	log      logging.Logger
	// roster asks Start to compare the loops with the VLANSyncs.
	roster chan struct{}

	mu       sync.Mutex
	loops    map[types.UID]*loop
	reports  map[types.UID]*Report
	watchers []func(before, after *Report)
}

// NewFleet returns a fleet that does nothing until it is started.
func NewFleet(cluster Cluster, accounts *account.Fleet, log logging.Logger) *Fleet {
	f := &Fleet{
		cluster: cluster, accounts: accounts, log: log, roster: make(chan struct{}, 1),
		loops: map[types.UID]*loop{}, reports: map[types.UID]*Report{},
	}
	accounts.Watch(func(_, after *account.Report) {
		f.interrupt(func(l *loop) bool { return l.account == after.Account })
	})
	return f
}

// Start runs a loop for each VLANSync until the context ends. At most one fleet
// may run for a cluster.
func (f *Fleet) Start(ctx context.Context) error {
	var running sync.WaitGroup
	defer running.Wait()
	for {
		var retry <-chan time.Time
		syncs, err := f.cluster.Syncs(ctx)
		if err != nil {
			f.log.Info("Cannot list VLANSyncs", "error", err)
			retry = time.After(time.Second)
		}
		f.muster(ctx, syncs, &running)
		select {
		case <-ctx.Done():
			return nil
		case <-f.roster:
		case <-retry:
		}
	}
}

// muster starts a loop for each VLANSync that has none. A loop ends by itself
// when its VLANSync has gone.
func (f *Fleet) muster(ctx context.Context, syncs []fabricv1.VLANSync, running *sync.WaitGroup) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for i := range syncs {
		if s := &syncs[i]; account.Admitted(s) && f.loops[s.UID] == nil {
			l := newLoop(f, s)
			f.loops[s.UID] = l
			running.Go(func() {
				if l.run(ctx); ctx.Err() == nil {
					f.retire(l.uid)
				}
			})
		}
	}
}

func (f *Fleet) retire(uid types.UID) {
	f.publish(uid, &Report{})
	f.mu.Lock()
	defer f.mu.Unlock()
	delete(f.loops, uid)
	delete(f.reports, uid)
}

// TermsChanged says that a VLANSync, an account or a provider config has changed.
func (f *Fleet) TermsChanged() {
	signal(f.roster)
	f.interrupt(func(l *loop) bool {
		l.reconfigured.Store(true)
		return true
	})
}

// interrupt makes some loops stop their writes and plan again.
func (f *Fleet) interrupt(concerned func(*loop) bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, l := range f.loops {
		if concerned(l) {
			l.superseded.Store(true)
			signal(l.wake)
		}
	}
}

func signal(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// Report returns a VLANSync's latest report, or nil if it has none yet.
func (f *Fleet) Report(uid types.UID) *Report {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.reports[uid]
}

// Watch calls a function, which must not block, with each new report and the
// one before it. A VLANSync starts from an empty report and ends with one.
func (f *Fleet) Watch(watcher func(before, after *Report)) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.watchers = append(f.watchers, watcher)
	for _, report := range f.reports {
		watcher(&Report{}, report)
	}
}

func (f *Fleet) publish(uid types.UID, report *Report) {
	f.mu.Lock()
	defer f.mu.Unlock()
	before := f.reports[uid]
	if before == nil {
		before = &Report{}
	}
	f.reports[uid] = report
	for _, watcher := range f.watchers {
		watcher(before, report)
	}
}
