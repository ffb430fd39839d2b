package fabric_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/types"

	cloudv1 "github.com/selvage-project/selvage/apis/cloud/v1alpha1"
	fabricv1 "github.com/selvage-project/selvage/apis/fabric/v1alpha1"
	"github.com/selvage-project/selvage/internal/cloud"
	"github.com/selvage-project/selvage/internal/policy"
	"github.com/selvage-project/selvage/test/sim/vncsim"
)

// stories each run on three hosts, in both dialects and both styles.
var stories = map[string]func(w *world, style vncsim.Style){
	"Scenario34SharedVLANStays": func(w *world, _ vncsim.Style) {
		w.run("a", 1, 10, 20)
		w.run("b", 1, 20)
		w.poll()
		delete(w.Guests, "a")
		if r := w.pass(); !r.Due.Equal(w.now.Add(delay)) {
			w.Errorf("The removal is due at %v", r.Due)
		}
		w.expect("the deletion", vlans{1: {10, 20}})
		w.settle()
		w.expect("the delay", vlans{1: {20}})
	},
	"Scenario35HandMadeVLANStays": func(w *world, _ vncsim.Style) {
		w.byHand(1, "by-hand", 5)
		w.run("a", 1, 10)
		w.run("b", 2, 10)
		w.poll()
		w.byHand(2, "esx2_dvs1", 5)
		w.AfterWrite(func(c vncsim.Call, ports vncsim.Ports) {
			for _, port := range slices.Concat(portsOf(1), portsOf(2)) {
				if !slices.Contains(ports[port], 5) {
					w.Errorf("%v took VLAN 5 off %s", c, port)
				}
			}
		})
		w.run("a", 1, 20)
		w.run("b", 2, 20)
		w.pass()
		w.settle()
		w.expect("the change", vlans{1: {5, 20}, 2: {5, 20}})
		clear(w.Guests)
		w.job.Leaving = true
		if w.settle().Marked {
			w.Errorf("The deletion waits for a bundle that others use")
		}
		w.expect("leaving", vlans{1: {5}, 2: {5}})
	},
	"Scenario36SourceWaitsForDestination": func(w *world, _ vncsim.Style) {
		w.run("a", 1, 10)
		w.poll()
		w.run("a", 2, 10)
		w.Intercept(func(c vncsim.Call) (f vncsim.Fault) {
			if c.Method == http.MethodPost && c.Path == "/virtual-machine-interfaces" {
				f.Status = http.StatusPreconditionFailed
			}
			return f
		})
		w.expectUnmet(w.settle(), cloudv1.ReasonQuotaExceeded, "add VLAN 10 to esx2_dvs1")
		w.expect("a refusal", vlans{1: {10}})
		w.Intercept(nil)
		w.poll()
		w.expect("the retry", vlans{2: {10}})
	},
	"UncabledHostGetsNothing": func(w *world, _ vncsim.Style) {
		w.Cable("esx1", "vmnic0", "dvs1", "")
		w.Cable("esx1", "vmnic1", "dvs1", "")
		w.run("a", 1, 10)
		w.expectUnmet(w.poll(), fabricv1.ReasonUncabled, "esx1")
		w.expectNoWrite("An uncabled host")
	},
	"RemovedCableDetachesItsPort": func(w *world, _ vncsim.Style) {
		w.run("a", 1, 10)
		w.poll()
		w.Cable("esx1", "vmnic1", "dvs1", "")
		w.settle()
		if diff := cmp.Diff(vncsim.Ports{"leaf1 xe-0/0/1": {10}}, w.Ports()); diff != "" {
			w.Errorf("%s", diff)
		}
	},
	"VanishedCablesRemoveNothingThatIsNeeded": func(w *world, _ vncsim.Style) {
		w.run("a", 1, 10, 20)
		w.poll()
		w.Cable("esx1", "vmnic0", "dvs1", "")
		w.Cable("esx1", "vmnic1", "dvs1", "")
		w.run("a", 1, 10)
		w.expectUnmet(w.settle(), fabricv1.ReasonUncabled, "esx1")
		w.expect("every cable vanished", vlans{1: {10}})
		w.Cable("esx1", "vmnic0", "dvs1", portsOf(7)[0])
		w.Cable("esx1", "vmnic1", "dvs1", portsOf(7)[1])
		w.settle()
		w.expect("new ones appeared", vlans{7: {10}})
	},
	"SwappedCables": func(w *world, _ vncsim.Style) {
		w.run("a", 1, 10)
		w.run("b", 2, 20)
		w.poll()
		for i := range 2 {
			w.Cable("esx1", fmt.Sprint("vmnic", i), "dvs1", portsOf(2)[i])
			w.Cable("esx2", fmt.Sprint("vmnic", i), "dvs1", portsOf(1)[i])
		}
		w.poll()
		w.expect("the swap", vlans{1: {20}, 2: {10}})
	},
	"RenamedSwitchLosesNothing": func(w *world, _ vncsim.Style) {
		w.run("a", 1, 10)
		w.poll()
		w.TakeCalls()
		w.PortGroups["pg10"] = cloud.PortGroup{Name: "pg10", Switch: "new", VLAN: 10}
		w.expectUnmet(w.settle(), fabricv1.ReasonUncabled, "new")
		w.Cable("esx1", "vmnic0", "new", portsOf(1)[0])
		w.Cable("esx1", "vmnic1", "new", portsOf(1)[1])
		w.settle()
		w.expectNoWrite("A rename")
	},
	"SwitchRenamedOnePortAtATimeKeepsItsBundle": func(w *world, _ vncsim.Style) {
		w.run("a", 1, 10)
		w.poll()
		w.TakeCalls()
		w.Hosts["esx1"] = cloud.Host{Name: "esx1", Switches: []string{"new"}}
		w.PortGroups["pg10"] = cloud.PortGroup{Name: "pg10", Switch: "new", VLAN: 10}
		for i, port := range portsOf(1) {
			w.Cable("esx1", fmt.Sprint("vmnic", i), "new", port)
			if r := w.settle(); len(r.Unmet)+len(r.Findings) > 0 {
				w.Errorf("It finds %v and %v", r.Unmet, r.Findings)
			}
			w.expectNoWrite("A rename")
		}
	},
	"NICMovedToAnotherSwitchLeavesItsBundle": func(w *world, _ vncsim.Style) {
		w.run("a", 1, 10)
		w.poll()
		w.Hosts["esx1"] = cloud.Host{Name: "esx1", Switches: []string{"dvs1", "dvs2"}}
		w.PortGroups["pg20"] = cloud.PortGroup{Name: "pg20", Switch: "dvs2", VLAN: 20}
		w.run("a", 1, 10, 20)
		w.Cable("esx1", "vmnic1", "dvs2", portsOf(1)[1])
		w.poll()
		if diff := cmp.Diff(vncsim.Ports{portsOf(1)[0]: {10}, portsOf(1)[1]: {20}}, w.Ports()); diff != "" {
			w.Errorf("%s", diff)
		}
	},
	"PortWithTwoCablesIsLeftAlone": func(w *world, _ vncsim.Style) {
		w.run("a", 1, 10, 11)
		w.run("b", 2, 20)
		w.poll()
		w.TakeCalls()
		port, nic := []string{"physical-interface", "leaf1", "xe-0/0/1"}, []string{"port", "esx2", "vmnic0"}
		w.refer("ADD", port, nic)
		w.run("a", 1, 10)
		w.expectUnmet(w.settle(), fabricv1.ReasonClash, "more than one cable on leaf1 xe-0/0/1")
		w.expectNoWrite("A stale cable")
		w.refer("DELETE", port, nic)
		w.settle()
		w.expect("it was corrected", vlans{1: {10}, 2: {20}})
	},
	"RenamedHostLosesNothing": func(w *world, _ vncsim.Style) {
		w.run("a", 1, 10)
		w.poll()
		w.TakeCalls()
		w.Hosts["esx1"] = cloud.Host{Name: "esx1.example.org", Switches: []string{"dvs1"}}
		w.expectUnmet(w.settle(), fabricv1.ReasonUncabled, "esx1.example.org")
		w.expectNoWrite("A rename")
	},
	"RetagPassesAnUnreachableHost": func(w *world, _ vncsim.Style) {
		w.run("a", 1, 10)
		w.run("b", 2, 10)
		w.poll()
		w.Hosts["esx2"] = cloud.Host{Name: "esx2", Switches: []string{"dvs1"}, Unreachable: true}
		w.PortGroups["pg10"] = cloud.PortGroup{Name: "pg10", Switch: "dvs1", VLAN: 11}
		w.settle()
		w.expect("the retag", vlans{1: {11}, 2: {10, 11}})
	},
	"RetagWaitsForVCenter": func(w *world, _ vncsim.Style) {
		w.run("a", 1, 10)
		w.poll()
		w.TakeCalls()
		w.PortGroups["pg10"], w.job.Stale = cloud.PortGroup{Name: "pg10", Switch: "dvs1", VLAN: 11}, true
		w.expectUnmet(w.settle(), fabricv1.ReasonClash, "vCenter cannot be read")
		w.expectNoWrite("A stale retag")
	},
	"ContestedVMKeepsItsVLANsAndGainsNone": func(w *world, _ vncsim.Style) {
		w.run("a", 1, 10)
		w.poll()
		w.terms.Source, w.contested = fabricv1.SourceClaims, []string{"a"}
		w.run("a", 1, 10, 20)
		w.settle()
		w.expect("the contest", vlans{1: {10}})
		w.contested = nil
		w.settle()
		w.expect("nobody claimed it", vlans{})
	},
	"SwitchInNoFabricIsUncabled": func(w *world, _ vncsim.Style) {
		w.run("a", 1, 10)
		w.poll()
		w.TakeCalls()
		for _, leaf := range []string{"leaf1", "leaf2"} {
			w.refer("DELETE", []string{"physical-router", leaf}, []string{"fabric", "dc1"})
		}
		w.expectUnmet(w.settle(), fabricv1.ReasonUncabled, "esx1")
		w.expectNoWrite("A switch in no fabric")
	},
	"OthersVLANInAnotherNetworkClashes": func(w *world, style vncsim.Style) {
		w.run("a", 1, 10)
		w.run("b", 2, 10)
		w.poll()
		delete(w.Guests, "b")
		w.settle()
		err := w.Configure(vncsim.VLAN{Fabric: "dc1", Ports: portsOf(3), Group: "by-hand", Network: "manual10", Tag: 10})
		if err != nil && style == vncsim.Enterprise {
			w.expect("the server refused a second network", vlans{1: {10}})
			return
		}
		w.check(err)
		w.run("c", 3, 10)
		w.expectUnmet(w.poll(), fabricv1.ReasonClash, "manual10")
	},
	"OneUnexpectedErrorStopsNothing": func(w *world, _ vncsim.Style) {
		w.run("a", 1, 10)
		w.Intercept(func(c vncsim.Call) (f vncsim.Fault) {
			if c.Write {
				f.Status = http.StatusInternalServerError
			}
			return f
		})
		if r := w.poll(); !r.Failed {
			w.Errorf("The pass ended with %+v", r)
		}
		w.Intercept(nil)
		w.poll()
		w.expect("the same writer tried again", vlans{1: {10}})
	},
	"PortWithNoSwitchInterfaceIsIgnored": func(w *world, _ vncsim.Style) {
		w.Cable("esx1", "vmnic2", "dvs1", "")
		w.run("a", 1, 10)
		if r := w.poll(); len(r.Unmet) > 0 {
			w.Errorf("It finds %v", r.Unmet)
		}
		w.expect("the pass", vlans{1: {10}})
	},
	"VMsWithOneNameAreToldApart": func(w *world, _ vncsim.Style) {
		w.run("a", 1, 10)
		w.Guests["twin"] = w.Guests["a"]
		w.poll()
		delete(w.Guests, "a")
		w.settle()
		w.expect("one went", vlans{1: {10}})
	},
	"HostsLastVLANIsRemoved": func(w *world, _ vncsim.Style) {
		w.byCVFM(1, 10, 0)
		w.job.AdoptCVFM = true
		if r := w.settle(); r.Failed {
			w.Errorf("The pass ended with %+v", r)
		}
		w.expect("the delay", vlans{})
	},
	"RetagKeepsTheNetwork": func(w *world, _ vncsim.Style) {
		w.run("a", 1, 10)
		w.run("b", 2, 10)
		w.poll()
		before := w.Objects()
		w.PortGroups["pg10"] = cloud.PortGroup{Name: "pg10", Switch: "dvs1", VLAN: 11}
		w.pass()
		w.expect("the retag", vlans{1: {11}, 2: {11}})
		if after := w.Objects(); len(after) != len(before) || after[0].Network != "dvs1_pg10" {
			w.Errorf("The objects are now %v", after)
		}
	},
	"OneVLANOnTwoSwitches": func(w *world, style vncsim.Style) {
		w.Cable("esx2", "vmnic0", "dvs2", portsOf(2)[0])
		w.Cable("esx2", "vmnic1", "dvs2", portsOf(2)[1])
		w.run("a", 1, 10)
		w.PortGroups["pg11"] = cloud.PortGroup{Name: "other", Switch: "dvs2", VLAN: 10}
		w.run("b", 2, 11)
		if r := w.poll(); style == vncsim.Enterprise {
			w.expectUnmet(r, fabricv1.ReasonClash, "dvs1_pg10")
			w.expect("the clash", vlans{1: {10}})
		} else {
			w.expect("the pass", vlans{1: {10}, 2: {10}})
		}
	},
	"OthersVLANIsNotSplitOrRetagged": func(w *world, _ vncsim.Style) {
		w.byHand(1, "by-hand", 10)
		w.byHand(3, "", 5)
		w.run("a", 1, 10)
		w.run("b", 2, 10)
		w.run("c", 3, 30)
		r := w.poll()
		w.expectUnmet(r, fabricv1.ReasonClash, "manual10")
		w.expectUnmet(r, fabricv1.ReasonClash, "vpg-internal")
		w.expectNoWrite("A clash")
	},
	"Options": func(w *world, _ vncsim.Style) {
		w.terms.Placement, w.terms.IncludePoweredOff, w.job.Independent = fabricv1.PlacementCluster, true, true
		w.Hosts["esx3"] = cloud.Host{Name: "esx3", Cluster: "other", Switches: []string{"dvs1"}}
		w.run("a", 1, 10)
		w.Guests["a"] = cloud.Guest{Host: "esx1", PortGroups: []string{"pg10"}}
		w.poll()
		w.expect("the pass", vlans{1: {10}, 2: {10}})
		if bundles := slices.DeleteFunc(w.Objects(), func(o vncsim.Object) bool { return o.Type != "virtual-port-group" }); len(bundles) != 4 {
			w.Errorf("Independent uplinks have the bundles %v", bundles)
		}
	},
	"ClaimsStayInsideTheirGrant": func(w *world, _ vncsim.Style) {
		grant := &policy.Grant{Name: "g", Mode: cloudv1.EnforcementExclusive, VLANs: []cloudv1.VLANRange{"10-19"}}
		w.terms.Source, w.grants = fabricv1.SourceClaims, []*policy.Grant{grant}
		w.claimed = map[types.UID][]*policy.Holding{"claim": {{Entity: &policy.Entity{ID: "a"}, Grants: w.grants}}}
		w.run("a", 1, 10, 20)
		w.run("unclaimed", 2, 10)
		w.poll()
		w.expect("the claim", vlans{1: {10}})
		if f := w.job.Findings; len(f) != 1 || f[0].Reason != fabricv1.ReasonOutsideGrant {
			w.Errorf("The findings are %v", f)
		}
		grant.Mode = cloudv1.EnforcementObserve
		w.run("a", 2, 10)
		w.expectUnmet(w.settle(), cloudv1.ReasonObserveMode, "esx2")
		w.expect("a freeze", vlans{1: {10}})
		grant.Mode = cloudv1.EnforcementExclusive
		w.settle()
		w.claimed = nil
		if r := w.pass(); !r.Releasing("claim") || r.Releasing("another") {
			w.Errorf("The wrong claims wait")
		}
		w.settle()
		w.expect("the claim went", vlans{})
	},
	"AdoptionRecreatesNothing": func(w *world, _ vncsim.Style) {
		w.byCVFM(1, 10, 0)
		w.byCVFM(1, 20, 2) // It has no bindings.
		w.byCVFM(2, 10, 1) // It is on no bundle.
		w.byCVFM(9, 90, 0) // It is another vCenter's.
		w.run("a", 1, 10, 20)
		w.PortGroups["pg10"] = cloud.PortGroup{Name: "renamed", Switch: "dvs1", VLAN: 10}
		w.job.AdoptCVFM, w.job.Halt = true, &cloudv1.Finding{Reason: cloudv1.ReasonObserveMode}
		if r := w.poll(); !slices.Contains(r.Preview, "adopt network dvs1_pg10") || r.Obstacle != w.job.Halt {
			w.Errorf("The preview is %q", r.Preview)
		}
		w.expectNoWrite("Observe")
		want := slices.DeleteFunc(w.Objects(), func(o vncsim.Object) bool { return o.Name == "esx2_dvs1_pg10" })
		w.job.Halt = nil
		w.settle()
		if diff := cmp.Diff(want, w.Objects()); diff != "" {
			w.Errorf("Adoption changed objects:\n%s", diff)
		}
		w.run("a", 2, 10)
		w.settle()
		w.expect("the host's last VLAN went", vlans{2: {10}, 9: {90}})
		clear(w.Guests)
		w.job.Leaving = true
		if w.settle().Marked || len(w.Objects()) != 3 {
			w.Errorf("Leaving left %v", w.Objects())
		}
	},
	"NewObjectsFollowCVFMsRecipe": func(w *world, _ vncsim.Style) {
		w.PortGroups["dvportgroup-42"] = cloud.PortGroup{Name: "web", Switch: "dvs1", VLAN: 100}
		w.Guests["a"] = cloud.Guest{Host: "esx1", Running: true, PortGroups: []string{"dvportgroup-42"}}
		w.poll()
		if diff := cmp.Diff([]vncsim.Object{
			{Type: "virtual-machine-interface", Name: "esx1_dvs1_web", UUID: "2adb2613-416e-34b4-8856-a52d4e4c6728", Network: "dvs1_web"},
			{Type: "virtual-network", Name: "dvs1_web", UUID: "ebc0c857-b0f1-3acc-8d54-f4129be0cfbe"},
			{Type: "virtual-port-group", Name: "esx1_dvs1", UUID: "e0549e69-c719-37da-b1ba-9a6caf9c9ef9"},
		}, w.Objects()); diff != "" {
			w.Errorf("%s", diff)
		}
		_, vmi := w.Do(http.MethodGet, "/virtual-machine-interface/2adb2613-416e-34b4-8856-a52d4e4c6728", nil)
		if !strings.Contains(vmi, "baremetal") || !strings.Contains(vmi, "local_link_information") {
			w.Errorf("It lacks a binding: %s", vmi)
		}
	},
	"NamesStayText": func(w *world, _ vncsim.Style) {
		w.PortGroups["pg10"] = cloud.PortGroup{Name: `a:b <"é">/?`, Switch: "dvs1", VLAN: 10}
		w.PortGroups["pg20"] = cloud.PortGroup{Name: `a_b <"é">/?`, Switch: "dvs1", VLAN: 20}
		w.run("a", 1, 10, 20)
		w.Guests["twin"] = cloud.Guest{Name: "a", Host: "esx2", Running: true, PortGroups: []string{"pg10"}}
		w.poll()
		w.expect("the pass", vlans{1: {10, 20}, 2: {10}})
	},
	"AnotherOwnerStopsWritesUntilTakenOver": func(w *world, _ vncsim.Style) {
		w.run("a", 1, 10)
		w.poll()
		w.TakeCalls()
		w.job.Owner = "rebuilt"
		w.restart()
		w.run("a", 2, 10)
		if r := w.settle(); r.Obstacle.Reason != cloudv1.ReasonOtherOwner || !strings.Contains(r.Obstacle.Message, "=us") || len(r.Preview) == 0 {
			w.Errorf("It says %v and plans %q", r.Obstacle, r.Preview)
		}
		w.expectNoWrite("A second owner")
		w.job.Inherits = []string{"us"}
		w.settle()
		w.expect("the take-over", vlans{2: {10}})
	},
	"TwoVCentersShareAFabric": func(w *world, _ vncsim.Style) {
		w.Hosts = map[string]cloud.Host{"esx1": {Name: "esx1"}}
		w.run("a", 1, 10)
		w.poll()
		w.job.Owner, w.Hosts = "second", map[string]cloud.Host{"esx2": {Name: "esx2"}}
		w.PortGroups["pg10"] = cloud.PortGroup{Name: "pg10", Switch: "dvs1", VLAN: 20}
		w.run("a", 2, 10)
		w.restart()
		w.settle()
		w.expect("both have written", vlans{1: {10}, 2: {20}})
	},
	"VLANIsGoneBeforeItsRemoval": func(w *world, _ vncsim.Style) {
		w.run("a", 1, 10)
		w.poll()
		w.Do(http.MethodDelete, "/virtual-machine-interface/"+w.Objects()[0].UUID, nil)
		clear(w.Guests)
		w.job.Delay = 0
		if r := w.pass(); r.Failed || r.Obstacle != nil || r.Releasing("any") {
			w.Errorf("The pass ended with %+v", r)
		}
	},
	"DriftIsRepaired": func(w *world, _ vncsim.Style) {
		w.run("a", 1, 10)
		w.poll()
		w.Do(http.MethodDelete, "/virtual-machine-interface/"+w.Objects()[0].UUID, nil)
		if r := w.poll(); len(r.Repairs) != 1 {
			w.Errorf("The repairs are %q", r.Repairs)
		}
		w.expect("the poll", vlans{1: {10}})
	},
}

func TestStories(t *testing.T) {
	for name, story := range stories {
		for _, dialect := range []vncsim.Dialect{vncsim.R2011, vncsim.R21} {
			for _, style := range []vncsim.Style{vncsim.Enterprise, vncsim.ServiceProvider} {
				t.Run(fmt.Sprint(name, "/", dialect, "/", style), func(t *testing.T) { story(newWorld(t, dialect, style, 3), style) })
			}
		}
	}
}

func TestCallsAtScale(t *testing.T) {
	w := newWorld(t, vncsim.R21, vncsim.Enterprise, 65)
	for n := 1; n <= 64; n++ {
		for vlan := 101; vlan <= 120; vlan++ {
			w.run(fmt.Sprint(n, "-", vlan), n, vlan)
		}
	}
	w.run("mover", 1, 500)
	w.poll()
	w.expectCalls("Filling an empty fabric", 6+21+64+1281+1)

	w.restart()
	w.poll()
	w.expectCalls("A start with nothing to change", 7)
	w.pass()
	w.expectCalls("A pass with nothing to change", 0)
	for _, to := range []int{2, 65} { // The second has no bundle yet.
		w.run("mover", to, 500)
		w.pass()
		w.now = w.now.Add(delay)
		w.pass()
		w.expectCalls("A move", 5)
		if ports := w.Ports(); !slices.Contains(ports[portsOf(to)[1]], 500) || slices.Contains(ports[portsOf(1)[0]], 500) {
			t.Errorf("The VLAN did not follow to host %d", to)
		}
	}
}

// Each call of a busy pass fails in turn, in each way, and then a new process
// must end up with the very same objects.
func TestFailureAtEveryCall(t *testing.T) {
	play := func(at int, fault vncsim.Fault, crash bool) (objects []vncsim.Object, calls int) {
		w := newWorld(t, vncsim.R21, vncsim.Enterprise, 3)
		w.byCVFM(1, 10, 0)
		w.run("a", 2, 10)
		w.run("b", 3, 20)
		w.job.AdoptCVFM, w.job.Delay = true, 0
		w.Intercept(func(vncsim.Call) vncsim.Fault {
			if calls++; calls == at {
				return fault
			} else if calls > at && crash {
				return vncsim.Fault{Status: http.StatusServiceUnavailable}
			}
			return vncsim.Fault{}
		})
		w.poll()
		w.Intercept(nil)
		w.restart()
		w.poll()
		w.expect(fmt.Sprintf("%+v at call %d", fault, at), vlans{2: {10}, 3: {20}})
		return w.Objects(), calls
	}
	want, calls := play(0, vncsim.Fault{}, false)
	for at := 1; at <= calls; at++ {
		for _, fault := range []vncsim.Fault{{HangUp: true}, {Status: http.StatusInternalServerError}, {FailHook: true}} {
			if got, _ := play(at, fault, fault.HangUp); len(got) != len(want) {
				t.Errorf("After %+v at call %d there are %v, not %v", fault, at, got, want)
			}
		}
	}
}
