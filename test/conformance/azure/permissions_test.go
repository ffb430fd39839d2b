package azure

import (
	"encoding/json"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	cloudv1 "github.com/selvage-project/selvage/apis/cloud/v1alpha1"
	"github.com/selvage-project/selvage/test/conformance"
	"github.com/selvage-project/selvage/test/sim/azuresim"
)

func roleActions(t *testing.T, file string) []string {
	t.Helper()
	var role struct{ Actions []string }
	text, err := os.ReadFile("../../../cluster/azure/" + file)
	if err == nil {
		err = json.Unmarshal(text, &role)
	}
	if err != nil {
		t.Fatal(err)
	}
	return role.Actions
}

// addBusyVM adds a db VM whose NIC and group refer to all that they can.
func (e *estate) addBusyVM() azuresim.NIC {
	id := func(resourceType, name string) []string {
		return []string{e.ResourceID("Microsoft.Network/"+resourceType, name)}
	}
	applications := id("applicationSecurityGroups", "dbs")
	_, nic := e.AddVM(azuresim.VMSpec{
		Name: "busy", Tags: map[string]string{"team": "a", "app": "db"}, Subnet: e.subnet,
		Group: e.AddGroup("Busy", azuresim.Rule{Name: "replicas", Priority: 100, Direction: azuresim.Outbound, Access: azuresim.Allow, DestinationGroups: applications}),
		Joins: azuresim.Joins{
			PublicIP: id("publicIPAddresses", "db")[0], ApplicationGroups: applications, BackendPools: id("loadBalancers", "lb/backendAddressPools/dbs"),
			NATRules: id("loadBalancers", "lb/inboundNatRules/ssh"), GatewayPools: id("applicationGateways", "gw/backendAddressPools/dbs"),
		},
	})
	e.EditNIC(nic.ID, func(n *azuresim.NIC) {
		n.IPForwarding, n.DNSServers, n.Tags["cost centre"] = true, []string{"10.0.0.53"}, "7"
		nic = *n
	})
	return nic
}

func TestRolesHoldExactlyWhatIsCalled(t *testing.T) {
	for file, modes := range map[string][]cloudv1.Enforcement{"observe.json": {observe}, "enforce.json": {additive, exclusive}} {
		t.Run(file, func(t *testing.T) {
			actions := roleActions(t, file)
			tell(t, func(w *conformance.World, e *estate) {
				w.SetConfig(accountOf(e.AddPrincipal(azuresim.Principal{Actions: actions})))
				before := e.addBusyVM()
				e.AddPrivateEndpoint("orders", e.AddDatabase(azuresim.SQL, "orders", nil, azuresim.Subnet{}).ID, "Approved", e.subnet)
				for _, mode := range modes {
					w.EnforceDB(mode)
				}
				w.DeleteAll()
				w.Settle()
				w.ExpectNoMarks()

				for _, call := range e.Calls() {
					if call.Error != "" || call.Write != call.Conditional {
						t.Errorf("A call failed, or was conditional though it was no write or the reverse: %+v", call)
					}
				}
				if diff := cmp.Diff(actions, e.Calls().Permissions()); diff != "" {
					t.Errorf("The role differs from the calls (-spare +missing):\n%s", diff)
				}
				if after := e.State().NICs[strings.ToLower(before.ID)]; !reflect.DeepEqual(before, after) {
					t.Errorf("The NIC was %+v, and came back as %+v.", before, after)
				}
			})
		})
	}
}

func TestAMissingPermissionIsNamed(t *testing.T) {
	const missing = "Microsoft.Network/publicIPAddresses/join/action"
	actions := slices.DeleteFunc(roleActions(t, "enforce.json"), func(action string) bool { return action == missing })
	tell(t, func(w *conformance.World, e *estate) {
		w.SetConfig(accountOf(e.AddPrincipal(azuresim.Principal{Actions: actions})))
		e.addBusyVM()
		w.EnforceDB(exclusive)
		expectFinding(w, w.Outcome("a", "db").NotReady, cloudv1.ReasonAccessDenied, missing)
	})
}
