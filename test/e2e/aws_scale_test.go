package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/selvage-project/selvage/test/sim/awsestate"
	"github.com/selvage-project/selvage/test/sim/awssim"
)

// The simulator refuses whatever exceeds AWS's default quotas.
func TestThirtyPoliciesOnOneNIC(t *testing.T) {
	const count = 30
	s := begin(t)
	aws := s.onSimulator()
	namespace := s.namespace("shop")
	tags := map[string]string{teamTag: namespace}
	var clients []host
	for i := range count {
		tags[fmt.Sprint("serves-", i)] = "yes"
		clients = append(clients, aws.launch(namespace, fmt.Sprint("client-", i)))
	}
	hub := aws.launchTagged("hub", tags)
	aws.connect()
	s.awaitReady(s.grant(aws.account, namespace, ""))

	var policies []conditioned
	for i := range count {
		policies = append(policies, s.policy(namespace, fmt.Sprint("service-", i), fmt.Sprintf(`
			vmSelector: {matchLabels: {serves-%[1]d: "yes"}},
			ingress: [{from: [{vmSelector: {matchLabels: {app: client-%[1]d}}}], ports: [{port: %[2]d}, {protocol: UDP, port: %[2]d}]}]`, i, 8000+2*i)))
	}
	s.awaitReady(policies...)

	var flows []flow
	for i, client := range clients {
		for j := range count {
			flows = append(flows, flow{client, hub, tcp(8000 + 2*j), i == j}, flow{client.overIPv6(), hub.overIPv6(), tcp(8000 + 2*j), i == j})
		}
	}
	aws.wantFlows(flows...)
	t.Logf("The NIC has %d groups.", len(aws.groupsOf(hub)))
}

func TestEditOnAHundredNICsCostsTwoWrites(t *testing.T) {
	s := begin(t)
	aws := s.onSimulator()
	region := aws.sim.Region(aws.number, homeRegion)
	_, err := region.Launch(awssim.Fleet{Count: 99, Subnet: aws.network.Subnet, Groups: []string{aws.wideOpen}, Tags: func(int) map[string]string {
		return map[string]string{teamTag: s.named("shop"), "app": "db"}
	}})
	s.check(err)
	shop := aws.openShop("")
	db := shop.protect()

	writes := aws.writesDuring(func() {
		s.rewrite(db, dbFromWeb(6432))
		s.awaitReady(db)
		aws.reconcile(2)
	})
	t.Logf("The edit cost %d writes.", len(writes))
	if len(writes) > 2 {
		t.Errorf("Want at most 2 writes, got:\n%s", strings.Join(writes, "\n"))
	}
	var flows []flow
	for _, nic := range region.State().Interfaces {
		if member := (host{name: "db", NIC: awsestate.NIC{ID: *nic.NetworkInterfaceId, Address: outsider(*nic.PrivateIpAddress).Address}}); member.ID != shop.web.ID {
			flows = append(flows, passes(shop.web, member, tcp(6432)), blocked(shop.web, member, tcp(5432)))
		}
	}
	if len(flows) != 2*100 {
		t.Fatalf("The class has %d NICs.", len(flows)/2)
	}
	aws.wantFlows(flows...)
}

// It runs alone because it is timed.
func TestTenEditsAreInForceWithinThirtySeconds(t *testing.T) {
	s := beginAlone(t)
	aws := s.onMoto()
	shop := aws.openShop("")
	db := shop.protect()

	// Each edit opens one more port.
	last := 6000
	edit := func() {
		last++
		s.rewrite(db, fmt.Sprintf(`vmSelector: {matchLabels: {app: db}}, ingress: [{ports: [{port: 6000, endPort: %d}]}]`, last))
	}
	inForce := func() error {
		return judge(aws.region(), []flow{passes(shop.web, shop.db, tcp(last)), blocked(shop.web, shop.db, tcp(last+1))})
	}
	tenEdits := func(when string) {
		for range 10 {
			edit()
		}
		edited := time.Now()
		s.await("the last edit", inForce)
		took := time.Since(edited).Round(10 * time.Millisecond)
		if t.Logf("Ten edits %s were in force after %s.", when, took); took > 30*time.Second {
			t.Error("That is more than 30 seconds.")
		}
	}
	tenEdits("of a new policy")

	// Edits that come back to back are merged on their way. Those that each wait
	// for the one before soon open Crossplane's circuit breaker, which drops events.
	open := func() bool { return db.GetCondition("Responsive").Status == corev1.ConditionFalse }
	for edits := 0; !open(); edits++ {
		if edits == 100 {
			t.Fatal("The circuit breaker does not open.")
		}
		edit()
		s.await("the edit, or the circuit breaker", func() error {
			if s.check(s.refresh(db)); open() {
				return nil
			}
			return inForce()
		})
	}
	tenEdits("with the circuit breaker open")
}
