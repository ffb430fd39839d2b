package e2e

import (
	"errors"
	"fmt"
	"maps"
	"net/netip"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/google/go-cmp/cmp"

	"github.com/selvage-project/selvage/test/sim/awsestate"
	"github.com/selvage-project/selvage/test/sim/awsreach"
)

// A vpc is the dual-stack network that a story uses in one region.
type vpc struct {
	*story
	estate  *awsestate.Estate
	network awsestate.Network
	// wideOpen is the group that VMs start with. It admits everything.
	wideOpen string
}

var (
	everyIPv4 = netip.MustParsePrefix("0.0.0.0/0")
	everyIPv6 = netip.MustParsePrefix("::/0")
)

func newVPC(s *story, a *awsAccount, region string, cidr netip.Prefix) *vpc {
	s.Helper()
	estate, err := awsestate.New(awsestate.Target{Endpoint: a.endpoint, Region: region, Credentials: a.tester})
	s.check(err)
	network, err := estate.CreateNetwork(s.ctx, awsestate.NetworkSpec{CIDR: cidr, IPv6: true})
	s.check(err)
	v := &vpc{story: s, estate: estate, network: network}
	v.wideOpen = v.group(awsestate.GroupSpec{Name: "wide-open", Ingress: []awsestate.Rule{{CIDR: everyIPv4}, {CIDR: everyIPv6}}})
	return v
}

func (v *vpc) group(spec awsestate.GroupSpec) string {
	v.Helper()
	id, err := v.estate.CreateGroup(v.ctx, v.network, spec)
	v.check(err)
	return id
}

// launch starts a VM of a namespace's team, with the tag app set to its name.
func (v *vpc) launch(namespace, name string) host {
	v.Helper()
	return v.launchTagged(name, map[string]string{teamTag: namespace, "app": name})
}

func (v *vpc) launchTagged(name string, tags map[string]string, groups ...string) host {
	v.Helper()
	if len(groups) == 0 {
		groups = []string{v.wideOpen}
	}
	vm, err := v.estate.Launch(v.ctx, v.network, awsestate.VMSpec{Name: name, Tags: tags, Groups: groups})
	v.check(err)
	return host{name: name, vm: vm.ID, NIC: vm.NIC}
}

// addNIC attaches a further, wide open NIC to a VM.
func (v *vpc) addNIC(vm host, name string) host {
	v.Helper()
	nic, err := v.estate.AddNIC(v.ctx, v.network, vm.vm, awsestate.NICSpec{Groups: []string{v.wideOpen}})
	v.check(err)
	return host{name: name, vm: vm.vm, NIC: nic}
}

func (v *vpc) region() awsreach.Region {
	v.Helper()
	r, err := awsreach.Read(v.ctx, v.estate.EC2)
	v.check(err)
	return r
}

// groupsOf returns the groups on a NIC.
func (v *vpc) groupsOf(h host) (groups []types.SecurityGroup) {
	v.Helper()
	r := v.region()
	for _, nic := range r.Interfaces {
		for _, attached := range nic.Groups {
			for _, g := range r.Groups {
				if *nic.NetworkInterfaceId == h.ID && *g.GroupId == *attached.GroupId {
					groups = append(groups, g)
				}
			}
		}
	}
	return groups
}

// A layout holds, by ID, all that Selvage could change of each group and NIC.
type layout map[string][]string

func (v *vpc) layout() layout {
	v.Helper()
	r, l := v.region(), layout{}
	for _, g := range r.Groups {
		l[*g.GroupId] = slices.Concat([]string{*g.GroupName}, rulesOf("in", g.IpPermissions), rulesOf("out", g.IpPermissionsEgress), tagsOf(g.Tags))
	}
	for _, nic := range r.Interfaces {
		facts := tagsOf(nic.TagSet)
		for _, g := range nic.Groups {
			facts = append(facts, *g.GroupId)
		}
		l[*nic.NetworkInterfaceId] = facts
	}
	for facts := range maps.Values(l) {
		slices.Sort(facts)
	}
	return l
}

func (v *vpc) differsFrom(want layout) error {
	v.Helper()
	if diff := cmp.Diff(want, v.layout()); diff != "" {
		return errors.New("groups and NICs -want +got:\n" + diff)
	}
	return nil
}

func (v *vpc) wantLayout(want layout) {
	v.Helper()
	v.check(v.differsFrom(want))
}

func (v *vpc) awaitLayout(want layout) {
	v.Helper()
	v.await("the cloud to be as it was", func() error { return v.differsFrom(want) })
}

// rulesOf returns a line for each rule, such as "in tcp 80-80 10.0.0.0/8".
func rulesOf(direction string, permissions []types.IpPermission) (rules []string) {
	for _, p := range permissions {
		add := func(peer *string) {
			rules = append(rules, fmt.Sprintf("%s %s %d-%d %s", direction, *p.IpProtocol, aws.ToInt32(p.FromPort), aws.ToInt32(p.ToPort), *peer))
		}
		for _, r := range p.IpRanges {
			add(r.CidrIp)
		}
		for _, r := range p.Ipv6Ranges {
			add(r.CidrIpv6)
		}
		for _, pair := range p.UserIdGroupPairs {
			add(pair.GroupId)
		}
	}
	return rules
}

func tagsOf(tags []types.Tag) (out []string) {
	for _, tag := range tags {
		out = append(out, *tag.Key+"="+*tag.Value)
	}
	return out
}
