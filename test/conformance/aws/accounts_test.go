package aws

import (
	"net/netip"
	"testing"
	"time"

	cloudv1 "github.com/selvage-project/selvage/apis/cloud/v1alpha1"
	"github.com/selvage-project/selvage/test/conformance"
	"github.com/selvage-project/selvage/test/sim/awssim"
)

func TestAWriteThatAlwaysFailsHoldsUpNoOtherTenant(t *testing.T) {
	simulate(t, func(w world) {
		w.EnforceDB(exclusive)
		neighbour := w.Launch("b", "db")
		w.Grant("b", exclusive)
		w.Apply("b", "db", admit("db", 80))
		w.Converge()

		w.sim.inject(func(call awssim.Call) (fault awssim.Fault) {
			if call.Action == "AuthorizeSecurityGroupIngress" {
				return awssim.Refuse("InvalidGroup.NotFound")
			}
			return fault
		})
		w.Apply("a", "db", admit("db", 81))
		w.Delete("b", "db")
		w.Poll()
		time.Sleep(time.Minute)
		w.Expect(true, neighbour, outsider, tcp(22))
		if got := w.Remaining(); got != 3 {
			w.T.Errorf("%d objects remain, want two grants and a's policy.", got)
		}
		time.Sleep(10 * time.Minute)
		if got := len(w.during(func() { time.Sleep(time.Hour) }).Writes()); got > 60 {
			w.T.Errorf("The write was tried %d times in an hour, want once a minute at most.", got)
		}
	})
}

func TestTheAccountThatHoldsARegionKeepsIt(t *testing.T) {
	simulate(t, func(w world) {
		w.EnforceDB(exclusive)
		elder := w.Cloud.Account()
		elder.Parameters.Regions = []string{"eu-west-1"}
		w.AddAccount("elder", elder)
		w.EditAccount(func(a *cloudv1.CloudProviderAccount) { a.CreationTimestamp.Time = time.Now() })
		w.Settle()

		w.EditNamedAccount("elder", func(a *cloudv1.CloudProviderAccount) {
			a.Spec.ForProvider.Regions = append(a.Spec.ForProvider.Regions, regionName)
		})
		w.ExpectNoWrite()
		w.ExpectReason("The elder is not ready", w.ReportOf("elder").Status.NotReady, cloudv1.ReasonDuplicateAccount)
		w.DeleteAll()
		w.SettleUntil(func() bool { return w.Remaining() == 0 })
		w.ExpectNoMarks()
	})
}

func callDatabases(selector cloudv1.Selector) cloudv1.PolicySpec {
	return cloudv1.PolicySpec{VMSelector: conformance.App("web"), Rules: cloudv1.Rules{Egress: []cloudv1.EgressRule{{To: []cloudv1.Peer{{ServiceSelector: &selector}}}}}}
}

func (w world) addDatabase(name string) {
	must(w.sim.region.AddDatabase(awssim.Database{Name: name, Subnet: w.sim.network.Subnet, Tags: map[string]string{"team": "a", "app": name}}))(w.T)
}

// expectServices counts the services' interfaces that a VM may call.
func (w world) expectServices(from *conformance.Machine, want int) {
	w.T.Helper()
	judge, got := w.Cloud.Judge(), 0
	for _, eni := range w.sim.read().Interfaces {
		if *eni.RequesterManaged && judge(from.NICs[0].ID, true, netip.MustParseAddr(*eni.PrivateIpAddress), tcp(5432)) {
			got++
		}
	}
	if got != want {
		w.T.Errorf("%s may call %d services, want %d.", from.Name, got, want)
	}
}

func TestALookalikeDatabaseCutsNothingAndGainsNothing(t *testing.T) {
	simulate(t, func(w world) {
		web := w.Launch("a", "web")
		w.addDatabase("orders")
		w.Grant("a", exclusive)
		w.Apply("a", "web", callDatabases(conformance.App("orders")))
		w.Settle()
		w.expectServices(web, 1)

		w.addDatabase("replica")
		w.ExpectNoWrite()
		w.ExpectReason("web is not ready", w.Outcome("a", "web").NotReady, cloudv1.ReasonPeersUnknown)

		w.Apply("a", "web", callDatabases(cloudv1.Selector{}))
		w.Settle()
		w.expectServices(web, 2)
		w.ExpectReason("web is not ready", w.Outcome("a", "web").NotReady, "")
	})
}

func TestADeniedServiceIsEmptyOnlyIfItWasNeverRead(t *testing.T) {
	simulate(t, func(w world) {
		web := w.Launch("a", "web")
		w.addDatabase("orders")
		must(w.sim.region.AddLoadBalancer(awssim.LoadBalancer{
			Name: "shop", Network: true, Subnets: []string{w.sim.network.Subnet}, Tags: map[string]string{"team": "a"},
		}))(w.T)
		w.sim.user.Deny("rds:*")
		w.Grant("a", exclusive)
		w.Apply("a", "web", callDatabases(cloudv1.Selector{}))
		w.Settle()
		w.expectServices(web, 1)
		w.ExpectReason("web is not isolated", w.Outcome("a", "web").NotIsolated, "")
		w.expectSays(w.Report().Status.NotCurrent, cloudv1.ReasonAccessDenied, "rds:DescribeDBInstances")

		w.sim.user.Deny()
		w.Settle()
		w.Stop()
		w.sim.user.Deny("rds:*")
		w.Settle()
		w.expectServices(web, 2)
	})
}
