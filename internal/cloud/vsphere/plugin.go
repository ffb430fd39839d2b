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
type Plugin struct{}

// Connect implements cloud.Plugin.
func (Plugin) Connect(ctx context.Context, config cloud.Config) (*cloud.Session, error) {
	server, err := newServer(config)
	if err != nil {
		return nil, err
	}
	client, err := server.signIn(ctx)
	if err != nil {
		return nil, explain(err)
	}
	server.id = client.ServiceContent.About.InstanceUuid

	w := &watch{server: server, changed: make(chan struct{}, 1), tried: make(chan struct{})}
	t := &tagger{server: server, maxAge: time.Minute / 2}
	if interval := config.Account.PollInterval; interval != nil {
		t.maxAge = interval.Duration / 2
	}
	background, stop := context.WithCancel(context.WithoutCancel(ctx))
	var running sync.WaitGroup
	running.Go(func() { w.run(background, client) })

	return &cloud.Session{
		AccountID: server.id,
		Services: []cloud.Service{
			// These are apart so that a VLAN follows its VM while tags cannot be read.
			{Name: "the VMs of vCenter", VMs: true, List: func(ctx context.Context) (cloud.Listing, error) { return instances(ctx, w, t) }},
			{Name: "the hosts and port groups of vCenter", List: func(ctx context.Context) (listing cloud.Listing, err error) {
				err = w.read(ctx, func(m *mirror) { listing.Placement = m.placement(time.Now()) })
				return listing, err
			}},
		},
		Changed: w.changed,
		Close: func() {
			stop()
			t.signOut(background)
			running.Wait()
		},
	}, nil
}
