package vsphere

import (
	"net/netip"
	"net/url"
	"slices"

	"github.com/vmware/govmomi/vim25/types"
)

const (
	kindVM        = "VirtualMachine"
	kindHost      = "HostSystem"
	kindSwitch    = "DistributedVirtualSwitch"
	kindPortGroup = "DistributedVirtualPortgroup"
	kindNetwork   = "Network"

	latestPage = "latestPage"
)

// watched lists the properties that are mirrored, by kind. Placement comes from
// each VM, because the lists of VMs on hosts and port groups trail it.
var watched = map[string][]string{
	kindVM:        {"name", "config.template", "config.hardware.device", "runtime.host", "runtime.powerState", "guest.net"},
	kindHost:      {"name", "parent", "runtime.connectionState"},
	kindSwitch:    {"name", "summary.hostMember"},
	kindPortGroup: {"name", "config.distributedVirtualSwitch", "config.defaultPortConfig"},
	kindNetwork:   {"name"},
}

// A mirror is what a property collector has said so far.
type mirror struct {
	// objects is by managed object ID, which is unique in a vCenter.
	objects map[string]*object
	events
}

// An object holds the watched properties of any kind. Its slices are replaced,
// never changed, so listings may share them.
type object struct {
	kind, name string

	// Of a VM.
	host      string
	power     types.VirtualMachinePowerState
	template  bool
	nics      []nic
	addresses map[int32][]netip.Addr

	// configured says that a VM's devices or a port group's settings are known.
	configured bool

	// parent is a host's cluster or a port group's switch.
	parent     string
	connection types.HostSystemConnectionState
	members    []types.ManagedObjectReference
	vlan       types.BaseVmwareDistributedVirtualSwitchVlanSpec
}

type nic struct {
	key     int32
	network string
}

func newMirror() *mirror {
	return &mirror{objects: map[string]*object{}, events: events{moves: map[string]move{}}}
}

func (m *mirror) apply(u types.ObjectUpdate) {
	id := u.Obj.Value
	if u.Kind == types.ObjectUpdateKindLeave {
		delete(m.objects, id)
		delete(m.moves, id)
		return
	}
	if m.objects[id] == nil {
		m.objects[id] = &object{kind: u.Obj.Type}
	}
	for _, change := range u.ChangeSet {
		if change.Name == latestPage {
			m.hear(as[types.ArrayOfEvent](change).Event)
		} else {
			m.objects[id].set(change)
		}
	}
}

// as returns a property's new value, which is the zero value if it is unset.
func as[T any](change types.PropertyChange) T {
	value, _ := change.Val.(T)
	return value
}

func (o *object) set(change types.PropertyChange) {
	switch change.Name {
	case "name":
		// vCenter escapes %, / and \ in names.
		o.name = as[string](change)
		if name, err := url.PathUnescape(o.name); err == nil {
			o.name = name
		}
	case "config.template":
		o.template = as[bool](change)
	case "config.hardware.device":
		// Every VM has devices. They are unset while its files cannot be read.
		if devices := as[types.ArrayOfVirtualDevice](change).VirtualDevice; len(devices) > 0 {
			o.nics, o.configured = nicsOf(devices), true
		}
	case "runtime.host":
		o.host = as[types.ManagedObjectReference](change).Value
	case "runtime.powerState":
		o.power = as[types.VirtualMachinePowerState](change)
	case "guest.net":
		o.addresses = addressesOf(as[types.ArrayOfGuestNicInfo](change).GuestNicInfo)
	case "parent", "config.distributedVirtualSwitch":
		o.parent = as[types.ManagedObjectReference](change).Value
	case "runtime.connectionState":
		o.connection = as[types.HostSystemConnectionState](change)
	case "summary.hostMember":
		o.members = as[types.ArrayOfManagedObjectReference](change).ManagedObjectReference
	case "config.defaultPortConfig":
		o.vlan, o.configured = as[types.VMwareDVSPortSetting](change).Vlan, change.Val != nil
	}
}

func nicsOf(devices []types.BaseVirtualDevice) (nics []nic) {
	for _, device := range devices {
		card, ok := device.(types.BaseVirtualEthernetCard)
		if !ok {
			continue
		}
		n := nic{key: card.GetVirtualEthernetCard().Key}
		switch backing := card.GetVirtualEthernetCard().Backing.(type) {
		case *types.VirtualEthernetCardDistributedVirtualPortBackingInfo:
			n.network = backing.Port.PortgroupKey
		case *types.VirtualEthernetCardNetworkBackingInfo:
			if backing.Network != nil {
				n.network = backing.Network.Value
			}
		}
		nics = append(nics, n)
	}
	return nics
}

// addressesOf returns, by device key, the addresses that reach beyond the link.
func addressesOf(reported []types.GuestNicInfo) map[int32][]netip.Addr {
	addresses := map[int32][]netip.Addr{}
	for _, info := range reported {
		var list []netip.Addr
		for _, text := range info.IpAddress {
			if address, err := netip.ParseAddr(text); err == nil && address.IsGlobalUnicast() {
				list = append(list, address.Unmap().WithZone(""))
			}
		}
		slices.SortFunc(list, netip.Addr.Compare)
		addresses[info.DeviceConfigId] = slices.Compact(list)
	}
	return addresses
}
