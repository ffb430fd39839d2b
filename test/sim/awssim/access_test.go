package awssim_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/rds"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	ststypes "github.com/aws/aws-sdk-go-v2/service/sts/types"
	"github.com/aws/smithy-go"

	"github.com/selvage-project/selvage/test/sim/awsestate"
	"github.com/selvage-project/selvage/test/sim/awssim"
)

const otherAccount = "222222222222"

func (f *fixture) sts(key aws.Credentials) *sts.Client {
	return sts.NewFromConfig(f.config(key, region))
}

// wantAccess checks how EC2 and STS answer a key.
func (f *fixture) wantAccess(key aws.Credentials, ec2Code, stsCode string) {
	f.t.Helper()
	f.want(ec2Code, errOf(f.as(key, region).EC2.DescribeVpcs(f.t.Context(), nil)))
	f.want(stsCode, errOf(f.sts(key).GetCallerIdentity(f.t.Context(), nil)))
}

func sessionKey(c *ststypes.Credentials) aws.Credentials {
	return aws.Credentials{AccessKeyID: *c.AccessKeyId, SecretAccessKey: *c.SecretAccessKey, SessionToken: *c.SessionToken}
}

func TestStaticKeys(t *testing.T) {
	bubble(t, func(_ *testing.T, f *fixture) {
		f.wantAccess(aws.Credentials{AccessKeyID: "unknown", SecretAccessKey: "s"}, "AuthFailure", "InvalidClientTokenId")
		f.wantAccess(aws.Credentials{AccessKeyID: f.key.AccessKeyID, SecretAccessKey: "wrong"}, "AuthFailure", "SignatureDoesNotMatch")

		f.sim.ExpireKey(f.key.AccessKeyID, time.Now().Add(time.Minute))
		f.wantAccess(f.key, ok, ok)
		time.Sleep(time.Minute)
		f.wantAccess(f.key, "RequestExpired", "ExpiredToken")

		renewed := f.user.NewKey()
		f.wantAccess(renewed, ok, ok)
		f.sim.RevokeKey(renewed.AccessKeyID)
		f.wantAccess(renewed, "AuthFailure", "InvalidClientTokenId")
	})
}

func TestAccountsAndRegionsAreSeparate(t *testing.T) {
	bubble(t, func(t *testing.T, f *fixture) {
		equal(t, f.network.VPC, *must(f.EC2.DescribeVpcs(t.Context(), nil)).Vpcs[0].VpcId)
		for _, elsewhere := range []*awsestate.Estate{f.as(f.key, "eu-west-1"), f.as(f.sim.AddTester(otherAccount), region)} {
			equal(t, nil, must(elsewhere.EC2.DescribeVpcs(t.Context(), nil)).Vpcs)
			f.want("InvalidVpcID.NotFound", elsewhere.Tag(t.Context(), f.network.VPC, tags{"k": "v"}))
		}
	})
}

func TestAssumeRole(t *testing.T) {
	type input = sts.AssumeRoleInput
	bubble(t, func(t *testing.T, f *fixture) {
		role := f.sim.AddRole(otherAccount, "enforcer", awssim.Trust{ExternalID: "agreed"})
		assume := func(edit func(*input)) (*sts.AssumeRoleOutput, error) {
			in := &input{RoleArn: new(role.ARN()), RoleSessionName: new("selvage"), ExternalId: new("agreed")}
			edit(in)
			return f.sts(f.key).AssumeRole(t.Context(), in)
		}
		f.want("AccessDenied", errOf(assume(func(in *input) { in.ExternalId = nil })))
		f.want("AccessDenied", errOf(assume(func(in *input) { in.ExternalId = new("guessed") })))
		f.want("AccessDenied", errOf(assume(func(in *input) { *in.RoleArn += "2" })))
		f.want("ValidationError", errOf(assume(func(in *input) { in.ExternalId = new("") })))
		f.want("ValidationError", errOf(assume(func(in *input) { in.RoleSessionName = new("a/b") })))
		f.want("ValidationError", errOf(assume(func(in *input) { in.DurationSeconds = aws.Int32(899) })))
		f.want("ValidationError", errOf(assume(func(in *input) { in.DurationSeconds = aws.Int32(3601) })))

		issued := must(assume(func(in *input) { in.DurationSeconds = aws.Int32(900) })).Credentials
		key := sessionKey(issued)
		equal(t, "arn:aws:sts::222222222222:assumed-role/enforcer/selvage", *must(f.sts(key).GetCallerIdentity(t.Context(), nil)).Arn)
		f.wantAccess(aws.Credentials{AccessKeyID: key.AccessKeyID, SecretAccessKey: key.SecretAccessKey}, "AuthFailure", "InvalidClientTokenId")
		role.Deny("ec2:*")
		f.wantAccess(key, "UnauthorizedOperation", ok)

		equal(t, 15*time.Minute, time.Until(*issued.Expiration))
		time.Sleep(15 * time.Minute)
		f.wantAccess(key, "RequestExpired", "ExpiredToken")
	})
}

func TestAssumeRoleWithWebIdentity(t *testing.T) {
	bubble(t, func(t *testing.T, f *fixture) {
		assume := func(role *awssim.Principal, token string) (*sts.AssumeRoleWithWebIdentityOutput, error) {
			return f.sts(f.key).AssumeRoleWithWebIdentity(t.Context(), &sts.AssumeRoleWithWebIdentityInput{
				RoleArn: new(role.ARN()), RoleSessionName: new("pod"), WebIdentityToken: &token,
			})
		}
		role := f.sim.AddRole(otherAccount, "pod", awssim.Trust{WebIdentityToken: "projected"})
		f.want("InvalidIdentityToken", errOf(assume(role, "forged")))
		f.want("AccessDenied", errOf(assume(f.sim.AddRole(otherAccount, "plain", awssim.Trust{}), "projected")))
		key := sessionKey(must(assume(role, "projected")).Credentials)
		equal(t, otherAccount, *must(f.sts(key).GetCallerIdentity(t.Context(), nil)).Account)
	})
}

func TestDeniedActions(t *testing.T) {
	bubble(t, func(t *testing.T, f *fixture) {
		create := func() error {
			return errOf(f.CreateGroup(t.Context(), f.network, awsestate.GroupSpec{Name: "g", Tags: tags{"k": "v"}}))
		}
		message := func() string {
			api, _ := errors.AsType[smithy.APIError](create())
			return api.ErrorMessage()
		}
		f.user.Deny("ec2:CreateTags", "rds:*", "sts:*")
		f.refused("UnauthorizedOperation", create)
		if first, second := message(), message(); first == second || !strings.Contains(first, "perform: ec2:CreateTags ") {
			t.Errorf("want two messages that name the action and differ, got %q and %q", first, second)
		}
		f.want("AccessDenied", errOf(rds.NewFromConfig(f.config(f.key, region)).DescribeDBInstances(t.Context(), nil)))
		f.wantAccess(f.key, ok, ok)

		f.user.Deny()
		f.want(ok, create())
	})
}
