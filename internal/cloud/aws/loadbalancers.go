package aws

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	elbtypes "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"

	"github.com/selvage-project/selvage/internal/cloud"
	"github.com/selvage-project/selvage/internal/policy"
)

// arnsPerTagCall is the most that DescribeTags takes.
const arnsPerTagCall = 20

// loadBalancers lists application, network and gateway load balancers.
func (r *region) loadBalancers(ctx context.Context) (cloud.Listing, error) {
	balancers, err := all(ctx, elb.NewDescribeLoadBalancersPaginator(r.elb, &elb.DescribeLoadBalancersInput{}),
		func(page *elb.DescribeLoadBalancersOutput) []elbtypes.LoadBalancer { return page.LoadBalancers })
	if err != nil || len(balancers) == 0 {
		return cloud.Listing{}, err
	}
	enis, err := r.serviceInterfaces(ctx, "ELB *")
	if err != nil {
		return cloud.Listing{}, err
	}
	nics := map[string][]policy.NIC{}
	for _, eni := range enis {
		name := strings.TrimPrefix(aws.ToString(eni.Description), "ELB ")
		nics[name] = append(nics[name], nicOf(eni))
	}

	byARN := map[string]*policy.Entity{}
	for _, lb := range balancers {
		arn := aws.ToString(lb.LoadBalancerArn)
		_, name, _ := strings.Cut(arn, ":loadbalancer/") // Such as app/shop/50dc6c49.
		byARN[arn] = &policy.Entity{
			Kind: policy.LoadBalancer, ID: arn, Name: aws.ToString(lb.LoadBalancerName), Tags: map[string]string{},
			Region: r.name, Network: aws.ToString(lb.VpcId), NICs: nics[name],
		}
		if lb.State != nil {
			byARN[arn].State = string(lb.State.Code)
		}
		if len(nics[name]) == 0 {
			byARN[arn].Unaddressed = "it has no network interface yet."
		}
	}
	for arns := range slices.Chunk(slices.Sorted(maps.Keys(byARN)), arnsPerTagCall) {
		out, err := r.elb.DescribeTags(ctx, &elb.DescribeTagsInput{ResourceArns: arns})
		if err != nil {
			return cloud.Listing{}, explain(err)
		}
		for _, description := range out.TagDescriptions {
			if lb := byARN[aws.ToString(description.ResourceArn)]; lb != nil {
				for _, tag := range description.Tags {
					lb.Tags[aws.ToString(tag.Key)] = aws.ToString(tag.Value)
				}
			}
		}
	}
	return cloud.Listing{Entities: slices.Collect(maps.Values(byARN))}, nil
}
