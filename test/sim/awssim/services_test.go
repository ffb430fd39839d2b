package awssim_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	"github.com/aws/aws-sdk-go-v2/service/rds"

	"github.com/selvage-project/selvage/test/sim/awssim"
)

func TestLoadBalancers(t *testing.T) {
	bubble(t, func(t *testing.T, f *fixture) {
		ctx, client, g := t.Context(), elb.NewFromConfig(f.config(f.key, region)), f.newGroup("lb")
		subnets := []string{f.network.Subnet}
		arn := must(f.region.AddLoadBalancer(awssim.LoadBalancer{Name: "shop", Subnets: subnets, Groups: []string{g}, Tags: tags{"app": "shop"}}))
		must(f.region.AddLoadBalancer(awssim.LoadBalancer{Name: "raw", Network: true, Subnets: subnets}))

		lb := must(client.DescribeLoadBalancers(ctx, &elb.DescribeLoadBalancersInput{Names: []string{"shop"}})).LoadBalancers[0]
		equal(t, []string{arn, f.network.VPC, g, "application"}, []string{*lb.LoadBalancerArn, *lb.VpcId, lb.SecurityGroups[0], string(lb.Type)})
		tag := must(client.DescribeTags(ctx, &elb.DescribeTagsInput{ResourceArns: []string{arn}})).TagDescriptions[0].Tags[0]
		equal(t, "app=shop", *tag.Key+"="+*tag.Value)
		f.want("ValidationError", errOf(client.DescribeTags(ctx, &elb.DescribeTagsInput{ResourceArns: strings.Fields(strings.Repeat(arn+" ", 21))})))

		first := must(client.DescribeLoadBalancers(ctx, &elb.DescribeLoadBalancersInput{PageSize: aws.Int32(1)}))
		second := must(client.DescribeLoadBalancers(ctx, &elb.DescribeLoadBalancersInput{Marker: first.NextMarker}))
		equal(t, []string{"raw", "shop"}, []string{*first.LoadBalancers[0].LoadBalancerName, *second.LoadBalancers[0].LoadBalancerName})

		raw := must(f.EC2.DescribeNetworkInterfaces(ctx, &ec2.DescribeNetworkInterfacesInput{Filters: filter("description", "ELB net/raw/*")}))
		equal(t, nil, raw.NetworkInterfaces[0].Groups)
		_, path, _ := strings.Cut(arn, "loadbalancer/")
		nic := must(f.EC2.DescribeNetworkInterfaces(ctx, &ec2.DescribeNetworkInterfacesInput{Filters: filter("description", "ELB "+path)})).NetworkInterfaces[0]
		f.want("AuthFailure", f.SetGroups(ctx, *nic.NetworkInterfaceId, f.network.DefaultGroup))
		f.want("AuthFailure", errOf(f.EC2.DetachNetworkInterface(ctx, &ec2.DetachNetworkInterfaceInput{AttachmentId: nic.Attachment.AttachmentId})))
		f.want(ok, f.Tag(ctx, *nic.NetworkInterfaceId, tags{"k": "v"}))
		f.want("DependencyViolation", f.DeleteGroup(ctx, g))

		f.want(ok, f.region.RemoveLoadBalancer("shop"))
		f.want("LoadBalancerNotFound", errOf(client.DescribeTags(ctx, &elb.DescribeTagsInput{ResourceArns: []string{arn}})))
		f.want(ok, f.DeleteGroup(ctx, g))
	})
}

func TestDatabases(t *testing.T) {
	bubble(t, func(t *testing.T, f *fixture) {
		ctx, client := t.Context(), rds.NewFromConfig(f.config(f.key, region))
		for i := range 101 {
			must(f.region.AddDatabase(awssim.Database{Name: fmt.Sprint("db", i), Subnet: f.network.Subnet, Tags: tags{"app": "db"}}))
		}
		first := must(client.DescribeDBInstances(ctx, nil))
		second := must(client.DescribeDBInstances(ctx, &rds.DescribeDBInstancesInput{Marker: first.Marker}))
		equal(t, []int{100, 1}, []int{len(first.DBInstances), len(second.DBInstances)})
		f.want("InvalidParameterValue", errOf(client.DescribeDBInstances(ctx, &rds.DescribeDBInstancesInput{MaxRecords: aws.Int32(101)})))

		db := second.DBInstances[0]
		equal(t, []string{f.network.VPC, f.network.Subnet, f.network.DefaultGroup, "app"}, []string{
			*db.DBSubnetGroup.VpcId, *db.DBSubnetGroup.Subnets[0].SubnetIdentifier, *db.VpcSecurityGroups[0].VpcSecurityGroupId, *db.TagList[0].Key,
		})

		f.want(ok, f.region.RemoveDatabase("db0"))
		f.want("DBInstanceNotFound", errOf(client.DescribeDBInstances(ctx, &rds.DescribeDBInstancesInput{DBInstanceIdentifier: new("db0")})))
		nics := must(f.EC2.DescribeNetworkInterfaces(ctx, &ec2.DescribeNetworkInterfacesInput{Filters: filter("requester-managed", "true")})).NetworkInterfaces
		equal(t, 100, len(nics))
		equal(t, "RDSNetworkInterface", *nics[0].Description)
	})
}
