package datacenter

import (
	"context"
	"errors"

	"github.com/vmware/govmomi/event"
	"github.com/vmware/govmomi/object"
	"github.com/vmware/govmomi/vapi/rest"
	"github.com/vmware/govmomi/vapi/tags"
	"github.com/vmware/govmomi/vim25/types"
)

func (d *Datacenter) vm(name string) *object.VirtualMachine {
	return object.NewVirtualMachine(d.admin.Client, d.refs[name])
}

// AddVM adds a running VM with a NIC on each of some port groups.
func (d *Datacenter) AddVM(ctx context.Context, name, host string, portGroups ...string) error {
	pool, err := d.cluster.ResourcePool(ctx)
	if err != nil {
		return err
	}
	spec := types.VirtualMachineConfigSpec{Name: name, GuestId: "otherGuest", Files: &types.VirtualMachineFileInfo{VmPathName: "[LocalDS_0]"}}
	if err := d.finish(ctx, name)(d.folders.VmFolder.CreateVM(ctx, spec, pool, object.NewHostSystem(d.admin.Client, d.refs[host]))); err != nil {
		return err
	}
	for _, group := range portGroups {
		if err := d.AddNIC(ctx, name, group); err != nil {
			return err
		}
	}
	return d.PowerOn(ctx, name)
}

// PowerOn starts a VM.
func (d *Datacenter) PowerOn(ctx context.Context, vm string) error {
	return d.finish(ctx, "")(d.vm(vm).PowerOn(ctx))
}

// PowerOff stops a VM.
func (d *Datacenter) PowerOff(ctx context.Context, vm string) error {
	return d.finish(ctx, "")(d.vm(vm).PowerOff(ctx))
}

// AddNIC plugs a VM into a port group.
func (d *Datacenter) AddNIC(ctx context.Context, vm, portGroup string) error {
	backing, err := object.NewDistributedVirtualPortgroup(d.admin.Client, d.refs[portGroup]).EthernetCardBackingInfo(ctx)
	if err != nil {
		return err
	}
	card, err := object.EthernetCardTypes().CreateEthernetCard("vmxnet3", backing)
	if err != nil {
		return err
	}
	return d.vm(vm).AddDevice(ctx, card)
}

// RemoveNIC removes a VM's NICs on a port group.
func (d *Datacenter) RemoveNIC(ctx context.Context, vm, portGroup string) error {
	devices, err := d.vm(vm).Device(ctx)
	if err != nil {
		return err
	}
	return d.vm(vm).RemoveDevice(ctx, false, devices.Select(func(device types.BaseVirtualDevice) bool {
		backing, ok := device.GetVirtualDevice().Backing.(*types.VirtualEthernetCardDistributedVirtualPortBackingInfo)
		return ok && backing.Port.PortgroupKey == d.refs[portGroup].Value
	})...)
}

// SetAddress has a VM's guest report an address on its first NIC.
func (d *Datacenter) SetAddress(ctx context.Context, vm, address string) error {
	return d.finish(ctx, "")(d.vm(vm).Reconfigure(ctx, types.VirtualMachineConfigSpec{
		ExtraConfig: []types.BaseOptionValue{&types.OptionValue{Key: "SET.guest.ipAddress", Value: address}},
	}))
}

// Move puts a VM on another host with no warning, as an HA restart does.
func (d *Datacenter) Move(ctx context.Context, vm, host string) error {
	return d.finish(ctx, "")(d.vm(vm).Relocate(ctx, types.VirtualMachineRelocateSpec{Host: new(d.refs[host])}, types.VirtualMachineMovePriorityDefaultPriority))
}

// About returns the part of an event that names a VM.
func (d *Datacenter) About(vm string) types.VmEvent {
	return types.VmEvent{Event: types.Event{
		Vm: &types.VmEventArgument{Vm: d.refs[vm]}, Host: &types.HostEventArgument{}, Datacenter: &types.DatacenterEventArgument{},
	}}
}

// Post adds an event to vCenter's log.
func (d *Datacenter) Post(ctx context.Context, e types.BaseEvent) error {
	return event.NewManager(d.admin.Client).PostEvent(ctx, e)
}

// Announce says that a VM's live migration has begun.
func (d *Datacenter) Announce(ctx context.Context, vm, host string) error {
	return d.Post(ctx, &types.VmBeingHotMigratedEvent{VmEvent: d.About(vm), DestHost: types.HostEventArgument{Host: d.refs[host]}})
}

// AnnounceEncrypted is Announce for an encrypted migration.
func (d *Datacenter) AnnounceEncrypted(ctx context.Context, vm, host string) error {
	return d.postExtended(ctx, "com.vmware.vc.vm.VmHotMigratingWithEncryptionEvent", vm, types.KeyAnyValue{Key: "destHost", Value: host})
}

func (d *Datacenter) postExtended(ctx context.Context, id, vm string, arguments ...types.KeyAnyValue) error {
	return d.Post(ctx, &types.EventEx{EventTypeId: id, ObjectType: d.refs[vm].Type, ObjectId: d.refs[vm].Value, Arguments: arguments})
}

// TagVM attaches a tag to a VM, and makes the tag and its category if need be.
func (d *Datacenter) TagVM(ctx context.Context, vm, category, tag string) (err error) {
	client := rest.NewClient(d.admin.Client)
	if err := client.Login(ctx, d.inner.URL.User); err != nil {
		return err
	}
	manager, key := tags.NewManager(client), category+"\x00"+tag
	if d.tags[category] == "" {
		d.tags[category], err = manager.CreateCategory(ctx, &tags.Category{Name: category, Cardinality: "MULTIPLE"})
	}
	if d.tags[key] == "" && err == nil {
		d.tags[key], err = manager.CreateTag(ctx, &tags.Tag{Name: tag, CategoryID: d.tags[category]})
	}
	if err != nil {
		return err
	}
	return errors.Join(manager.AttachTag(ctx, d.tags[key], d.refs[vm]), d.postExtended(ctx, "com.vmware.cis.tagging.attach", vm))
}
