package vsphere

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	cloudv1 "github.com/selvage-project/selvage/apis/cloud/v1alpha1"
	"github.com/selvage-project/selvage/internal/cloud"
)

// Listings wait this long in all for one refresh, and longer for a session's
// first, which signs in and reads everything.
const (
	tagPatience      = 2 * time.Second
	firstTagPatience = 10 * time.Second
)

// A tagCache keeps tags, and refreshes them in the background when they are old
// or an event says that some changed, so that a migration does not wait for them.
type tagCache struct {
	maxAge time.Duration
	read   func(vms []string, known vmTags, anew bool) (vmTags, error)
	// notify is called when a refresh has news.
	notify  func()
	running sync.WaitGroup

	mu          sync.Mutex
	byVM        vmTags
	lastTagging int32
	renewed     time.Time
	failure     error
	// done is set while a refresh runs. Nobody waits for it after the deadline.
	done     chan struct{}
	deadline time.Time
}

// get returns the tags of some VMs. It waits, briefly, only for tags that are
// unknown or known to have changed.
func (c *tagCache) get(ctx context.Context, vms []string, lastTagging int32) (vmTags, error) {
	for {
		c.mu.Lock()
		byVM, failure := c.byVM, c.failure
		current := byVM != nil && lastTagging == c.lastTagging && !slices.ContainsFunc(vms, func(id string) bool {
			_, known := byVM[id]
			return !known
		})
		if old := time.Since(c.renewed) > c.maxAge; c.done == nil && (old || !current || failure != nil) {
			c.refresh(vms, lastTagging, old)
		}
		done, deadline := c.done, c.deadline
		c.mu.Unlock()
		if current || failure != nil {
			return byVM, failure
		}
		select {
		case <-done:
		case <-ctx.Done():
			return nil, cloud.Unanswered("vCenter", ctx.Err())
		case <-time.After(time.Until(deadline)):
			return nil, cloud.Refusalf(cloudv1.ReasonCloudError, "vCenter is slow to list tags. Selvage is still reading them.")
		}
	}
}

// refresh starts a read. The caller holds the lock.
func (c *tagCache) refresh(vms []string, lastTagging int32, anew bool) {
	known, patience := c.byVM, tagPatience
	if known == nil {
		patience = firstTagPatience
	}
	if anew || lastTagging != c.lastTagging {
		known = nil
	}
	c.done, c.deadline = make(chan struct{}), time.Now().Add(patience)
	c.running.Go(func() {
		byVM, err := c.read(vms, known, anew)
		c.mu.Lock()
		defer c.mu.Unlock()
		// A repeated failure is no news, or each would start the next read.
		news := (err == nil) != (c.failure == nil)
		if c.failure = err; err == nil {
			news = news || c.byVM == nil || lastTagging != c.lastTagging || !maps.EqualFunc(byVM, c.byVM, maps.Equal)
			c.byVM, c.lastTagging = byVM, lastTagging
			if anew {
				c.renewed = time.Now()
			}
		}
		close(c.done)
		if c.done = nil; news || time.Now().After(c.deadline) && err == nil {
			c.notify()
		}
	})
}
