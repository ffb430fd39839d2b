package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/selvage-project/selvage/test/sim/awsreach"
	"github.com/selvage-project/selvage/test/sim/datacenter"
	"github.com/selvage-project/selvage/test/sim/vncsim"
)

func onePolicyOnCloudAndFabric(ctx context.Context, s stage) error {
	dc := s.dc
	if err := dc.OpenShop(ctx); err != nil {
		return err
	}

	say("The shop's api tier also has a VM in vCenter: stock, in VLAN 110 on the host esx1.\n" +
		"The platform team connects vCenter and the fabric. The policies stay as they are.")
	if err := errors.Join(s.applyAt(ctx, "examples/vsphere", dc.VCenter.URL), s.applyAt(ctx, "examples/contrail", dc.Contrail.URL)); err != nil {
		return err
	}
	if err := s.show(ctx, `patch vlansync dc1 --type=merge -p {"spec":{"forProvider":{"removalDelay":"2s"}}}`); err != nil {
		return err
	}
	say("The policy api now also puts that VLAN on the ports of esx1, as Contrail reports.\n" +
		"Another team's VM on esx2 is in VLAN 200, which nobody claims.")
	if err := presentPorts(ctx, dc, vlans{1: 110}); err != nil {
		return err
	}
	if err := s.wait(ctx, "--for=jsonpath={.status.atProvider.vlans}=110 switchportvlans -n shop -l crossplane.io/composite=api"); err != nil {
		return err
	}
	if err := s.show(ctx, "get securitygroups,switchportvlans -n shop -l crossplane.io/composite=api"); err != nil {
		return err
	}
	if err := awaitStockAtDatabase(ctx, s); err != nil {
		return err
	}
	say("On AWS, db now admits stock's address on 5432. The VLAN itself filters nothing.")

	say("vCenter announces that stock is moving to esx2. The VLAN gets there first.")
	if err := errors.Join(dc.Announce(ctx, "stock", "esx2"), presentPorts(ctx, dc, vlans{1: 110, 2: 110})); err != nil {
		return err
	}
	say("The VM lands. After the removal delay, the VLAN leaves the ports of esx1.")
	return errors.Join(dc.Move(ctx, "stock", "esx2"), presentPorts(ctx, dc, vlans{2: 110}))
}

func until(ctx context.Context, holds wait.ConditionWithContextFunc) error {
	return wait.PollUntilContextTimeout(ctx, 200*time.Millisecond, 3*time.Minute, true, holds)
}

// vlans holds the VLAN of some hosts, by their number.
type vlans map[int]int

// presentPorts waits until the ports of some hosts carry their VLAN and no other
// port carries any, and shows that.
func presentPorts(ctx context.Context, dc *datacenter.Datacenter, hosts vlans) error {
	want := vncsim.Ports{}
	for n, vlan := range hosts {
		want[vncsim.Port(fmt.Sprint("leaf1 xe-0/0/", n))], want[vncsim.Port(fmt.Sprint("leaf2 xe-0/0/", n))] = []int{vlan}, []int{vlan}
	}
	if err := until(ctx, func(context.Context) (bool, error) { return maps.EqualFunc(want, dc.VNC.Ports(), slices.Equal), nil }); err != nil {
		return fmt.Errorf("the ports carry %v, not %v: %w", dc.VNC.Ports(), want, err)
	}
	fmt.Println()
	for _, port := range slices.Sorted(maps.Keys(want)) {
		fmt.Printf("  %s   VLAN %s\n", port, list(want[port]))
	}
	return nil
}

// awaitStockAtDatabase asks EC2 whether a vSphere VM has become a peer.
func awaitStockAtDatabase(ctx context.Context, s stage) error {
	return until(ctx, func(ctx context.Context) (bool, error) {
		rules, err := s.shop.rules(ctx)
		return err == nil && rules.Inbound(s.shop.nics["db"], netip.MustParseAddr("192.168.110.10"), awsreach.TCP(5432)), err
	})
}
