package awsestate

import (
	"context"
	"net/netip"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
)

// A GroupSpec describes a security group.
type GroupSpec struct {
	Name            string
	Tags            map[string]string
	Ingress, Egress []Rule
	// NoDefaultEgress removes the rules by which a new group lets everything out.
	NoDefaultEgress bool
}

// CreateGroup makes a security group with its rules, and returns its ID.
func (e *Estate) CreateGroup(ctx context.Context, n Network, spec GroupSpec) (string, error) {
	out, err := e.EC2.CreateSecurityGroup(ctx, &ec2.CreateSecurityGroupInput{
		VpcId:             &n.VPC,
		GroupName:         &spec.Name,
		Description:       &spec.Name,
		TagSpecifications: tagsAtCreation(types.ResourceTypeSecurityGroup, "", spec.Tags),
	})
	if err != nil {
		return "", wrap(err, "create group", spec.Name)
	}
	id := aws.ToString(out.GroupId)
	if spec.NoDefaultEgress {
		if err := e.Revoke(ctx, id, Egress, n.defaultEgress()...); err != nil {
			return "", err
		}
	}
	if err := e.Authorize(ctx, id, Ingress, spec.Ingress...); err != nil {
		return "", err
	}
	if err := e.Authorize(ctx, id, Egress, spec.Egress...); err != nil {
		return "", err
	}
	return id, nil
}

func (n Network) defaultEgress() []Rule {
	rules := []Rule{{CIDR: netip.MustParsePrefix("0.0.0.0/0")}}
	if n.IPv6.IsValid() {
		rules = append(rules, Rule{CIDR: netip.MustParsePrefix("::/0")})
	}
	return rules
}

// DeleteGroup deletes a security group. Unlike AWS, moto allows that while the
// group is in use.
func (e *Estate) DeleteGroup(ctx context.Context, group string) error {
	_, err := e.EC2.DeleteSecurityGroup(ctx, &ec2.DeleteSecurityGroupInput{GroupId: &group})
	return wrap(err, "delete group", group)
}
