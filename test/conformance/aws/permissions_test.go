package aws

import (
	"encoding/json"
	"net/netip"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	cloudv1 "github.com/selvage-project/selvage/apis/cloud/v1alpha1"
	"github.com/selvage-project/selvage/test/conformance"
	"github.com/selvage-project/selvage/test/sim/awsestate"
	"github.com/selvage-project/selvage/test/sim/awssim"
)

// The IAM policies in cluster/aws must allow every call, and no other.
func TestPermissions(t *testing.T) {
	for file, mode := range map[string]cloudv1.Enforcement{"observe.json": cloudv1.EnforcementObserve, "enforce.json": exclusive} {
		t.Run(file, func(t *testing.T) {
			allowed := actionsIn(t, "../../../cluster/aws/"+file)
			simulate(t, func(w world) {
				var made []string
				for _, call := range w.during(func() { w.useEverything(mode) }) {
					if call.Action != "GetCallerIdentity" { // It needs no permission.
						made = append(made, call.Service+":"+call.Action)
					}
					for name, values := range call.Params {
						if call.Write && strings.HasSuffix(name, ".Key") && !strings.HasPrefix(values[0], cloudv1.KeyPrefix) {
							w.T.Errorf("%s names the tag %q, which the policy's condition forbids.", call.Action, values[0])
						}
					}
				}
				slices.Sort(made)
				if diff := cmp.Diff(allowed, slices.Compact(made)); diff != "" {
					w.T.Errorf("Actions (-spare +missing):\n%s", diff)
				}
			})
		})
	}
}

func actionsIn(t *testing.T, path string) (actions []string) {
	t.Helper()
	var document struct{ Statement []struct{ Action []string } }
	if err := json.Unmarshal(must(os.ReadFile(path))(t), &document); err != nil {
		t.Fatal(err)
	}
	for _, statement := range document.Statement {
		actions = append(actions, statement.Action...)
	}
	slices.Sort(actions)
	return actions
}

// useEverything takes an estate with every kind of thing through a policy's life.
func (w world) useEverything(mode cloudv1.Enforcement) {
	db, subnet := w.Launch("a", "db"), w.sim.network.Subnet
	must(w.sim.region.AddLoadBalancer(awssim.LoadBalancer{Name: "shop", Network: true, Subnets: []string{subnet}}))(w.T)
	must(w.sim.region.AddDatabase(awssim.Database{Name: "orders", Subnet: subnet}))(w.T)
	list := must(w.sim.region.AddPrefixList(awssim.PrefixList{Name: "office", Entries: []netip.Prefix{netip.MustParsePrefix("192.0.2.0/24")}}))(w.T)
	w.sim.check(w.sim.Authorize(w.T.Context(), db.Rules, awsestate.Ingress, awsestate.Rule{PrefixList: list}))

	w.Grant("a", mode)
	spec := admit("db", 5432, block(conformance.OutsiderBlock))
	spec.Egress = []cloudv1.EgressRule{{To: spec.Ingress[0].From}}
	for _, name := range []string{"first", "second"} {
		w.Apply("a", name, spec)
		w.Settle()
	}
	w.Apply("a", "first", admit("db", 80))
	w.Apply("a", "second", admit("db", 80))
	w.Settle()
	w.DeleteAll()
	w.Settle()
}
