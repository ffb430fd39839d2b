package azure

import (
	"context"
	"slices"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/network/armnetwork/v8"

	"github.com/selvage-project/selvage/internal/cloud"
	"github.com/selvage-project/selvage/internal/policy"
)

// loadBalancers lists load balancers. They own no NIC, so each private frontend
// stands for one.
func (s *subscription) loadBalancers(ctx context.Context) (out cloud.Listing, err error) {
	balancers, err := all(ctx, readBalancers, s.network.NewLoadBalancersClient().NewListAllPager(nil),
		func(page armnetwork.LoadBalancersClientListAllResponse) []*armnetwork.LoadBalancer { return page.Value })
	for _, b := range balancers {
		if !s.covers(b.Location) {
			continue
		}
		e := &policy.Entity{
			Kind: policy.LoadBalancer, ID: idOf(b.ID), Name: value(b.Name), Region: regionOf(b.Location), Tags: tagsOf(b.Tags),
			State: strings.ToLower(string(value(value(b.Properties).ProvisioningState))),
		}
		for _, frontend := range value(b.Properties).FrontendIPConfigurations {
			f := value(frontend.Properties)
			if addresses := addressesIn(value(f.PrivateIPAddress)); len(addresses) > 0 {
				e.NICs = append(e.NICs, policy.NIC{ID: idOf(frontend.ID), Network: networkOfSubnet(value(f.Subnet).ID), Addresses: addresses})
			}
		}
		locate(e, "it has no private frontend. Name its public address in an ipBlock.")
		out.Entities = append(out.Entities, e)
	}
	return out, err
}

// locate puts a service in the network of its first NIC, or says why it has none.
func locate(e *policy.Entity, unaddressed string) {
	slices.SortFunc(e.NICs, func(a, b policy.NIC) int { return strings.Compare(a.ID, b.ID) })
	if len(e.NICs) == 0 {
		e.Unaddressed = unaddressed
	} else if e.Network == "" {
		e.Network = e.NICs[0].Network
	}
}
