package vsphere

import (
	"slices"
	"testing"
	"time"

	"github.com/vmware/govmomi/vim25/types"
)

func TestWithheldPropertyMakesTheHostUnreachable(t *testing.T) {
	ref := func(kind string) types.ManagedObjectReference {
		return types.ManagedObjectReference{Type: kind, Value: kind}
	}
	card := &types.VirtualE1000{}
	card.Backing = &types.VirtualEthernetCardDistributedVirtualPortBackingInfo{Port: types.DistributedVirtualSwitchPortConnection{PortgroupKey: kindPortGroup}}
	inventory := map[string][]types.PropertyChange{
		kindHost:   {{Name: "runtime.connectionState", Val: types.HostSystemConnectionStateConnected}},
		kindSwitch: {{Name: "name", Val: "dvs1"}},
		kindPortGroup: {
			{Name: "config.distributedVirtualSwitch", Val: ref(kindSwitch)},
			{Name: "config.defaultPortConfig", Val: types.VMwareDVSPortSetting{Vlan: &types.VmwareDistributedVirtualSwitchVlanIdSpec{VlanId: 10}}},
		},
		kindVM: {
			{Name: "runtime.host", Val: ref(kindHost)},
			{Name: "runtime.powerState", Val: types.VirtualMachinePowerStatePoweredOn},
			{Name: "config.hardware.device", Val: types.ArrayOfVirtualDevice{VirtualDevice: []types.BaseVirtualDevice{card}}},
		},
	}
	for _, withheld := range []string{"", "config.hardware.device", "config.defaultPortConfig", "config.distributedVirtualSwitch"} {
		m := newMirror()
		for kind, changes := range inventory {
			m.apply(types.ObjectUpdate{Obj: ref(kind), ChangeSet: slices.DeleteFunc(slices.Clone(changes), func(c types.PropertyChange) bool { return c.Name == withheld })})
		}
		if got := m.placement(time.Time{}).Hosts[kindHost].Unreachable; got != (withheld != "") {
			t.Errorf("With %q withheld, Unreachable is %v", withheld, got)
		}
	}
}
