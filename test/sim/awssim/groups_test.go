package awssim_test

import (
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/selvage-project/selvage/test/sim/awsestate"
	"github.com/selvage-project/selvage/test/sim/awssim"
)

func TestDefaultRules(t *testing.T) {
	bubble(t, func(t *testing.T, f *fixture) {
		out := rule{CIDR: anywhere}.Permission()
		equal(t, []types.IpPermission{out}, f.group(f.otherNetwork().DefaultGroup).IpPermissionsEgress)

		fresh := f.group(f.newGroup("fresh"))
		out.Ipv6Ranges = []types.Ipv6Range{{CidrIpv6: new("::/0")}}
		equal(t, []types.IpPermission{out}, fresh.IpPermissionsEgress)
		equal(t, nil, fresh.IpPermissions)

		self := rule{Group: f.network.DefaultGroup}.Permission()
		self.UserIdGroupPairs[0].UserId = new(account)
		equal(t, []types.IpPermission{self}, f.group(f.network.DefaultGroup).IpPermissions)
	})
}

func TestCreateGroupRefusals(t *testing.T) {
	type input = ec2.CreateSecurityGroupInput
	cases := map[string]struct {
		edit func(*input)
		want string
	}{
		"DuplicateInOtherCase": {func(in *input) { in.GroupName = new("TAKEN") }, "InvalidGroup.Duplicate"},
		"ReservedName":         {func(in *input) { in.GroupName = new("default") }, "InvalidParameterValue"},
		"NameLikeAnID":         {func(in *input) { in.GroupName = new("sg-web") }, "InvalidParameterValue"},
		"LongName":             {func(in *input) { in.GroupName = new(strings.Repeat("n", 256)) }, "InvalidParameterValue"},
		"NameCharacters":       {func(in *input) { in.GroupName = new("wéb") }, "InvalidParameterValue"},
		"EmptyName":            {func(in *input) { in.GroupName = new("") }, "MissingParameter"},
		"DescriptionCharacter": {func(in *input) { in.Description = new("team's") }, "InvalidParameterValue"},
		"EmptyDescription":     {func(in *input) { in.Description = new("") }, "MissingParameter"},
		"UnknownVPC":           {func(in *input) { in.VpcId = new("vpc-0") }, "InvalidVpcID.NotFound"},
		"NoDefaultVPC":         {func(in *input) { in.VpcId = nil }, "VPCIdNotSpecified"},
		"DryRun":               {func(in *input) { in.DryRun = new(true) }, "DryRunOperation"},
		"TagsOfOtherType": {func(in *input) {
			in.TagSpecifications = []types.TagSpecification{{ResourceType: "instance", Tags: []types.Tag{{Key: new("k")}}}}
		}, "InvalidParameterValue"},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			bubble(t, func(t *testing.T, f *fixture) {
				f.newGroup("taken")
				in := &input{VpcId: &f.network.VPC, GroupName: new("web"), Description: new("web")}
				tc.edit(in)
				f.refused(tc.want, func() error { return errOf(f.EC2.CreateSecurityGroup(t.Context(), in)) })
			})
		})
	}
}

func TestGroupQuotaSpansVPCsButNamesDoNot(t *testing.T) {
	bubble(t, func(t *testing.T, f *fixture) {
		f.sim.SetQuotas(awssim.Quotas{GroupsPerRegion: 4})
		other, web := f.otherNetwork(), f.newGroup("web")
		create := func(name string) error {
			return errOf(f.CreateGroup(t.Context(), other, awsestate.GroupSpec{Name: name}))
		}
		f.want(ok, create("web"))
		f.want("SecurityGroupLimitExceeded", create("db"))
		f.want(ok, f.DeleteGroup(t.Context(), web))
		f.want(ok, create("db"))
	})
}

func TestDeleteGroup(t *testing.T) {
	bubble(t, func(t *testing.T, f *fixture) {
		ctx := t.Context()
		held, source, destination, self := f.newGroup("held"), f.newGroup("source"), f.newGroup("destination"), f.newGroup("self")
		vm, referrer := f.newVM(held), f.newGroup("referrer", rule{Group: source})
		f.want(ok, f.Authorize(ctx, referrer, awsestate.Egress, rule{Group: destination}))
		f.want(ok, f.allow(self, rule{Group: self}))

		for _, g := range []string{held, source, destination} {
			f.want("DependencyViolation", f.DeleteGroup(ctx, g))
		}
		f.want("CannotDelete", f.DeleteGroup(ctx, f.network.DefaultGroup))
		f.want("InvalidGroupId.Malformed", f.DeleteGroup(ctx, "held"))

		f.want(ok, f.Terminate(ctx, vm.ID))
		for _, g := range []string{self, held, referrer, source, destination} {
			f.want(ok, f.DeleteGroup(ctx, g))
		}
		f.want("InvalidGroup.NotFound", f.DeleteGroup(ctx, held))
	})
}
