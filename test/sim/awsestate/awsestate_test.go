package awsestate_test

import (
	"net/http/httptest"
	"net/netip"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/google/go-cmp/cmp"

	"github.com/selvage-project/selvage/test/sandbox"
	"github.com/selvage-project/selvage/test/sim/awsestate"
	"github.com/selvage-project/selvage/test/sim/awsreach"
	"github.com/selvage-project/selvage/test/sim/awssim"
)

const region = "us-west-2"

var motoKey = aws.Credentials{AccessKeyID: "test", SecretAccessKey: "test"}

func TestTargetNeedsAnEndpoint(t *testing.T) {
	if _, err := awsestate.New(awsestate.Target{Region: region, Credentials: motoKey}); err == nil {
		t.Error("got an estate that would call AWS")
	}
}

func TestOnSimulator(t *testing.T) {
	sim := awssim.New(1)
	server := httptest.NewServer(sim)
	defer server.Close()
	buildAndEdit(t, awsestate.Target{Endpoint: server.URL, Region: region, Credentials: sim.AddTester("111111111111")})
}

func TestOnMoto(t *testing.T) {
	url, stop, err := sandbox.StartMoto(t.Context(), t.TempDir())
	check(t, err)
	defer stop()
	buildAndEdit(t, awsestate.Target{Endpoint: url, Region: region, Credentials: motoKey})
}

// buildAndEdit uses every method of an estate, and judges each by what then flows.
func buildAndEdit(t *testing.T, target awsestate.Target) {
	ctx, e := t.Context(), must(awsestate.New(target))
	n := must(e.CreateNetwork(ctx, awsestate.NetworkSpec{Name: "prod", IPv6: true}))
	webGroup := must(e.CreateGroup(ctx, n, awsestate.GroupSpec{Name: "web"}))
	postgres := awsestate.Rule{Protocol: "tcp", FromPort: 5432, ToPort: 5432, Group: webGroup}
	dbGroup := must(e.CreateGroup(ctx, n, awsestate.GroupSpec{Name: "db", Ingress: []awsestate.Rule{postgres}, NoDefaultEgress: true}))

	chosen := netip.MustParseAddr("10.0.7.7")
	web := must(e.Launch(ctx, n, awsestate.VMSpec{Groups: []string{webGroup}}))
	db := must(e.Launch(ctx, n, awsestate.VMSpec{Name: "db-1", Tags: map[string]string{"app": "db", "old": "x"}, Groups: []string{dbGroup}, Address: chosen}))
	extra := must(e.AddNIC(ctx, n, db.ID, awsestate.NICSpec{Groups: []string{dbGroup}}))
	if db.NIC.Address != chosen || !n.IPv6.Contains(db.NIC.IPv6) || !n.IPv6.Contains(extra.IPv6) {
		t.Errorf("want %s and IPv6 addresses in %s, got %+v and %+v", chosen, n.IPv6, db.NIC, extra)
	}

	flows := func(when string, from, to awsestate.NIC, want bool) {
		t.Helper()
		judge := must(awsreach.New(must(awsreach.Read(ctx, e.EC2))))
		for _, family := range []awsreach.Family{awsreach.IPv4, awsreach.IPv6} {
			if got := judge.Flow(from.ID, to.ID, family, awsreach.TCP(5432)); got != want {
				t.Errorf("%s: flow over IPv%d = %t", when, family, got)
			}
		}
	}
	flows("as built", web.NIC, db.NIC, true)
	flows("to the second NIC", web.NIC, extra, true)

	check(t, e.Authorize(ctx, webGroup, awsestate.Ingress, awsestate.Rule{Group: dbGroup}))
	flows("with no egress", db.NIC, web.NIC, false)
	check(t, e.Authorize(ctx, dbGroup, awsestate.Egress, postgres))
	flows("with egress", db.NIC, web.NIC, true)
	check(t, e.Revoke(ctx, dbGroup, awsestate.Egress, postgres))
	flows("with egress revoked", db.NIC, web.NIC, false)

	check(t, e.SetGroups(ctx, db.NIC.ID, n.DefaultGroup))
	flows("with its launch group replaced", web.NIC, db.NIC, false)

	check(t, e.Tag(ctx, db.ID, map[string]string{"app": "cache"}))
	check(t, e.Untag(ctx, db.ID, "old"))
	tags := map[string]string{}
	for _, tag := range must(e.EC2.DescribeInstances(ctx, &ec2.DescribeInstancesInput{InstanceIds: []string{db.ID}})).Reservations[0].Instances[0].Tags {
		tags[*tag.Key] = *tag.Value
	}
	if diff := cmp.Diff(map[string]string{"Name": "db-1", "app": "cache"}, tags); diff != "" {
		t.Errorf("tags -want +got:\n%s", diff)
	}

	check(t, e.Terminate(ctx, web.ID))
	flows("from a terminated VM", web.NIC, extra, false)

	check(t, e.Revoke(ctx, dbGroup, awsestate.Ingress, postgres))
	check(t, e.DeleteGroup(ctx, webGroup))
	if err := e.DeleteGroup(ctx, webGroup); err == nil {
		t.Error("the group was still there to delete")
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}
