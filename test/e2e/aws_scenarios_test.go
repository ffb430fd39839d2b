package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"

	cloudv1 "github.com/selvage-project/selvage/apis/cloud/v1alpha1"
	"github.com/selvage-project/selvage/test/sim/awsestate"
	"github.com/selvage-project/selvage/test/sim/awsreach"
	"github.com/selvage-project/selvage/test/sim/awssim"
)

// Each scenario is a fault that users of other tools have reported.

// EC2 returns a rule for all protocols without the ports that it was sent with.
func TestScenario01RuleWithoutPortsIsQuiet(t *testing.T) {
	onBoth(t, func(s *story, aws *awsAccount) {
		shop := aws.openShop("")
		s.awaitReady(s.policy(shop.namespace, "db", `vmSelector: {matchLabels: {app: db}}, ingress: [{from: [{vmSelector: {matchLabels: {app: web}}}]}]`))
		const gre = 47
		aws.wantFlows(passes(shop.web, shop.db, tcp(1)), passes(shop.web, shop.db, awsreach.Traffic{Protocol: gre}), blocked(internet, shop.db, tcp(1)))
		aws.wantQuiet()
	})
}

// EC2 stores a CIDR in its canonical form, which may not be how it was written.
func TestScenario03HostBitsAreClearedAndQuiet(t *testing.T) {
	onBoth(t, func(s *story, aws *awsAccount) {
		shop := aws.openShop("")
		s.awaitReady(s.policy(shop.namespace, "db", `
			vmSelector: {matchLabels: {app: db}},
			ingress: [{from: [{ipBlock: {cidr: 10.4.7.9/16}}, {ipBlock: {cidr: "2001:DB8:0:0::5/64"}}], ports: [{port: 5432}]}]`))

		var stored []string
		for _, g := range aws.groupsOf(shop.db) {
			stored = append(stored, rulesOf("in", g.IpPermissions)...)
		}
		slices.Sort(stored)
		if want := []string{"in tcp 5432-5432 10.4.0.0/16", "in tcp 5432-5432 2001:db8::/64"}; !slices.Equal(stored, want) {
			s.Errorf("Want %q, got %q", want, stored)
		}
		aws.wantQuiet()
	})
}

// EC2 ignores the port of an SCTP rule, and opens them all.
func TestScenario05SCTPPortIsLeftOut(t *testing.T) {
	s := begin(t)
	aws := s.onSimulator()
	shop := aws.openShop("")
	db := shop.protect()
	aws.afterEveryWrite(blocked(shop.web, shop.db, awsreach.SCTP(3868)), passes(shop.web, shop.db, tcp(5432)))

	s.rewrite(db, `vmSelector: {matchLabels: {app: db}}, ingress: [{ports: [{protocol: SCTP, port: 3868}, {port: 3868}, {port: 5432}]}]`)
	s.awaitFalse(db, cloudv1.TypeEnforced, cloudv1.ReasonUnsupported, "SCTP", "3868", "AWS")
	s.awaitFalse(db, xpv2.TypeReady, xpv2.ReasonCreating)
	aws.awaitFlows(passes(shop.web, shop.db, tcp(3868)))
	aws.wantQuiet()
}

// EC2 gives each new group a rule that lets everything out.
func TestScenario07NoGroupIsAttachedWithDefaultEgress(t *testing.T) {
	s := begin(t)
	aws := s.onSimulator()
	// So many peers do not fit as addresses, and need a group that labels them.
	// Every other VM is a peer, so that their addresses do not merge.
	_, err := aws.sim.Region(aws.number, homeRegion).Launch(awssim.Fleet{Count: 80, Subnet: aws.network.Subnet, Groups: []string{aws.wideOpen}, Tags: func(n int) map[string]string {
		return map[string]string{teamTag: s.named("shop"), "app": []string{"web", "idle"}[n%2]}
	}})
	s.check(err)
	shop := aws.openShop("")
	s.awaitReady(s.policy(shop.namespace, "web", `
		vmSelector: {matchLabels: {app: web}},
		egress: [{to: [{vmSelector: {matchLabels: {app: db}}}]}]`))
	aws.afterEveryWrite(
		blocked(shop.web, internet, tcp(443)), blocked(shop.web.overIPv6(), outsider("2001:db8::1"), tcp(443)),
		passes(shop.db, internet, tcp(443)), // Its policy is for ingress only.
	)

	var ports []string
	for i := range 10 {
		ports = append(ports, fmt.Sprintf("{port: %d}", 5432+2*i))
	}
	s.awaitReady(s.policy(shop.namespace, "db", `
		vmSelector: {matchLabels: {app: db}},
		ingress: [{from: [{vmSelector: {matchLabels: {app: web}}}], ports: [`+strings.Join(ports, ", ")+`]}]`))
	aws.wantFlows(shop.protected()...)

	var admitted []string
	for _, g := range aws.groupsOf(shop.db) {
		admitted = append(admitted, rulesOf("in", g.IpPermissions)...)
	}
	for _, g := range aws.groupsOf(shop.web) {
		if slices.Contains(admitted, "in tcp 5432-5432 "+*g.GroupId) {
			return
		}
	}
	t.Errorf("No group labels the peers, so this test shows nothing. The rules are %q.", admitted)
}

// EC2 refuses to set the groups of an instance that has several NICs.
func TestScenario15EveryNICIsCovered(t *testing.T) {
	s := begin(t)
	aws := s.onSimulator()
	shop := aws.openShop("")
	covered := func(nic host) []flow {
		return []flow{passes(shop.web, nic, tcp(5432)), blocked(internet, nic, tcp(5432))}
	}
	second := aws.addNIC(shop.db, "the second NIC")
	aws.reconcile(1)
	db := shop.protect()
	aws.afterEveryWrite(slices.Concat(covered(shop.db), covered(second))...)
	s.awaitVM(shop.namespace, "db", "isolated", isolated)

	aws.user.Deny("ec2:ModifyNetworkInterfaceAttribute")
	third := aws.addNIC(shop.db, "the third NIC")
	s.awaitVM(shop.namespace, "db", "neither enforced nor isolated", func(vm cloudv1.VirtualMachineStatus) bool { return !vm.Enforced && !vm.Isolated })
	s.awaitFalse(db, cloudv1.TypeIsolated, cloudv1.ReasonAccessDenied, "ec2:ModifyNetworkInterfaceAttribute")
	aws.wantFlows(passes(internet, third, tcp(5432)))

	aws.user.Deny()
	s.awaitVM(shop.namespace, "db", "isolated", isolated)
	aws.wantFlows(covered(third)...)
}

// A node with two groups that carry its cluster's tag gets no load balancer.
func TestScenario16ClusterNodesAreSkipped(t *testing.T) {
	s := begin(t)
	aws := s.onMoto()
	clusterGroup := aws.group(awsestate.GroupSpec{
		Name: "nodes", Tags: map[string]string{"kubernetes.io/cluster/blue": "owned"}, Ingress: []awsestate.Rule{awsestate.TCP(10250, everyIPv4)},
	})
	node := aws.launchTagged("node", map[string]string{teamTag: s.named("shop"), "sigs.k8s.io/cluster-api-provider-aws/cluster/blue": "owned"}, clusterGroup)
	shop := aws.openShop("")

	all := s.policy(shop.namespace, "deny-all", `vmSelector: {}`)
	s.awaitReady(all)
	aws.wantFlows(blocked(internet, shop.web, tcp(10250)), passes(internet, node, tcp(10250)))
	if got := aws.layout()[node.ID]; !slices.Equal(got, []string{clusterGroup}) {
		t.Errorf("The node's NIC has %q.", got)
	}
	s.awaitFalse(all, cloudv1.TypeIsolated, cloudv1.ReasonSkipped, node.vm, "Kubernetes cluster")
	s.awaitVM(shop.namespace, "node", "skipped", marked(cloudv1.ReasonSkipped))
}

// A provider that reads its Secret only once needs a restart for each new key.
func TestScenario20RenewedKeyNeedsNoRestart(t *testing.T) {
	s := begin(t)
	aws := s.onSimulator()
	shop := aws.openShop("")
	db := shop.protect()

	renewed := aws.user.NewKey()
	aws.wantNoWrites(func() {
		aws.sim.ExpireKey(aws.key.AccessKeyID, time.Now())
		s.awaitFalse(aws.account, xpv2.TypeReady, cloudv1.ReasonInvalidCredentials)
		s.setCredentials(aws.connection, credentialsFile(renewed))
		s.awaitReady(aws.account)
		aws.reconcile(1)
	})
	aws.wantFlows(shop.protected()...)

	aws.sim.ResetCalls()
	s.rewrite(db, dbFromWeb(6432))
	aws.awaitFlows(passes(shop.web, shop.db, tcp(6432)), blocked(shop.web, shop.db, tcp(5432)))
	if keys := aws.sim.Calls().Product().ByKey(); len(keys) != 1 || keys[renewed.AccessKeyID] == 0 {
		t.Errorf("Want only calls with %s, got %v", renewed.AccessKeyID, keys)
	}
}
