// Package vsphere is the plugin for vCenter. It lists VMs as inventory, and
// their placement for the fabric. It has no firewall, and it never writes.
//
// vCenter is watched, not polled: watch.go keeps the mirror of mirror.go up to
// date from one property collector, and a listing is made from the mirror. Only
// tags, which no collector reports, cost calls.
package vsphere

import (
	"context"
	"sync"
	"time"

	"github.com/selvage-project/selvage/internal/cloud"
)

// Plugin connects to vCenters. Its zero value is ready to use.
type Plugin struct{ lockout lockout }

// Connect implements cloud.Plugin.
func (p *Plugin) Connect(ctx context.Context, config cloud.Config) (*cloud.Session, error) {
	server, err := newServer(config, &p.lockout)
	if err != nil {
		return nil, err
	}
	client, err := server.signIn(ctx)
	if err != nil {
		return nil, explain(err)
	}
	server.id = client.ServiceContent.About.InstanceUuid

	w := &watch{server: server, changed: make(chan struct{}, 1), tried: make(chan struct{})}
	background, stop := context.WithCancel(context.WithoutCancel(ctx))
	t := &tagger{server: server}
	cache := &tagCache{maxAge: time.Minute / 2, notify: w.signal, read: func(vms []string, known vmTags, anew bool) (vmTags, error) {
		return t.read(background, vms, known, anew)
	}}
	if interval := config.Account.PollInterval; interval != nil {
		cache.maxAge = interval.Duration / 2
	}
	var running sync.WaitGroup
	running.Go(func() { w.run(background, client) })

	return &cloud.Session{
		AccountID: server.id,
		Services: []cloud.Service{
			// These are apart so that a VLAN follows its VM while tags cannot be read.
			{Name: "the VMs of vCenter", VMs: true, List: func(ctx context.Context) (cloud.Listing, error) { return instances(ctx, w, cache) }},
			{Name: "the hosts and port groups of vCenter", List: func(ctx context.Context) (listing cloud.Listing, err error) {
				err = w.read(ctx, func(m *mirror) { listing.Placement = m.placement(time.Now()) })
				return listing, err
			}},
		},
		Changed: w.changed,
		Close: func() {
			stop()
			cache.running.Wait()
			t.signOut(background)
			running.Wait()
		},
	}, nil
}
