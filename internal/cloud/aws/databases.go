package aws

import (
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/rds"
	rdstypes "github.com/aws/aws-sdk-go-v2/service/rds/types"

	"github.com/selvage-project/selvage/internal/cloud"
	"github.com/selvage-project/selvage/internal/policy"
)

// databases lists RDS instances. Their interfaces do not say whose they are, so
// one that several databases could own is shared between them.
func (r *region) databases(ctx context.Context) (cloud.Listing, error) {
	instances, err := all(ctx, rds.NewDescribeDBInstancesPaginator(r.rds, &rds.DescribeDBInstancesInput{}),
		func(page *rds.DescribeDBInstancesOutput) []rdstypes.DBInstance { return page.DBInstances })
	if err != nil || len(instances) == 0 {
		return cloud.Listing{}, err
	}
	enis, err := r.serviceInterfaces(ctx, "RDSNetworkInterface")
	if err != nil {
		return cloud.Listing{}, err
	}

	var out cloud.Listing
	for _, db := range instances {
		out.Entities = append(out.Entities, r.databaseOf(db))
	}
	for _, eni := range enis {
		var owners []*policy.Entity
		shared := policy.SharedNIC{NIC: nicOf(eni)}
		for i := range instances {
			if couldOwn(&instances[i], eni) {
				owners, shared.Owners = append(owners, out.Entities[i]), policy.UnionNames(shared.Owners, []string{out.Entities[i].ID})
			}
		}
		for _, db := range owners {
			if len(owners) == 1 {
				db.NICs = append(db.NICs, shared.NIC)
			} else {
				db.Shared = append(db.Shared, shared)
			}
		}
	}
	for _, db := range out.Entities {
		if len(db.NICs)+len(db.Shared) == 0 {
			db.Unaddressed = "it has no network interface yet."
		}
	}
	return out, nil
}

func (r *region) databaseOf(db rdstypes.DBInstance) *policy.Entity {
	e := &policy.Entity{
		Kind: policy.Database, ID: aws.ToString(db.DBInstanceArn), Name: aws.ToString(db.DBInstanceIdentifier),
		Region: r.name, State: aws.ToString(db.DBInstanceStatus), Tags: map[string]string{},
	}
	if db.DBSubnetGroup != nil {
		e.Network = aws.ToString(db.DBSubnetGroup.VpcId)
	}
	for _, tag := range db.TagList {
		e.Tags[aws.ToString(tag.Key)] = aws.ToString(tag.Value)
	}
	return e
}

// couldOwn reports whether an interface has a database's subnet, zone and groups.
func couldOwn(db *rdstypes.DBInstance, eni types.NetworkInterface) bool {
	zone := aws.ToString(eni.AvailabilityZone)
	if db.DBSubnetGroup == nil || zone != aws.ToString(db.AvailabilityZone) && zone != aws.ToString(db.SecondaryAvailabilityZone) {
		return false
	}
	var groups []string
	for _, g := range db.VpcSecurityGroups {
		groups = append(groups, aws.ToString(g.VpcSecurityGroupId))
	}
	return slices.Equal(setOf(groups...), groupsOf(eni)) && slices.ContainsFunc(db.DBSubnetGroup.Subnets, func(s rdstypes.Subnet) bool {
		return aws.ToString(s.SubnetIdentifier) == aws.ToString(eni.SubnetId)
	})
}
