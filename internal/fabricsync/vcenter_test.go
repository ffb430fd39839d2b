package fabricsync_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/vmware/govmomi/vim25/types"

	cloudv1 "github.com/selvage-project/selvage/apis/cloud/v1alpha1"
	fabricv1 "github.com/selvage-project/selvage/apis/fabric/v1alpha1"
	"github.com/selvage-project/selvage/test/sim/datacenter"
	"github.com/selvage-project/selvage/test/sim/vncsim"
)

func TestVMLifecycle(t *testing.T) {
	s := newSite(t)
	s.do(s.AddVM(s.ctx, "cache", "esx2", "shop"))
	s.expect("a VM was created", vlans{1: {110}, 2: {110, 200}})
	s.do(s.PowerOff(s.ctx, "cache"))
	s.expect("it was powered off", vlans{1: {110}, 2: {200}})
	s.do(s.PowerOn(s.ctx, "cache"))
	s.expect("it was powered on", vlans{1: {110}, 2: {110, 200}})
	s.do(s.AddNIC(s.ctx, "stock", "finance"))
	s.expect("a NIC was added", vlans{1: {110, 200}, 2: {110, 200}})
	s.do(s.RemoveNIC(s.ctx, "stock", "shop"))
	s.expect("a NIC was removed", vlans{1: {200}, 2: {110, 200}})
	s.do(s.Move(s.ctx, "cache", "esx1"))
	s.expect("a VM moved", vlans{1: {110, 200}, 2: {200}})
	s.do(s.PowerOff(s.ctx, "cache"), s.Destroy(s.ctx, "cache"))
	s.expect("it was deleted", vlans{1: {200}, 2: {200}})
}

func TestPortGroupLifecycle(t *testing.T) {
	s := newSite(t)
	s.do(s.AddPortGroup(s.ctx, datacenter.Switch, "web", datacenter.Tag(10)), s.AddNIC(s.ctx, "stock", "web"))
	s.expect("a port group was created", vlans{1: {10, 110}, 2: {200}})
	before := s.VNC.Objects()
	s.do(s.Rename(s.ctx, "web", "www"), s.AddNIC(s.ctx, "ledger", "www"))
	s.expect("it was renamed", vlans{1: {10, 110}, 2: {10, 200}})
	if after := s.VNC.Objects(); len(after) != len(before)+1 || slices.ContainsFunc(before, func(o vncsim.Object) bool { return !slices.Contains(after, o) }) {
		t.Errorf("A rename changed objects:\n%v\n%v", before, after)
	}
	s.Retag("www", datacenter.Tag(20))
	s.expect("it was retagged", vlans{1: {20, 110}, 2: {20, 200}})
	s.Retag("www", datacenter.Trunk())
	s.awaitFinding(cloudv1.ReasonUnsupported, "a trunk")
	s.expect("it became a trunk", vlans{1: {110}, 2: {200}})
	s.Retag("www", datacenter.Private(30))
	s.awaitFinding(cloudv1.ReasonUnsupported, "a private VLAN")
	s.Retag("www", datacenter.Tag(30))
	s.expect("it had one VLAN again", vlans{1: {30, 110}, 2: {30, 200}})
	s.do(s.Destroy(s.ctx, "www"))
	s.expect("it was deleted while in use", vlans{1: {110}, 2: {200}})
	s.awaitNoObject("dvs1_web")
}

func (s *site) awaitNoObject(name string) {
	s.Helper()
	s.await("the last use of "+name, func() string {
		if slices.ContainsFunc(s.VNC.Objects(), func(o vncsim.Object) bool { return o.Name == name }) {
			return "it is still there"
		}
		return ""
	})
}

func TestHostsSwitchesAndCables(t *testing.T) {
	s := newSite(t)
	allow := s.forbidWrites()
	s.do(s.AddHost(s.ctx, "esx3"), s.AddVM(s.ctx, "cache", "esx3", "shop"))
	s.awaitFinding(fabricv1.ReasonUncabled, "esx3")
	allow()
	s.Cable("esx3", datacenter.Switch)
	s.expect("the new host was cabled", vlans{1: {110}, 2: {200}, 3: {110}})
	s.Cable("esx3", datacenter.Switch)
	s.expect("it was recabled", vlans{1: {110}, 2: {200}, 4: {110}})

	s.Cable("esx1", "dvs2")
	s.do(s.AddSwitch(s.ctx, "dvs2"), s.AddPortGroup(s.ctx, "dvs2", "backup", datacenter.Tag(300)), s.AddNIC(s.ctx, "stock", "backup"))
	s.expect("a switch was added", vlans{1: {110}, 2: {200}, 4: {110}, 5: {300}})
	s.do(s.RemoveNIC(s.ctx, "stock", "backup"), s.Destroy(s.ctx, "backup"), s.Destroy(s.ctx, "dvs2"))
	s.expect("it was removed", vlans{1: {110}, 2: {200}, 4: {110}})

	s.do(s.PowerOff(s.ctx, "cache"), s.Destroy(s.ctx, "cache"), s.Destroy(s.ctx, "esx3"))
	s.expect("the host was removed", vlans{1: {110}, 2: {200}})
	s.awaitNoObject("esx3_dvs1")
}

func TestAnnouncedMoves(t *testing.T) {
	s := newSite(t)
	s.do(s.Announce(s.ctx, "stock", "esx2"))
	s.expect("a migration was announced", vlans{1: {110}, 2: {110, 200}})
	s.do(s.Post(s.ctx, &types.VmFailedMigrateEvent{VmEvent: s.About("stock")}))
	s.expect("it failed", vlans{1: {110}, 2: {200}})
	s.do(s.AnnounceEncrypted(s.ctx, "stock", "esx2"))
	s.expect("an encrypted one was announced", vlans{1: {110}, 2: {110, 200}})

	// A migration can bring a removal event and a passing rename. Neither matters.
	allow := s.forbidWrites()
	s.do(s.Post(s.ctx, &types.VmRemovedEvent{VmEvent: s.About("stock")}), s.Rename(s.ctx, "stock", "%2fvmfs%2fvolumes%2fstock.vmx"))
	s.awaitGuest("/vmfs/volumes/stock.vmx")
	allow()
	s.do(s.Move(s.ctx, "stock", "esx2"))
	s.expect("the VM landed", vlans{2: {110, 200}})

	s.do(s.Announce(s.ctx, "stock", "esx1"), s.Move(s.ctx, "stock", "esx1"), s.PowerOff(s.ctx, "stock"), s.Destroy(s.ctx, "stock"))
	s.expect("it vanished while its move was handled", vlans{2: {200}})
}

func (s *site) awaitGuest(name string) {
	s.Helper()
	s.await("a change to VM "+name, func() string {
		guests := s.accounts.Report("vcenter").Site.Placement.Guests
		for _, g := range guests {
			if g.Name == name {
				return ""
			}
		}
		return fmt.Sprint(guests)
	})
}

func TestLosingVCenterRemovesNothing(t *testing.T) {
	s := newSite(t)
	s.do(s.EndLogins(s.ctx), s.Move(s.ctx, "stock", "esx2"))
	s.expect("the login expired", vlans{2: {110, 200}})
	s.do(s.Move(s.ctx, "stock", "esx1"))
	s.expect("a move under the new login", vlans{1: {110}, 2: {200}})

	allow := s.forbidWrites()
	s.do(s.StopVCenter(s.ctx), s.PowerOff(s.ctx, "ledger"))
	s.awaitFinding(cloudv1.ReasonStale, "vCenter")
	s.stop()
	s.start()
	s.awaitFinding(cloudv1.ReasonStale, "has not been read")
	allow()
	s.VCenterDown.Store(false)
	s.expect("vCenter came back", vlans{1: {110}})

	s.SetConnection("esx1", types.HostSystemConnectionStateNotResponding)
	s.do(s.PowerOff(s.ctx, "stock"), s.PowerOn(s.ctx, "ledger"))
	s.expect("a host stopped responding", vlans{1: {110}, 2: {200}})
	s.SetConnection("esx1", types.HostSystemConnectionStateConnected)
	s.expect("it came back", vlans{2: {200}})
}

func TestVLANsFollowWhileTagsAreDown(t *testing.T) {
	s := newSite(t)
	s.TagsDown.Store(true)
	s.do(s.AddVM(s.ctx, "cache", "esx2", "shop"))
	s.expect("a VM was created", vlans{1: {110}, 2: {110, 200}})
	s.awaitFinding(cloudv1.ReasonStale, "the VMs of vCenter")
}

// Scenario 36.
func TestMoveWhileSelvageIsDown(t *testing.T) {
	s := newSite(t)
	s.stop()
	if logins, err := s.Logins(s.ctx); err != nil || len(logins) > 0 {
		t.Errorf("Stopping left the logins %v: %v", logins, err)
	}
	s.do(s.Move(s.ctx, "stock", "esx2"))
	s.VNC.AfterWrite(func(_ vncsim.Call, ports vncsim.Ports) {
		if !slices.Contains(ports["leaf1 xe-0/0/2"], 110) || !slices.Contains(ports["leaf2 xe-0/0/2"], 110) {
			t.Errorf("The destination did not come first: %v", ports)
		}
	})
	s.start()
	s.expect("the restart", vlans{2: {110, 200}})
}
