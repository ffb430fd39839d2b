package gcp

import (
	"context"
	"fmt"
	"net/netip"
	"path"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/api/compute/v1"

	"github.com/selvage-project/selvage/internal/cloud"
	"github.com/selvage-project/selvage/internal/policy"
)

// instances lists networks and instances together, as a grant that names a
// network would lose its instances if only they could be read. A network with
// an instance has a subnetwork, so those are all that need listing.
func (c *client) instances(ctx context.Context) (cloud.Listing, error) {
	instances, err := c.listInstances(ctx)
	if err != nil {
		return cloud.Listing{}, err
	}
	subnets, err := all(ctx, c, "compute.subnetworks.aggregatedList", c.compute.Subnetworks.AggregatedList(c.project),
		func(p *compute.SubnetworkAggregatedList) page[*compute.Subnetwork] {
			items := unscoped(p.Items, func(s compute.SubnetworksScopedList) []*compute.Subnetwork { return s.Subnetworks })
			return page[*compute.Subnetwork]{items, p.NextPageToken, p.Unreachables}
		})
	if err != nil {
		return cloud.Listing{}, err
	}

	var out cloud.Listing
	ranges := map[string][]string{}
	for _, s := range subnets {
		id := idOf(s.Network)
		ranges[id] = append(ranges[id], s.IpCidrRange, s.InternalIpv6Prefix, s.ExternalIpv6Prefix)
		for _, secondary := range s.SecondaryIpRanges {
			ranges[id] = append(ranges[id], secondary.IpCidrRange)
		}
	}
	for _, instance := range instances {
		if vm := c.vmOf(instance); c.covers(vm.Region) {
			out.Entities = append(out.Entities, vm)
			if ranges[vm.Network] == nil {
				ranges[vm.Network] = []string{} // A host project's network has a name too.
			}
		}
	}
	for id, texts := range ranges {
		out.Networks = append(out.Networks, policy.Network{ID: id, Name: path.Base(id), Prefixes: prefixesOf(texts)})
	}
	return out, nil
}

func (c *client) listInstances(ctx context.Context) ([]*compute.Instance, error) {
	return all(ctx, c, "compute.instances.aggregatedList", c.compute.Instances.AggregatedList(c.project),
		func(p *compute.InstanceAggregatedList) page[*compute.Instance] {
			items := unscoped(p.Items, func(s compute.InstancesScopedList) []*compute.Instance { return s.Instances })
			return page[*compute.Instance]{items, p.NextPageToken, p.Unreachables}
		})
}

// vmOf never marks a VM as gone: TERMINATED means stopped, and a deleted
// instance is not listed.
func (c *client) vmOf(instance *compute.Instance) *policy.Entity {
	zone := path.Base(instance.Zone)
	vm := &policy.Entity{
		Kind: policy.VM, ID: strconv.FormatUint(instance.Id, 10), Name: instance.Name, State: instance.Status, Tags: instance.Labels,
		Region: zone[:max(0, strings.LastIndex(zone, "-"))],
	}
	for _, nic := range instance.NetworkInterfaces {
		vm.NICs = append(vm.NICs, policy.NIC{ID: vm.ID + "/" + nic.Name, Network: idOf(nic.Network), Addresses: addressesOf(nic)})
	}
	if len(vm.NICs) > 0 {
		vm.Network = vm.NICs[0].Network
	}
	vm.Skip = c.skipReason(vm)
	return vm
}

// skipReason says why Selvage cannot, or must not, change an instance's firewall.
func (c *client) skipReason(vm *policy.Entity) string {
	for _, nic := range vm.NICs {
		if !c.owns(nic.Network) {
			return fmt.Sprintf("it is in %s, a Shared VPC network of another project, and Selvage does not support Shared VPC.", nic.Network)
		}
	}
	if _, ok := vm.Tags["goog-gke-node"]; ok {
		return "it is a node of a GKE cluster, which manages its network tags."
	}
	return ""
}

func (c *client) owns(network string) bool {
	return strings.HasPrefix(network, "projects/"+c.project+"/")
}

// addressesOf returns a NIC's primary address, and then its other single ones.
func addressesOf(nic *compute.NetworkInterface) (out []netip.Addr) {
	others := []string{nic.Ipv6Address}
	for _, alias := range nic.AliasIpRanges {
		others = append(others, alias.IpCidrRange)
	}
	for _, prefix := range slices.Concat(prefixesOf([]string{nic.NetworkIP}), prefixesOf(others)) {
		if prefix.IsSingleIP() {
			out = append(out, prefix.Addr())
		}
	}
	return out
}

// prefixesOf reads CIDRs and bare addresses into a sorted set. It passes over
// anything else, which Google sends only as the empty string.
func prefixesOf(texts []string) (out []netip.Prefix) {
	for _, text := range texts {
		if prefix, err := netip.ParsePrefix(text); err == nil {
			out = append(out, prefix.Masked())
		} else if address, err := netip.ParseAddr(text); err == nil {
			out = append(out, netip.PrefixFrom(address, address.BitLen()))
		}
	}
	slices.SortFunc(out, netip.Prefix.Compare)
	return slices.Compact(out)
}
