// Package datacenter is a private data centre on loopback: govmomi's vcsim as its
// vCenter and vncsim as its Contrail, with the means to change both as their
// administrators would. Hosts, switches, port groups and VMs go by name.
package datacenter

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"sync/atomic"

	"github.com/vmware/govmomi"
	"github.com/vmware/govmomi/find"
	"github.com/vmware/govmomi/object"
	"github.com/vmware/govmomi/simulator"
	_ "github.com/vmware/govmomi/vapi/simulator" // Serves tags.
	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/types"

	"github.com/selvage-project/selvage/test/sim/vncsim"
)

// What every data centre starts with.
const (
	Fabric = "dc1"
	Switch = "dvs1"

	Username, Password = "example", "example"
	// Credentials signs in to both vCenter and Keystone.
	Credentials = `{"username": "` + Username + `", "password": "` + Password + `"}`
)

// A Datacenter has one cluster, one distributed switch and an enterprise-style
// fabric of two switches, leaf1 and leaf2. One goroutine changes it.
type Datacenter struct {
	// VCenter serves plain HTTP, and SecureVCenter the same over TLS.
	VCenter, SecureVCenter *httptest.Server
	// Contrail serves VNC and Keystone.
	Contrail *httptest.Server
	VNC      *vncsim.Sim

	// VCenterDown and TagsDown make all of vCenter, or only its tags, answer 503.
	VCenterDown, TagsDown atomic.Bool
	// VCenterCalls counts the requests to vCenter.
	VCenterCalls atomic.Int64

	model   *simulator.Model
	inner   *simulator.Server
	admin   *govmomi.Client
	folders *object.DatacenterFolders
	cluster *object.ClusterComputeResource
	refs    map[string]types.ManagedObjectReference
	tags    map[string]string
	ports   int
}

// Start returns a data centre with no hosts of its own yet.
func Start(ctx context.Context) (*Datacenter, error) {
	d := &Datacenter{model: simulator.VPX(), refs: map[string]types.ManagedObjectReference{}, tags: map[string]string{}}
	d.model.Host, d.model.ClusterHost, d.model.Machine, d.model.Portgroup = 0, 1, 0, 0
	if err := d.model.Create(); err != nil {
		return nil, fmt.Errorf("cannot build vCenter: %w", err)
	}
	d.model.Service.RegisterEndpoints, d.model.Service.Listen = true, &url.URL{Host: "127.0.0.1:0", User: url.UserPassword(Username, Password)}
	d.inner = d.model.Service.NewServer()
	d.VCenter, d.SecureVCenter = httptest.NewServer(http.HandlerFunc(d.serve)), httptest.NewTLSServer(http.HandlerFunc(d.serve))

	d.VNC = vncsim.New(vncsim.Options{Users: []vncsim.User{{Name: Username, Password: Password, Admin: true}}})
	d.VNC.AddFabric(Fabric, vncsim.Enterprise, "leaf1", "leaf2")
	d.Contrail = httptest.NewServer(d.VNC)

	if err := d.signIn(ctx); err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

func (d *Datacenter) signIn(ctx context.Context) (err error) {
	if d.admin, err = govmomi.NewClient(ctx, d.inner.URL, false); err != nil {
		return err
	}
	finder := find.NewFinder(d.admin.Client)
	dc, err := finder.DefaultDatacenter(ctx)
	if err != nil {
		return err
	}
	var errCluster error
	d.folders, err = dc.Folders(ctx)
	d.cluster, errCluster = finder.SetDatacenter(dc).DefaultClusterComputeResource(ctx)
	if err := errors.Join(err, errCluster); err != nil {
		return err
	}
	return d.AddSwitch(ctx, Switch)
}

func (d *Datacenter) serve(w http.ResponseWriter, r *http.Request) {
	d.VCenterCalls.Add(1)
	if d.VCenterDown.Load() || d.TagsDown.Load() && r.URL.Path != "/sdk" {
		http.Error(w, "Service Unavailable", http.StatusServiceUnavailable)
		return
	}
	d.model.Service.ServeMux.ServeHTTP(w, r)
}

// Close stops the servers. It does not wait for vcsim's calls, which outlive
// their connections.
func (d *Datacenter) Close() {
	_, _ = d.VCenter.Config.Close(), d.SecureVCenter.Config.Close()
	d.Contrail.Close()
	d.inner.Close()
	d.model.Remove()
}

// Logins returns the keys of the provider's logins to vCenter.
func (d *Datacenter) Logins(ctx context.Context) (keys []string, err error) {
	var manager mo.SessionManager
	err = d.admin.RetrieveOne(ctx, *d.admin.ServiceContent.SessionManager, []string{"sessionList"}, &manager)
	for _, s := range manager.SessionList {
		if s.UserAgent == "provider-selvage" {
			keys = append(keys, s.Key)
		}
	}
	return keys, err
}

// EndLogins makes the provider's logins expire.
func (d *Datacenter) EndLogins(ctx context.Context) error {
	keys, err := d.Logins(ctx)
	if err != nil {
		return err
	}
	return d.admin.SessionManager.TerminateSession(ctx, keys)
}

// StopVCenter ends its logins and connections, until VCenterDown is cleared.
func (d *Datacenter) StopVCenter(ctx context.Context) error {
	d.VCenterDown.Store(true)
	defer d.VCenter.CloseClientConnections()
	defer d.SecureVCenter.CloseClientConnections()
	return d.EndLogins(ctx)
}

// finish waits for a task, and remembers what it made under a name, if given one.
func (d *Datacenter) finish(ctx context.Context, name string) func(*object.Task, error) error {
	return func(task *object.Task, err error) error {
		if err != nil {
			return err
		}
		info, err := task.WaitForResult(ctx)
		if err == nil && name != "" {
			d.refs[name], _ = info.Result.(types.ManagedObjectReference)
		}
		return err
	}
}

// publish changes a property for which vcsim's own methods tell no collector.
func (d *Datacenter) publish(name string, change types.PropertyChange) {
	d.model.Map().AtomicUpdate(d.model.Service.Context, d.model.Map().Get(d.refs[name]), []types.PropertyChange{change})
}

// Rename renames a switch, a port group or a VM, which then goes by either name.
func (d *Datacenter) Rename(ctx context.Context, name, to string) error {
	d.refs[to] = d.refs[name]
	return d.finish(ctx, "")(object.NewCommon(d.admin.Client, d.refs[name]).Rename(ctx, to))
}

// Destroy deletes a host, a switch, a port group or a VM that is powered off.
func (d *Datacenter) Destroy(ctx context.Context, name string) error {
	return d.finish(ctx, "")(object.NewCommon(d.admin.Client, d.refs[name]).Destroy(ctx))
}
