package datacenter

import (
	"context"
	"errors"
	"fmt"

	"github.com/vmware/govmomi/object"
	"github.com/vmware/govmomi/vim25/types"

	"github.com/selvage-project/selvage/test/sim/vncsim"
)

// firstHost comes with vcsim's cluster, and runs no VM.
const firstHost = "DC0_C0_H0"

// AddSwitch adds a distributed switch.
func (d *Datacenter) AddSwitch(ctx context.Context, name string) error {
	spec := types.DVSCreateSpec{ConfigSpec: &types.VMwareDVSConfigSpec{DVSConfigSpec: types.DVSConfigSpec{Name: name}}}
	if err := d.finish(ctx, name)(d.folders.NetworkFolder.CreateDVS(ctx, spec)); err != nil {
		return err
	}
	hosts, err := d.cluster.Hosts(ctx)
	for _, host := range hosts {
		err = errors.Join(err, d.join(ctx, host.Reference(), name))
	}
	return err
}

// AddHost adds a host to the cluster and to Switch. It has no cable yet.
func (d *Datacenter) AddHost(ctx context.Context, name string) error {
	// vcsim copies the datastores of the host that the user name names.
	spec := types.HostConnectSpec{HostName: name, UserName: firstHost}
	if err := d.finish(ctx, name)(d.cluster.AddHost(ctx, spec, true, nil, nil)); err != nil {
		return err
	}
	// vcsim announces a host before its cluster lists it, so views miss it.
	d.model.Map().Put(d.model.Map().Get(d.refs[name]))
	return d.join(ctx, d.refs[name], Switch)
}

// join makes a host a member of a switch. vcsim lets a VM use a switch only if
// every host of its cluster is one.
func (d *Datacenter) join(ctx context.Context, host types.ManagedObjectReference, distributedSwitch string) error {
	return d.finish(ctx, "")(object.NewDistributedVirtualSwitch(d.admin.Client, d.refs[distributedSwitch]).Reconfigure(ctx, &types.DVSConfigSpec{
		Host: []types.DistributedVirtualSwitchHostMemberConfigSpec{{Operation: string(types.ConfigSpecOperationAdd), Host: host}},
	}))
}

// Cable connects a host's part of a distributed switch to the next free port of
// each leaf, from xe-0/0/1 on, in place of any that it had.
func (d *Datacenter) Cable(host, distributedSwitch string) (ports []vncsim.Port) {
	d.ports++
	for i, leaf := range []string{"leaf1", "leaf2"} {
		ports = append(ports, vncsim.Port(fmt.Sprintf("%s xe-0/0/%d", leaf, d.ports)))
		d.VNC.Cable(host, fmt.Sprintf("%s-vmnic%d", distributedSwitch, i), distributedSwitch, ports[i])
	}
	return ports
}

// SetConnection sets whether vCenter can reach a host.
func (d *Datacenter) SetConnection(host string, state types.HostSystemConnectionState) {
	d.publish(host, types.PropertyChange{Name: "runtime.connectionState", Val: state})
}

// A VLAN is a port group's setting.
type VLAN = types.BaseVmwareDistributedVirtualSwitchVlanSpec

// Tag returns the setting for one VLAN.
func Tag(vlan int32) VLAN { return &types.VmwareDistributedVirtualSwitchVlanIdSpec{VlanId: vlan} }

// Trunk returns the setting for every VLAN.
func Trunk() VLAN {
	return &types.VmwareDistributedVirtualSwitchTrunkVlanSpec{VlanId: []types.NumericRange{{Start: 1, End: 4094}}}
}

// Private returns the setting for a private VLAN.
func Private(vlan int32) VLAN { return &types.VmwareDistributedVirtualSwitchPvlanSpec{PvlanId: vlan} }

// AddPortGroup adds a port group to a distributed switch.
func (d *Datacenter) AddPortGroup(ctx context.Context, distributedSwitch, name string, vlan VLAN) error {
	spec := types.DVPortgroupConfigSpec{Name: name, NumPorts: 16, Type: "earlyBinding", DefaultPortConfig: &types.VMwareDVSPortSetting{Vlan: vlan}}
	parent := object.NewDistributedVirtualSwitch(d.admin.Client, d.refs[distributedSwitch])
	if err := d.finish(ctx, "")(parent.AddPortgroup(ctx, []types.DVPortgroupConfigSpec{spec})); err != nil {
		return err
	}
	group, err := object.NewSearchIndex(d.admin.Client).FindChild(ctx, d.folders.NetworkFolder, name)
	if err != nil || group == nil {
		return fmt.Errorf("cannot find the new port group %s: %w", name, err)
	}
	d.refs[name] = group.Reference()
	return nil
}

// Retag changes a port group's VLAN.
func (d *Datacenter) Retag(portGroup string, vlan VLAN) {
	d.publish(portGroup, types.PropertyChange{Name: "config.defaultPortConfig", Val: &types.VMwareDVSPortSetting{Vlan: vlan}})
}
