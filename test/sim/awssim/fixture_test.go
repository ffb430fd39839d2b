package awssim_test

import (
	"errors"
	"net/http"
	"net/netip"
	"testing"
	"testing/synctest"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/smithy-go"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/selvage-project/selvage/test/sim/awsestate"
	"github.com/selvage-project/selvage/test/sim/awssim"
	"github.com/selvage-project/selvage/test/sim/pipenet"
)

const (
	account = "111111111111"
	region  = "us-west-2"
	ok      = "" // The error code of a call that succeeds.
)

type rule = awsestate.Rule

var (
	cidr     = netip.MustParsePrefix
	anywhere = cidr("0.0.0.0/0")
	ssh      = awsestate.TCP(22, anywhere)
)

// A fixture is a simulator with one dual-stack network, seen by a user whose
// SDK never retries.
type fixture struct {
	*awsestate.Estate
	t       testing.TB
	sim     *awssim.Sim
	region  *awssim.Region
	http    *http.Client
	user    *awssim.Principal
	key     aws.Credentials
	tester  *awsestate.Estate
	network awsestate.Network
}

func newFixture(t testing.TB, seed uint64) *fixture {
	sim := awssim.New(seed)
	sim.SetRateLimits(false)
	client, stop := pipenet.Serve(sim)
	t.Cleanup(stop)
	f := &fixture{t: t, sim: sim, region: sim.Region(account, region), http: client, user: sim.AddUser(account, "product")}
	f.key = f.user.NewKey()
	f.Estate, f.tester = f.as(f.key, region), f.as(sim.AddTester(account), region)
	f.network = must(f.tester.CreateNetwork(t.Context(), awsestate.NetworkSpec{IPv6: true}))
	return f
}

// bubble runs a test on fake time.
func bubble(t *testing.T, test func(*testing.T, *fixture)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) { test(t, newFixture(t, 1)) })
}

func (f *fixture) config(key aws.Credentials, region string) aws.Config {
	cfg := must(awsestate.Target{Endpoint: pipenet.URL, Region: region, Credentials: key, HTTPClient: f.http}.Config())
	cfg.RetryMaxAttempts = 1
	return cfg
}

func (f *fixture) as(key aws.Credentials, region string) *awsestate.Estate {
	return &awsestate.Estate{EC2: ec2.NewFromConfig(f.config(key, region))}
}

func (f *fixture) newGroup(name string, ingress ...rule) string {
	return must(f.tester.CreateGroup(f.t.Context(), f.network, awsestate.GroupSpec{Name: name, Ingress: ingress}))
}

func (f *fixture) newVM(groups ...string) awsestate.VM {
	return must(f.tester.Launch(f.t.Context(), f.network, awsestate.VMSpec{Groups: groups}))
}

func (f *fixture) otherNetwork() awsestate.Network {
	return must(f.tester.CreateNetwork(f.t.Context(), awsestate.NetworkSpec{}))
}

func (f *fixture) allow(group string, rules ...rule) error {
	return f.Authorize(f.t.Context(), group, awsestate.Ingress, rules...)
}

func (f *fixture) group(id string) types.SecurityGroup {
	return must(f.EC2.DescribeSecurityGroups(f.t.Context(), &ec2.DescribeSecurityGroupsInput{GroupIds: []string{id}})).SecurityGroups[0]
}

func (f *fixture) nic(id string) types.NetworkInterface {
	return must(f.EC2.DescribeNetworkInterfaces(f.t.Context(), &ec2.DescribeNetworkInterfacesInput{NetworkInterfaceIds: []string{id}})).NetworkInterfaces[0]
}

func (f *fixture) instance(id string) types.Instance {
	return must(f.EC2.DescribeInstances(f.t.Context(), &ec2.DescribeInstancesInput{InstanceIds: []string{id}})).Reservations[0].Instances[0]
}

// want checks a call's error code.
func (f *fixture) want(code string, err error) {
	f.t.Helper()
	got := ok
	if api, isAPI := errors.AsType[smithy.APIError](err); isAPI {
		got = api.ErrorCode()
	} else if err != nil {
		f.t.Fatalf("want error code %q, got %v", code, err)
	}
	if got != code {
		f.t.Errorf("want error code %q, got %v", code, err)
	}
}

// refused checks that a write fails with the code, and changes nothing.
func (f *fixture) refused(code string, write func() error) {
	f.t.Helper()
	before := f.region.State()
	f.want(code, write())
	equal(f.t, before, f.region.State())
}

// must unwraps the result of a call that the test is not about.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func errOf[T any](_ T, err error) error { return err }

func filter(name string, values ...string) []types.Filter {
	return []types.Filter{{Name: &name, Values: values}}
}

func by[T any](key func(T) string) cmp.Option {
	return cmpopts.SortSlices(func(a, b T) bool { return key(a) < key(b) })
}

// equal compares SDK values whose lists may be in any order.
func equal[T any](t testing.TB, want, got T) {
	t.Helper()
	diff := cmp.Diff(want, got,
		cmpopts.EquateEmpty(),
		cmpopts.EquateComparable(netip.Prefix{}, netip.Addr{}),
		cmp.FilterPath(func(p cmp.Path) bool { return p.Last().String() == ".noSmithyDocumentSerde" }, cmp.Ignore()),
		by(func(s string) string { return s }),
		by(func(g types.SecurityGroup) string { return *g.GroupId }),
		by(func(g types.GroupIdentifier) string { return *g.GroupId }),
		by(func(n types.NetworkInterface) string { return *n.NetworkInterfaceId }),
		by(func(p types.IpPermission) string { return *p.IpProtocol }),
		by(func(tag types.Tag) string { return *tag.Key }),
		by(netip.Prefix.String),
	)
	if diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}
