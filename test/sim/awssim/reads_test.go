package awssim_test

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/selvage-project/selvage/test/sim/awsestate"
	"github.com/selvage-project/selvage/test/sim/awsreach"
	"github.com/selvage-project/selvage/test/sim/awssim"
)

// instanceIDs lists all instances, in the order in which they come.
func (f *fixture) instanceIDs() ([]string, error) {
	var ids []string
	pages := ec2.NewDescribeInstancesPaginator(f.EC2, &ec2.DescribeInstancesInput{MaxResults: aws.Int32(1000)})
	for pages.HasMorePages() {
		page, err := pages.NextPage(f.t.Context())
		if err != nil {
			return ids, err
		}
		for _, r := range page.Reservations {
			for _, i := range r.Instances {
				ids = append(ids, *i.InstanceId)
			}
		}
	}
	return ids, nil
}

func (f *fixture) fleet(count int) []string {
	return must(f.region.Launch(awssim.Fleet{Count: count, Subnet: f.network.Subnet, Tags: func(n int) tags {
		return tags{"Name": fmt.Sprint("vm-", n)}
	}}))
}

func TestPagesAreCompleteShuffledAndRepeatable(t *testing.T) {
	twoLists := func(seed uint64) (first, second []string) {
		f := newFixture(t, seed)
		launched := f.fleet(30)
		f.sim.SetMaxPageSize(7)
		first, second = must(f.instanceIDs()), must(f.instanceIDs())
		equal(t, launched, first)
		equal(t, launched, second)
		equal(t, 10, f.sim.Calls().ByAction()["DescribeInstances"])
		return first, second
	}
	first, second := twoLists(1)
	if slices.Equal(first, second) {
		t.Error("two lists came in the same order")
	}
	if again, _ := twoLists(1); !slices.Equal(first, again) {
		t.Error("the same seed gave another order")
	}
}

func TestListRefusals(t *testing.T) {
	type input = ec2.DescribeSecurityGroupsInput
	bubble(t, func(t *testing.T, f *fixture) {
		f.fleet(6)
		otherToken := must(f.EC2.DescribeInstances(t.Context(), &ec2.DescribeInstancesInput{MaxResults: aws.Int32(5)})).NextToken
		values := func(n int) []types.Filter { return filter("group-id", slices.Repeat([]string{"sg-0"}, n)...) }
		for _, tc := range []struct {
			in   input
			want string
		}{
			{input{MaxResults: aws.Int32(4)}, "InvalidParameterValue"},
			{input{MaxResults: aws.Int32(1001)}, "InvalidParameterValue"},
			{input{MaxResults: aws.Int32(5), GroupIds: []string{f.network.DefaultGroup}}, "InvalidParameterCombination"},
			{input{GroupIds: []string{f.network.DefaultGroup, "sg-0"}}, "InvalidGroup.NotFound"},
			{input{NextToken: new("nonsense")}, "InvalidPaginationToken"},
			{input{NextToken: otherToken}, "InvalidPaginationToken"},
			{input{Filters: filter("color", "red")}, "InvalidParameterValue"},
			{input{Filters: values(200)}, ok},
			{input{Filters: slices.Concat(values(200), values(1))}, "FilterLimitExceeded"},
			{input{Filters: slices.Repeat(values(1), 51)}, "FilterLimitExceeded"},
			{input{Filters: filter("group-name", strings.Repeat("n", 256))}, "FilterLimitExceeded"},
		} {
			f.want(tc.want, errOf(f.EC2.DescribeSecurityGroups(t.Context(), &tc.in)))
		}
	})
}

func TestFilters(t *testing.T) {
	bubble(t, func(t *testing.T, f *fixture) {
		for name, team := range map[string]string{"web": "a", "web1": "b", "web12": "a", "web*": ""} {
			must(f.CreateGroup(t.Context(), f.network, awsestate.GroupSpec{Name: name, Tags: tags{"team": team}}))
		}
		for _, tc := range []struct {
			filters []types.Filter
			want    []string
		}{
			{filter("group-name", "web", "default"), []string{"web", "default"}},
			{filter("group-name", "WEB"), nil},
			{filter("group-name", "*1*"), []string{"web1", "web12"}},
			{filter("group-name", "web?"), []string{"web", "web1", "web*"}},
			{filter("group-name", `web\*`), []string{"web*"}},
			{filter("tag:team", "*"), []string{"web", "web1", "web12", "web*"}},
			{filter("tag-key", "team"), []string{"web", "web1", "web12", "web*"}},
			{slices.Concat(filter("tag:team", "a"), filter("group-name", "web1*")), []string{"web12"}},
			{filter("ip-permission.group-id", f.network.DefaultGroup), []string{"default"}},
			{filter("vpc-id", "vpc-0"), nil},
		} {
			var got []string
			for _, g := range must(f.EC2.DescribeSecurityGroups(t.Context(), &ec2.DescribeSecurityGroupsInput{Filters: tc.filters})).SecurityGroups {
				got = append(got, *g.GroupName)
			}
			equal(t, tc.want, got)
		}
	})
}

func TestReadsLagButWritesDoNot(t *testing.T) {
	bubble(t, func(t *testing.T, f *fixture) {
		vm := f.newVM()
		f.sim.SetLag(10 * time.Second)
		g := f.newGroup("g")
		describe := func(e *awsestate.Estate) error {
			return errOf(e.EC2.DescribeSecurityGroups(t.Context(), &ec2.DescribeSecurityGroupsInput{GroupIds: []string{g}}))
		}
		f.want(ok, describe(f.tester))
		f.want("InvalidGroup.Duplicate", errOf(f.CreateGroup(t.Context(), f.network, awsestate.GroupSpec{Name: "g"})))

		time.Sleep(9 * time.Second)
		f.want("InvalidGroup.NotFound", describe(f.Estate))
		f.want(ok, f.allow(g, ssh))
		f.want(ok, f.Terminate(t.Context(), vm.ID))

		time.Sleep(time.Second)
		equal(t, nil, f.group(g).IpPermissions)
		equal(t, vm.NIC.ID, *f.instance(vm.ID).NetworkInterfaces[0].NetworkInterfaceId)

		time.Sleep(9 * time.Second)
		equal(t, []types.IpPermission{ssh.Permission()}, f.group(g).IpPermissions)
		equal(t, nil, f.instance(vm.ID).NetworkInterfaces)
	})
}

func TestRandomLagGoesBackInTime(t *testing.T) {
	bubble(t, func(t *testing.T, f *fixture) {
		g := f.newGroup("g")
		f.sim.SetRandomLag(10 * time.Second)
		f.want(ok, f.allow(g, ssh))
		f.want(ok, f.allow(g, awsestate.TCP(80, anywhere)))
		ruleCounts := func() (counts []int) {
			for range 30 {
				counts = append(counts, len(f.group(g).IpPermissions))
			}
			return counts
		}
		counts := ruleCounts()
		if slices.IsSorted(counts) {
			t.Errorf("no read was older than the one before: %v", counts)
		}
		slices.Sort(counts)
		equal(t, []int{0, 1, 2}, slices.Compact(counts))

		time.Sleep(10 * time.Second)
		equal(t, []int{2}, slices.Compact(ruleCounts()))
	})
}

func TestStateIsWhatTheSDKReads(t *testing.T) {
	bubble(t, func(t *testing.T, f *fixture) {
		list := must(f.region.AddPrefixList(awssim.PrefixList{Entries: []netip.Prefix{cidr("192.0.2.0/24"), cidr("198.51.100.0/24")}}))
		g := f.newGroup("g", ssh,
			rule{Protocol: "udp", PrefixList: list, Description: "list"},
			rule{Protocol: "icmpv6", FromPort: 128, ToPort: -1, CIDR: cidr("::/0")},
			rule{Protocol: "132", Group: f.network.DefaultGroup, Description: "group"})
		vm := f.newVM(g, f.network.DefaultGroup)
		f.want(ok, f.Tag(t.Context(), vm.NIC.ID, tags{"a": "1", "b": ""}))
		f.want(ok, f.Tag(t.Context(), g, tags{"c": "3"}))
		must(f.AddNIC(t.Context(), f.network, vm.ID, awsestate.NICSpec{}))
		must(f.region.AddDatabase(awssim.Database{Name: "db", Subnet: f.network.Subnet}))

		f.sim.SetMaxPageSize(1)
		equal(t, awsreach.Region(f.region.State()), must(awsreach.Read(t.Context(), f.EC2)))
	})
}
