package awsestate

import (
	"context"
	"net/netip"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
)

// A Direction is the side of a group that a rule is on.
type Direction int

// The directions.
const (
	Ingress Direction = iota
	Egress
)

// A Rule allows one kind of traffic with one peer. Set one of CIDR, Group and
// PrefixList.
type Rule struct {
	Protocol string // As EC2 takes it: "tcp", "udp", "icmp", "icmpv6" or a number. Empty for all.
	// FromPort and ToPort are a range of ports, or an ICMP type and code.
	FromPort, ToPort int32

	CIDR        netip.Prefix
	Group       string
	PrefixList  string
	Description string
}

// TCP returns the rule for one TCP port and a CIDR block.
func TCP(port int32, cidr netip.Prefix) Rule {
	return Rule{Protocol: "tcp", FromPort: port, ToPort: port, CIDR: cidr}
}

// Permission returns the rule as the SDK takes it.
func (r Rule) Permission() types.IpPermission {
	p := types.IpPermission{IpProtocol: new("-1")}
	if r.Protocol != "" && r.Protocol != "-1" {
		p = types.IpPermission{IpProtocol: &r.Protocol, FromPort: &r.FromPort, ToPort: &r.ToPort}
	}
	var description *string
	if r.Description != "" {
		description = &r.Description
	}
	switch {
	case r.Group != "":
		p.UserIdGroupPairs = []types.UserIdGroupPair{{GroupId: &r.Group, Description: description}}
	case r.PrefixList != "":
		p.PrefixListIds = []types.PrefixListId{{PrefixListId: &r.PrefixList, Description: description}}
	case r.CIDR.Addr().Is6():
		p.Ipv6Ranges = []types.Ipv6Range{{CidrIpv6: new(r.CIDR.String()), Description: description}}
	default:
		p.IpRanges = []types.IpRange{{CidrIp: new(r.CIDR.String()), Description: description}}
	}
	return p
}

func permissions(rules []Rule) []types.IpPermission {
	out := make([]types.IpPermission, len(rules))
	for i, r := range rules {
		out[i] = r.Permission()
	}
	return out
}

// Authorize adds rules to a group in one call, or makes none if there are none.
func (e *Estate) Authorize(ctx context.Context, group string, d Direction, rules ...Rule) (err error) {
	switch {
	case len(rules) == 0:
	case d == Ingress:
		_, err = e.EC2.AuthorizeSecurityGroupIngress(ctx, &ec2.AuthorizeSecurityGroupIngressInput{GroupId: &group, IpPermissions: permissions(rules)})
	default:
		_, err = e.EC2.AuthorizeSecurityGroupEgress(ctx, &ec2.AuthorizeSecurityGroupEgressInput{GroupId: &group, IpPermissions: permissions(rules)})
	}
	return wrap(err, "add rules to", group)
}

// Revoke removes rules from a group in one call, or makes none if there are none.
func (e *Estate) Revoke(ctx context.Context, group string, d Direction, rules ...Rule) (err error) {
	switch {
	case len(rules) == 0:
	case d == Ingress:
		_, err = e.EC2.RevokeSecurityGroupIngress(ctx, &ec2.RevokeSecurityGroupIngressInput{GroupId: &group, IpPermissions: permissions(rules)})
	default:
		_, err = e.EC2.RevokeSecurityGroupEgress(ctx, &ec2.RevokeSecurityGroupEgressInput{GroupId: &group, IpPermissions: permissions(rules)})
	}
	return wrap(err, "remove rules from", group)
}
