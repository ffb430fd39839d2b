package vsphere

import (
	"context"
	"fmt"

	"github.com/selvage-project/selvage/internal/cloud"
	"github.com/selvage-project/selvage/internal/policy"
)

// instances lists the VMs and their networks.
func instances(ctx context.Context, w *watch, cache *tagCache) (cloud.Listing, error) {
	var listing cloud.Listing
	var lastTagging int32
	var vms []string
	err := w.read(ctx, func(m *mirror) {
		lastTagging = m.lastTagging
		for id, o := range m.objects {
			switch o.kind {
			case kindVM:
				listing.Entities, vms = append(listing.Entities, entityOf(id, o)), append(vms, id)
			case kindPortGroup, kindNetwork:
				listing.Networks = append(listing.Networks, policy.Network{ID: id, Name: o.name})
			}
		}
	})
	if err != nil {
		return cloud.Listing{}, err
	}
	byVM, err := cache.get(ctx, vms, lastTagging)
	if err != nil {
		return cloud.Listing{}, explain(err)
	}
	for _, vm := range listing.Entities {
		vm.Tags = byVM[vm.ID]
	}
	return listing, nil
}

func entityOf(id string, vm *object) *policy.Entity {
	e := &policy.Entity{Kind: policy.VM, ID: id, Name: vm.name, State: string(vm.power)}
	if vm.template {
		e.State = "template"
	}
	for _, n := range vm.nics {
		e.NICs = append(e.NICs, policy.NIC{ID: fmt.Sprintf("%s-nic-%d", id, n.key), Network: n.network, Addresses: vm.addresses[n.key]})
	}
	if len(e.NICs) > 0 {
		e.Network = e.NICs[0].Network
	}
	return e
}
