package awsreach

import (
	"context"
	"fmt"
	"net/netip"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
)

const pageSize = 1000

// Read lists the client's region. That takes several calls, so the result is
// consistent only if nothing writes meanwhile.
func Read(ctx context.Context, c *ec2.Client) (r Region, err error) {
	if r.Interfaces, err = readInterfaces(ctx, c); err != nil {
		return Region{}, fmt.Errorf("cannot list network interfaces: %w", err)
	}
	if r.Groups, err = readGroups(ctx, c); err != nil {
		return Region{}, fmt.Errorf("cannot list security groups: %w", err)
	}
	r.PrefixLists = map[string][]netip.Prefix{}
	for _, id := range prefixListIDs(r.Groups) {
		if r.PrefixLists[id], err = readPrefixList(ctx, c, id); err != nil {
			return Region{}, fmt.Errorf("cannot read prefix list %s: %w", id, err)
		}
	}
	return r, nil
}

func readGroups(ctx context.Context, c *ec2.Client) ([]types.SecurityGroup, error) {
	var groups []types.SecurityGroup
	pages := ec2.NewDescribeSecurityGroupsPaginator(c, &ec2.DescribeSecurityGroupsInput{MaxResults: aws.Int32(pageSize)})
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, err
		}
		groups = append(groups, page.SecurityGroups...)
	}
	return groups, nil
}

// readInterfaces leaves out those of terminated instances, which AWS deletes
// but moto keeps.
func readInterfaces(ctx context.Context, c *ec2.Client) ([]types.NetworkInterface, error) {
	terminated, err := readTerminated(ctx, c)
	if err != nil {
		return nil, err
	}
	var nics []types.NetworkInterface
	pages := ec2.NewDescribeNetworkInterfacesPaginator(c, &ec2.DescribeNetworkInterfacesInput{MaxResults: aws.Int32(pageSize)})
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, err
		}
		nics = append(nics, page.NetworkInterfaces...)
	}
	return slices.DeleteFunc(nics, func(n types.NetworkInterface) bool {
		return n.Attachment != nil && terminated[aws.ToString(n.Attachment.InstanceId)]
	}), nil
}

func readTerminated(ctx context.Context, c *ec2.Client) (map[string]bool, error) {
	ids := map[string]bool{}
	pages := ec2.NewDescribeInstancesPaginator(c, &ec2.DescribeInstancesInput{
		Filters:    []types.Filter{{Name: aws.String("instance-state-name"), Values: []string{"terminated"}}},
		MaxResults: aws.Int32(pageSize),
	})
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, err
		}
		for _, r := range page.Reservations {
			for _, i := range r.Instances {
				ids[aws.ToString(i.InstanceId)] = true
			}
		}
	}
	return ids, nil
}

func prefixListIDs(groups []types.SecurityGroup) []string {
	var ids []string
	for _, g := range groups {
		for _, p := range slices.Concat(g.IpPermissions, g.IpPermissionsEgress) {
			for _, list := range p.PrefixListIds {
				ids = append(ids, aws.ToString(list.PrefixListId))
			}
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

func readPrefixList(ctx context.Context, c *ec2.Client, id string) ([]netip.Prefix, error) {
	var entries []netip.Prefix
	pages := ec2.NewGetManagedPrefixListEntriesPaginator(c, &ec2.GetManagedPrefixListEntriesInput{PrefixListId: &id})
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, err
		}
		for _, e := range page.Entries {
			prefix, err := netip.ParsePrefix(aws.ToString(e.Cidr))
			if err != nil {
				return nil, err
			}
			entries = append(entries, prefix)
		}
	}
	return entries, nil
}
