package aws

import (
	"fmt"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	cloudv1 "github.com/selvage-project/selvage/apis/cloud/v1alpha1"
	configv1 "github.com/selvage-project/selvage/apis/config/v1alpha1"
	"github.com/selvage-project/selvage/test/conformance"
	"github.com/selvage-project/selvage/test/sim/awssim"
)

// These are faults that people have met in other tools that manage security groups.

const (
	additive  = cloudv1.EnforcementAdditive
	exclusive = cloudv1.EnforcementExclusive
)

var (
	admit    = conformance.Admit
	app      = conformance.FromApp
	block    = conformance.FromBlock
	tcp      = conformance.TCP
	outsider = conformance.Outsider
)

type counts = map[string]int

// A world is the suite's, with the simulator at hand.
type world struct {
	*conformance.World
	sim *simulated
}

func simulate(t *testing.T, test func(w world)) {
	t.Helper()
	conformance.Bubble(t, onSimulator, conformance.Setup{}, func(w *conformance.World) {
		sim, ok := w.Cloud.(*simulated)
		if !ok {
			w.T.Fatalf("Got a %T.", w.Cloud)
		}
		test(world{w, sim})
	})
}

// during returns the plugin's calls while a function runs.
func (w world) during(run func()) awssim.Calls {
	w.sim.ResetCalls()
	run()
	return w.sim.Sim.Calls().Product()
}

func (w world) expectCalls(got awssim.Calls, want counts) {
	w.T.Helper()
	if diff := cmp.Diff(want, got.ByAction()); diff != "" {
		w.T.Errorf("Calls (-want +got):\n%s", diff)
	}
}

func (w world) expectSays(f *cloudv1.Finding, reason cloudv1.Reason, text string) {
	w.T.Helper()
	if conformance.Reason(f) != reason || !strings.Contains(f.Message, text) {
		w.T.Errorf("Got %v, want %s with %q.", f, reason, text)
	}
}

func (w world) expectGroups(m *conformance.Machine, want int) (all []string) {
	w.T.Helper()
	all, ours := w.sim.groupsOn(m.NICs[0].ID)
	if len(ours) != want {
		w.T.Errorf("%s has %d groups of Selvage's, want %d.", m.Name, len(ours), want)
	}
	return all
}

// hosts returns a policy that admits some addresses, none next to another.
func hosts(from, to int) cloudv1.PolicySpec {
	var peers []cloudv1.Peer
	for i := from; i < to; i++ {
		peers = append(peers, block(host(i).String()+"/32"))
	}
	return admit("db", 5432, peers...)
}

func host(i int) netip.Addr { return netip.AddrFrom4([4]byte{172, 16, byte(i >> 7), byte(i << 1)}) }

func TestScenario08AFailedAuthorizeLeavesTheOldRule(t *testing.T) {
	simulate(t, func(w world) {
		web, db := w.EnforceDB(exclusive)
		w.Apply("a", "db", admit("db", 443, block("10.1.0.0/16")))
		w.Converge()

		w.sim.inject(func(call awssim.Call) (fault awssim.Fault) {
			if call.Action == "AuthorizeSecurityGroupIngress" {
				return awssim.Refuse("InvalidParameterValue")
			}
			return fault
		})
		w.Apply("a", "db", admit("db", 443, block("10.0.0.0/8")))
		w.Settle()
		w.Expect(true, db, web.Address(), tcp(443))
		w.expectSays(w.Outcome("a", "db").NotReady, cloudv1.ReasonCloudError, "ec2:AuthorizeSecurityGroupIngress")

		w.sim.Hook(w.sim.hooks)
		w.Converge()
	})
}

func TestScenario09AFullGroupSwapsRules(t *testing.T) {
	simulate(t, func(w world) {
		// The NIC has no room for a second group of ours.
		db := w.LaunchSpec(conformance.VMSpec{
			Tags: map[string]string{"team": "a", "app": "db"}, Rules: w.NewRules(conformance.Usual), Crowding: 3,
		})
		w.Grant("a", additive)
		w.Apply("a", "db", hosts(0, 60))
		w.Converge()

		w.sim.AfterWrite(func(awssim.Call) {
			for i := 20; i < 60; i++ {
				w.Expect(true, db, host(i), tcp(5432))
			}
		})
		w.Apply("a", "db", hosts(20, 80))
		w.expectCalls(w.during(w.Settle).Writes(), counts{"RevokeSecurityGroupIngress": 1, "AuthorizeSecurityGroupIngress": 1})
		w.Expect(false, db, host(19), tcp(5432))
		w.Expect(true, db, host(79), tcp(5432))

		w.Apply("a", "db", hosts(20, 81))
		w.ExpectNoWrite()
		w.expectSays(w.Outcome("a", "db").NotReady, cloudv1.ReasonQuotaExceeded, "needs 61 inbound rules")
	})
}

func TestScenario10ACreateThatWasNeverHeardOf(t *testing.T) {
	simulate(t, func(w world) {
		db := w.Launch("a", "db")
		w.Grant("a", exclusive)
		w.Settle()
		w.sim.SetLag(10 * time.Second)
		w.sim.inject(func(call awssim.Call) (fault awssim.Fault) {
			if call.Action == "CreateSecurityGroup" {
				w.KillAfter(0)
				return awssim.DropResponse()
			}
			return fault
		})
		w.Apply("a", "db", admit("db", 5432))
		if got := w.during(w.Converge).ByAction()["CreateSecurityGroup"]; got != 1 || !w.Killed() {
			w.T.Errorf("Got %d creates, want one and then a kill.", got)
		}
		w.expectGroups(db, 1)
		w.ExpectReason("db is not ready", w.Outcome("a", "db").NotReady, "")
	})
}

func TestScenario11AMissingPermissionIsNamed(t *testing.T) {
	simulate(t, func(w world) {
		db := w.Launch("a", "db")
		w.sim.user.Deny("ec2:RevokeSecurityGroupEgress")
		w.Grant("a", additive)
		w.Apply("a", "db", admit("db", 5432))
		calls := w.during(func() {
			w.Settle()
			w.expectSays(w.Outcome("a", "db").NotReady, cloudv1.ReasonAccessDenied, "ec2:RevokeSecurityGroupEgress")
			w.expectGroups(db, 0)
			w.sim.user.Deny()
			w.Converge()
		}).ByAction()
		w.expectGroups(db, 1)
		if calls["CreateSecurityGroup"] != 1 || calls["DeleteSecurityGroup"] != 0 {
			w.T.Errorf("Got %v, want the first group completed.", calls)
		}
	})
}

func TestScenario12LagIsNotDrift(t *testing.T) {
	simulate(t, func(w world) {
		w.Launch("a", "db")
		w.Grant("a", additive)
		w.Settle()
		w.sim.SetLag(10 * time.Second)
		w.Apply("a", "db", admit("db", 5432, block(conformance.OutsiderBlock)))
		w.expectCalls(w.during(func() {
			for range 15 {
				w.Poll()
				if r := w.Report(); len(r.Repairs) > 0 || w.Outcome("a", "db").NotReady != nil {
					w.T.Errorf("Got the repairs %v and %v.", r.Repairs, w.Outcome("a", "db").NotReady)
				}
				time.Sleep(time.Second)
			}
		}).Writes(), counts{
			"CreateTags": 1, "CreateSecurityGroup": 1, "RevokeSecurityGroupEgress": 1,
			"AuthorizeSecurityGroupIngress": 1, "ModifyNetworkInterfaceAttribute": 1,
		})
	})
}

func TestScenario14BothOriginalsReturnAfterARestart(t *testing.T) {
	simulate(t, func(w world) {
		db := w.LaunchSpec(conformance.VMSpec{
			Tags: map[string]string{"team": "a", "app": "db"}, Rules: w.NewRules(conformance.Usual), Crowding: 1,
		})
		originals := w.expectGroups(db, 0)
		w.Grant("a", exclusive)
		w.Apply("a", "db", admit("db", 5432))
		w.Converge()
		if all := w.expectGroups(db, 1); len(all) != 1 {
			w.T.Errorf("Got the groups %v, want only Selvage's.", all)
		}
		w.Stop()
		w.Delete("a", "db")
		w.Converge()
		if diff := cmp.Diff(originals, w.expectGroups(db, 0)); diff != "" {
			w.T.Errorf("Groups (-want +got):\n%s", diff)
		}
		w.ExpectNoMarks()
	})
}

func TestScenario17AThrottledPageRemovesNothing(t *testing.T) {
	for _, action := range []string{"DescribeInstances", "DescribeNetworkInterfaces"} {
		t.Run(action, func(t *testing.T) {
			simulate(t, func(w world) {
				w.fleet(300, "db")
				w.sim.SetMaxPageSize(100)
				w.Grant("a", exclusive)
				w.Apply("a", "db", admit("db", 5432))
				w.pollEvery(time.Minute)
				w.Settle()

				w.sim.inject(awssim.OnPage(action, 2, awssim.Throttle()))
				calls := w.during(func() { time.Sleep(30 * time.Minute) })
				w.expectCalls(calls.Writes(), counts{})
				w.expectSays(w.Report().Status.NotCurrent, cloudv1.ReasonThrottled, action)
				w.ExpectReason("db is not isolated", w.Outcome("a", "db").NotIsolated, cloudv1.ReasonStale)
				if got := w.Outcome("a", "db").VMs; got != 300 {
					w.T.Errorf("The policy has %d VMs, want 300.", got)
				}
				// Polls come 1, 2, 4, 8 and 8 minutes apart.
				if got := calls.ByAction()["DescribeDBInstances"]; got != 5 {
					w.T.Errorf("Got %d polls in half an hour, want 5.", got)
				}
			})
		})
	}
}

func TestScenario18AnHourAtRest(t *testing.T) {
	simulate(t, func(w world) {
		config := w.Cloud.Account()
		role := w.sim.AddRole(w.sim.id, "selvage", awssim.Trust{ExternalID: "tenant-7"})
		config.Provider.AWS = &configv1.AWSConfig{AssumeRole: &configv1.AssumeRole{RoleARN: role.ARN(), ExternalID: "tenant-7"}}
		w.SetConfig(config)
		w.Grant("a", additive)
		for i := range 100 {
			w.Launch("a", fmt.Sprint(i))
			w.Apply("a", fmt.Sprint(i), admit(fmt.Sprint(i), int32(1000+i)))
		}
		w.pollEvery(time.Minute)
		w.sim.AfterWrite(nil) // Probing this many VMs for gaps would take a minute.
		w.Settle()
		w.expectCalls(w.during(func() { time.Sleep(time.Hour + 30*time.Second) }), counts{
			"AssumeRole": 1, "DescribeInstances": 60, "DescribeVpcs": 60, "DescribeLoadBalancers": 60,
			"DescribeDBInstances": 60, "DescribeNetworkInterfaces": 60, "DescribeSecurityGroups": 60,
		})
	})
}

// fleet launches many VMs of an app at once, which the suite does not probe.
func (w world) fleet(n int, app string) {
	must(w.sim.region.Launch(awssim.Fleet{
		Count: n, Subnet: w.sim.network.Subnet, Groups: []string{w.NewRules(conformance.Usual)},
		Tags: func(int) map[string]string { return map[string]string{"team": "a", "app": app} },
	}))(w.T)
}

func (w world) pollEvery(interval time.Duration) {
	w.EditAccount(func(a *cloudv1.CloudProviderAccount) { a.Spec.ForProvider.PollInterval.Duration = interval })
}
