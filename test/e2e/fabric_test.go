package e2e

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	cloudv1 "github.com/selvage-project/selvage/apis/cloud/v1alpha1"
	configv1 "github.com/selvage-project/selvage/apis/config/v1alpha1"
	fabricv1 "github.com/selvage-project/selvage/apis/fabric/v1alpha1"
	"github.com/selvage-project/selvage/test/sim/datacenter"
	"github.com/selvage-project/selvage/test/sim/vncsim"
)

// A site is the examples' data centre, and the objects that connect it.
type site struct {
	*story
	dc                *datacenter.Datacenter
	vcenter, contrail connection
	sync              *fabricv1.VLANSync
}

// onSite connects vCenter and Contrail, with no VLANSync yet.
func (s *story) onSite() *site {
	s.Helper()
	dc, err := datacenter.Start(s.ctx)
	s.check(err)
	s.afterwards = append(s.afterwards, dc.Close)
	s.check(dc.OpenShop(s.ctx))
	f := &site{
		story: s, dc: dc,
		vcenter:  s.newConnection("vcenter", dc.VCenter.URL, datacenter.Credentials, cloudv1.AccountParameters{Provider: cloudv1.ProviderVSphere}),
		contrail: s.newConnection("contrail", dc.Contrail.URL, datacenter.Credentials, cloudv1.AccountParameters{}),
	}
	f.contrail.config.Spec.Contrail = &configv1.ContrailConfig{Keystone: &configv1.Keystone{URL: configv1.URL(dc.Contrail.URL)}}
	s.create(append(f.vcenter.objects(), f.contrail.secret, f.contrail.config)...)
	return f
}

func (f *site) tie(terms string) {
	f.Helper()
	f.sync = &fabricv1.VLANSync{ObjectMeta: metav1.ObjectMeta{Name: f.named("dc1")}}
	f.sync.Spec.ProviderConfigReference = f.contrail.account.Spec.ProviderConfigReference
	decode(f.story, fmt.Sprintf("account: %s, fabric: dc1, removalDelay: 1s, pollInterval: 5s, %s", f.vcenter.account.Name, terms), &f.sync.Spec.ForProvider)
	f.create(f.sync)
	// The story's own clean-up deletes the Secrets first.
	sync := blank(f.sync).(*fabricv1.VLANSync)
	f.Cleanup(func() {
		f.check(client.IgnoreNotFound(f.update(sync, func() { sync.Spec.ForProvider.Enforcement = fabricv1.EnforcementObserve })))
	})
}

// awaitVLANs waits until Contrail has exactly these on the ports of esx1 and esx2.
func (f *site) awaitVLANs(hosts ...[]int) {
	f.Helper()
	want := vncsim.Ports{}
	for i, vlans := range hosts {
		if len(vlans) > 0 {
			want[vncsim.Port(fmt.Sprint("leaf1 xe-0/0/", i+1))], want[vncsim.Port(fmt.Sprint("leaf2 xe-0/0/", i+1))] = vlans, vlans
		}
	}
	f.await(fmt.Sprint("the VLANs ", hosts), func() error {
		if diff := cmp.Diff(want, f.dc.VNC.Ports()); diff != "" {
			return errors.New(diff)
		}
		return nil
	})
}

func TestFabricServesAPolicyWithinItsGrant(t *testing.T) {
	f := begin(t).onSite()
	namespace := f.namespace("shop")
	grant := f.grant(f.vcenter.account, namespace, `match: [{tags: {team: shop}}], vlans: ["100-199"]`)
	f.awaitReady(grant)
	policy := f.policy(namespace, "api", "vmSelector: {matchLabels: {tier: api}}")
	f.awaitFalse(policy, cloudv1.TypeEnforced, fabricv1.ReasonNoVLANSync)

	f.tie("source: Claims, enforcement: Enforce")
	f.awaitReady(policy, f.sync)
	f.awaitVLANs([]int{110})
	f.awaitFalse(policy, cloudv1.TypeIsolated, cloudv1.ReasonNoFirewall, "filters no traffic")
	f.awaitTable([]string{"get", "sg,spv", "-n", namespace}, []string{"api-", "True", " 110 "})
	f.awaitVM(namespace, "stock", "a peer that is not isolated", func(vm cloudv1.VirtualMachineStatus) bool {
		return !vm.Isolated && slices.Equal(vm.Addresses, []string{"192.168.110.10"}) && slices.Equal(vm.Policies, []string{"api"})
	})

	f.check(f.dc.Announce(f.ctx, "stock", "esx2"))
	f.awaitVLANs([]int{110}, []int{110})
	f.check(errors.Join(f.dc.Move(f.ctx, "stock", "esx2"), f.dc.AddNIC(f.ctx, "stock", "finance")))
	f.awaitFalse(policy, cloudv1.TypeEnforced, fabricv1.ReasonOutsideGrant, "VLAN 200")
	f.awaitVLANs(nil, []int{110})
	f.await("status to show the ports", func() error {
		f.check(f.refresh(f.sync))
		if ports := f.sync.Status.AtProvider.SwitchPorts; len(ports) != 2 || ports[0] != (fabricv1.SwitchPort{Host: "esx2", Switch: "leaf1", Port: "xe-0/0/2", VLANs: "110"}) {
			return fmt.Errorf("it has %v", ports)
		}
		return nil
	})

	// A stray prune of all that the platform owns cuts nobody off.
	platform := []client.Object{f.contrail.config, f.vcenter.config, f.vcenter.account, grant, f.sync}
	f.delete(platform...)
	f.awaitDeletionHeld(f.sync, "goes on working")
	f.awaitDeletionHeld(grant, "still select")
	f.awaitVLANs(nil, []int{110})
	f.delete(policy)
	f.awaitGone(platform...)
	if left := f.dc.VNC.Objects(); len(left) > 0 {
		t.Errorf("Contrail still has %v", left)
	}
}

func TestFabricTakesOverFromCVFM(t *testing.T) {
	f := beginAlone(t).onSite()
	f.check(f.dc.VNC.Configure(vncsim.VLAN{
		Fabric: "dc1", Ports: []vncsim.Port{"leaf1 xe-0/0/1", "leaf2 xe-0/0/1"}, Group: "esx1_dvs1", Network: "dvs1_shop", Tag: 110, PortGroupKey: "shop",
	}))
	before := f.dc.VNC.Objects()
	f.tie("source: AllPortGroups, enforcement: Observe, adopt: [CVFM]")
	f.awaitFalse(f.sync, xpv2.TypeReady, cloudv1.ReasonObserveMode)
	if plan := f.sync.Status.AtProvider.Plan; !slices.Contains(plan, "adopt network dvs1_shop") || slices.ContainsFunc(f.dc.VNC.TakeCalls(), isWrite) {
		t.Errorf("Observe wrote, or its plan is wrong: %q", plan)
	}

	f.edit(f.sync, func() { f.sync.Spec.ForProvider.Enforcement = fabricv1.EnforcementEnforce })
	f.awaitReady(f.sync)
	f.awaitVLANs([]int{110}, []int{200})
	f.awaitTable([]string{"get", "vlansync", f.sync.Name}, []string{"True", "dc1", "Enforce", "110,200"})
	if after := f.dc.VNC.Objects(); slices.ContainsFunc(before, func(o vncsim.Object) bool { return !slices.Contains(after, o) }) {
		t.Errorf("Adoption turned %v into %v", before, after)
	}

	f.box.KillProvider()
	f.dc.VNC.TakeCalls()
	f.check(f.dc.PowerOff(f.ctx, "ledger"))
	f.check(f.box.StartProvider(f.ctx))
	f.awaitVLANs([]int{110})
	if writes := slices.DeleteFunc(f.dc.VNC.TakeCalls(), func(c vncsim.Call) bool { return !c.Write }); len(writes) != 1 {
		t.Errorf("The restart should write only the one removal: %v", writes)
	}

	f.delete(f.sync)
	f.awaitDeletionHeld(f.sync, "is deleted too")
	f.delete(f.vcenter.account)
	f.awaitGone(f.sync, f.vcenter.account)
	if left := f.dc.VNC.Objects(); len(left) > 0 {
		t.Errorf("Contrail still has %v", left)
	}
}

func TestFabricHasOneWriterThatCanBePaused(t *testing.T) {
	f := begin(t).onSite()
	f.tie("source: AllPortGroups, enforcement: Enforce")
	f.awaitVLANs([]int{110}, []int{200})

	// With the first paused, any write would be the second's.
	f.edit(f.sync, func() { meta.AddAnnotations(f.sync, map[string]string{meta.AnnotationKeyReconciliationPaused: "true"}) })
	f.awaitFalse(f.sync, xpv2.TypeSynced, xpv2.ReasonReconcilePaused)
	second := &fabricv1.VLANSync{ObjectMeta: metav1.ObjectMeta{Name: f.named("dc1-again")}, Spec: f.sync.Spec}
	f.create(second)
	f.awaitFalse(second, xpv2.TypeReady, fabricv1.ReasonDuplicateSync, f.sync.Name)
	f.dc.VNC.TakeCalls()
	f.check(f.dc.PowerOff(f.ctx, "ledger"))
	var calls []vncsim.Call
	f.await("three polls, which outlast the removal delay", func() error {
		if calls = append(calls, f.dc.VNC.TakeCalls()...); len(calls) < 3*callsPerFabricPoll {
			return fmt.Errorf("there have been %d calls", len(calls))
		}
		return nil
	})
	if slices.ContainsFunc(calls, isWrite) {
		t.Errorf("A paused or a duplicate VLANSync wrote: %v", calls)
	}

	f.delete(second)
	f.awaitGone(second)
	f.edit(f.sync, func() { meta.RemoveAnnotations(f.sync, meta.AnnotationKeyReconciliationPaused) })
	f.awaitVLANs([]int{110})
}

const callsPerFabricPoll = 7

func isWrite(c vncsim.Call) bool { return c.Write }
