package gcp

import (
	"context"
	"path"
	"strconv"
	"strings"

	"google.golang.org/api/compute/v1"

	"github.com/selvage-project/selvage/internal/cloud"
	"github.com/selvage-project/selvage/internal/policy"
)

// loadBalancers lists forwarding rules: the regional ones of the account's
// regions, and all global ones.
func (c *client) loadBalancers(ctx context.Context) (cloud.Listing, error) {
	rules, err := all(ctx, c, "compute.forwardingRules.aggregatedList", c.compute.ForwardingRules.AggregatedList(c.project),
		func(p *compute.ForwardingRuleAggregatedList) page[*compute.ForwardingRule] {
			items := unscoped(p.Items, func(s compute.ForwardingRulesScopedList) []*compute.ForwardingRule { return s.ForwardingRules })
			return page[*compute.ForwardingRule]{items, p.NextPageToken, p.Unreachables}
		})
	if err != nil {
		return cloud.Listing{}, err
	}
	var out cloud.Listing
	for _, rule := range rules {
		lb := &policy.Entity{
			Kind: policy.LoadBalancer, ID: strconv.FormatUint(rule.Id, 10), Name: rule.Name, Tags: rule.Labels,
			Region: "global", Network: idOf(rule.Network),
		}
		if rule.Region != "" {
			if lb.Region = path.Base(rule.Region); !c.covers(lb.Region) {
				continue
			}
		}
		var private []string
		if !strings.HasPrefix(rule.LoadBalancingScheme, "EXTERNAL") {
			private = []string{rule.IPAddress}
		}
		locate(lb, private)
		out.Entities = append(out.Entities, lb)
	}
	return out, nil
}

// locate gives a service its private addresses. Google shows no NIC for them,
// so they go on one that bears the service's own ID.
func locate(service *policy.Entity, private []string) {
	nic := policy.NIC{ID: service.ID, Network: service.Network}
	for _, prefix := range prefixesOf(private) {
		nic.Addresses = append(nic.Addresses, prefix.Addr())
	}
	if len(nic.Addresses) == 0 {
		service.Unaddressed = "it has no private address. Name it with an ipBlock."
		return
	}
	service.NICs = []policy.NIC{nic}
}
