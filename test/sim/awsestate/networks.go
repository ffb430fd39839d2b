package awsestate

import (
	"context"
	"errors"
	"fmt"
	"net/netip"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
)

// A NetworkSpec describes a VPC with one subnet that fills it.
type NetworkSpec struct {
	Name string       // The Name tag, if any.
	CIDR netip.Prefix // 10.0.0.0/16 if zero.
	IPv6 bool         // Whether the VPC, and every NIC made in it, has IPv6 too.
}

// A Network is a VPC and its subnet.
type Network struct {
	VPC, Subnet, DefaultGroup string
	CIDR                      netip.Prefix
	IPv6                      netip.Prefix // The subnet's block, or zero.
}

// CreateNetwork makes a VPC and its subnet.
func (e *Estate) CreateNetwork(ctx context.Context, spec NetworkSpec) (Network, error) {
	n := Network{CIDR: spec.CIDR}
	if !n.CIDR.IsValid() {
		n.CIDR = netip.MustParsePrefix("10.0.0.0/16")
	}
	vpc, err := e.EC2.CreateVpc(ctx, &ec2.CreateVpcInput{
		CidrBlock:                   new(n.CIDR.String()),
		AmazonProvidedIpv6CidrBlock: &spec.IPv6,
		TagSpecifications:           tagsAtCreation(types.ResourceTypeVpc, spec.Name, nil),
	})
	if err != nil {
		return Network{}, wrap(err, "create a VPC for", n.CIDR.String())
	}
	n.VPC = aws.ToString(vpc.Vpc.VpcId)

	// Left to choose, moto picks a zone at random.
	in := &ec2.CreateSubnetInput{VpcId: &n.VPC, CidrBlock: new(n.CIDR.String()), AvailabilityZone: new(e.EC2.Options().Region + "a")}
	if spec.IPv6 {
		if n.IPv6, err = firstIPv6Subnet(vpc.Vpc); err != nil {
			return Network{}, wrap(err, "find the IPv6 block of", n.VPC)
		}
		in.Ipv6CidrBlock = new(n.IPv6.String())
	}
	subnet, err := e.EC2.CreateSubnet(ctx, in)
	if err != nil {
		return Network{}, wrap(err, "create a subnet in", n.VPC)
	}
	n.Subnet = aws.ToString(subnet.Subnet.SubnetId)

	if n.DefaultGroup, err = e.defaultGroup(ctx, n.VPC); err != nil {
		return Network{}, wrap(err, "find the default group of", n.VPC)
	}
	return n, nil
}

func firstIPv6Subnet(vpc *types.Vpc) (netip.Prefix, error) {
	if len(vpc.Ipv6CidrBlockAssociationSet) == 0 {
		return netip.Prefix{}, errors.New("it has none")
	}
	block, err := netip.ParsePrefix(aws.ToString(vpc.Ipv6CidrBlockAssociationSet[0].Ipv6CidrBlock))
	return netip.PrefixFrom(block.Masked().Addr(), 64), err
}

func (e *Estate) defaultGroup(ctx context.Context, vpc string) (string, error) {
	out, err := e.EC2.DescribeSecurityGroups(ctx, &ec2.DescribeSecurityGroupsInput{Filters: []types.Filter{
		{Name: new("vpc-id"), Values: []string{vpc}},
		{Name: new("group-name"), Values: []string{"default"}},
	}})
	if err != nil {
		return "", err
	}
	if len(out.SecurityGroups) != 1 {
		return "", fmt.Errorf("%d groups have that name", len(out.SecurityGroups))
	}
	return aws.ToString(out.SecurityGroups[0].GroupId), nil
}
