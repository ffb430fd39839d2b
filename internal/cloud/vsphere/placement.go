package vsphere

import (
	"cmp"
	"slices"
	"time"

	"github.com/vmware/govmomi/vim25/types"

	"github.com/selvage-project/selvage/internal/cloud"
)

// placement lists the mirror for the fabric, and forgets the moves that are over.
func (m *mirror) placement(now time.Time) *cloud.Placement {
	p := &cloud.Placement{Hosts: map[string]cloud.Host{}, PortGroups: map[string]cloud.PortGroup{}, Guests: map[string]cloud.Guest{}}
	switches, hostIDs := map[string][]string{}, map[string]string{}
	for id, o := range m.objects {
		for _, host := range o.members {
			switches[host.Value] = append(switches[host.Value], o.name)
		}
		if o.kind == kindHost {
			hostIDs[o.name] = id
		}
	}
	for id, o := range m.objects {
		switch o.kind {
		case kindHost:
			slices.Sort(switches[id])
			p.Hosts[id] = cloud.Host{Name: o.name, Cluster: o.parent, Switches: switches[id], Unreachable: o.connection != types.HostSystemConnectionStateConnected}
		case kindNetwork:
			p.PortGroups[id] = cloud.PortGroup{Name: o.name}
		case kindPortGroup:
			p.PortGroups[id] = m.portGroup(o)
		case kindVM:
			g := cloud.Guest{Name: o.name, Host: o.host, Running: o.power == types.VirtualMachinePowerStatePoweredOn}
			for _, n := range o.nics {
				g.PortGroups = append(g.PortGroups, n.network)
			}
			if move, ok := m.moves[id]; ok {
				if g.Destination = cmp.Or(move.hostID, hostIDs[move.hostName]); g.Destination == g.Host || now.Sub(move.announced) > moveExpiry {
					g.Destination = ""
					delete(m.moves, id)
				}
			}
			p.Guests[id] = g
		}
	}
	for id, g := range p.Guests {
		if host, exists := p.Hosts[g.Host]; exists && g.Running && m.obscure(m.objects[id]) {
			host.Unreachable = true
			p.Hosts[g.Host] = host
		}
	}
	return p
}

// obscure reports whether vCenter has withheld something that says which VLANs a
// VM is on.
func (m *mirror) obscure(vm *object) bool {
	return !vm.configured || slices.ContainsFunc(vm.nics, func(n nic) bool {
		group := m.objects[n.network]
		return group != nil && group.kind == kindPortGroup && (!group.configured || m.portGroup(group).Switch == "")
	})
}

func (m *mirror) portGroup(o *object) cloud.PortGroup {
	g := cloud.PortGroup{Name: o.name}
	if parent := m.objects[o.parent]; parent != nil {
		g.Switch = parent.name
	}
	switch vlan := o.vlan.(type) {
	case *types.VmwareDistributedVirtualSwitchVlanIdSpec:
		g.VLAN = int(vlan.VlanId)
	case *types.VmwareDistributedVirtualSwitchTrunkVlanSpec:
		g.Unsupported = "a trunk"
	case *types.VmwareDistributedVirtualSwitchPvlanSpec:
		g.Unsupported = "a private VLAN"
	}
	return g
}
