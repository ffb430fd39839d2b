package e2e

import (
	"fmt"
	"net/netip"
	"slices"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	cloudv1 "github.com/selvage-project/selvage/apis/cloud/v1alpha1"
	"github.com/selvage-project/selvage/test/netpol"
	"github.com/selvage-project/selvage/test/sim/awsreach"
	"github.com/selvage-project/selvage/test/sim/awssim"
)

func TestNetworkPolicyCasesOnAWS(t *testing.T) {
	traffic := map[corev1.Protocol]func(int) awsreach.Traffic{
		corev1.ProtocolTCP: awsreach.TCP, corev1.ProtocolUDP: awsreach.UDP, corev1.ProtocolSCTP: awsreach.SCTP,
	}
	playCases(t, func(s *story) caseCloud {
		aws, vms := s.onMoto(), map[*netpol.Workload]host{}
		hostAt := func(e netpol.End) host {
			if e.Workload == nil {
				return outsider(e.Address.String())
			}
			return vms[e.Workload]
		}
		return caseCloud{
			portless: corev1.ProtocolSCTP,
			launch:   func(w *netpol.Workload, tags map[string]string) { vms[w] = aws.launchTagged(w.Name, tags) },
			connect: func() *cloudv1.CloudProviderAccount {
				aws.connect()
				return aws.account
			},
			judge: func() func(netpol.Flow) bool {
				rules, err := awsreach.New(aws.region())
				s.check(err)
				return func(f netpol.Flow) bool {
					return flow{from: hostAt(f.From), to: hostAt(f.To), traffic: traffic[f.Protocol](f.Port)}.admitted(rules)
				}
			},
		}
	})
}

func TestIPv6AndICMP(t *testing.T) {
	onBoth(t, func(s *story, aws *awsAccount) {
		shop := aws.openShop("")
		s.awaitReady(s.policy(shop.namespace, "db", `
			vmSelector: {matchLabels: {app: db}},
			ingress: [
				{from: [{vmSelector: {matchLabels: {app: web}}}], ports: [{port: 5432}, {protocol: ICMP}]},
				{from: [{ipBlock: {cidr: "2001:db8::/48", except: ["2001:db8:0:8000::/49"]}}], ports: [{port: 443}]},
				{ports: [{protocol: ICMP, icmp: {type: 3, code: 4}}, {protocol: ICMPv6, icmp: {type: 2}}]}],
			egress: [{to: [{ipBlock: {cidr: "2001:db8:53::/64"}}], ports: [{protocol: UDP, port: 53}]}]`))

		web6, db6 := shop.web.overIPv6(), shop.db.overIPv6()
		office, guest, dns := outsider("2001:db8:0:7fff::1"), outsider("2001:db8:0:8000::1"), outsider("2001:db8:53::1")
		aws.wantFlows(
			passes(shop.web, shop.db, tcp(5432)), passes(web6, db6, tcp(5432)), blocked(web6, db6, tcp(22)),
			passes(office, db6, tcp(443)), blocked(guest, db6, tcp(443)), blocked(internet, shop.db, tcp(443)),
			passes(db6, dns, awsreach.UDP(53)), blocked(db6, office, awsreach.UDP(53)), blocked(shop.db, internet, awsreach.UDP(53)),

			// With no type, ICMP covers both families.
			passes(shop.web, shop.db, awsreach.ICMP(8, 0)), passes(web6, db6, awsreach.ICMPv6(128, 0)),
			blocked(internet, shop.db, awsreach.ICMP(8, 0)), blocked(guest, db6, awsreach.ICMPv6(128, 0)),
			// With one, each family has its own numbers.
			passes(internet, shop.db, awsreach.ICMP(3, 4)), blocked(internet, shop.db, awsreach.ICMP(3, 3)), blocked(internet, shop.db, awsreach.ICMP(2, 0)),
			passes(guest, db6, awsreach.ICMPv6(2, 0)), blocked(guest, db6, awsreach.ICMPv6(3, 4)),
		)
		aws.wantQuiet()
	})
}

func TestPeersFollowTheCloud(t *testing.T) {
	s := begin(t)
	aws := s.onMoto()
	shop := aws.openShop("")
	shop.protect()

	second := aws.launchTagged("second", map[string]string{teamTag: shop.namespace, "app": "web"})
	impostor := aws.launchTagged("impostor", map[string]string{teamTag: "another", "app": "web"})
	s.check(aws.estate.Tag(s.ctx, shop.web.vm, map[string]string{"app": "retired"}))
	aws.awaitFlows(passes(second, shop.db, tcp(5432)), blocked(impostor, shop.db, tcp(5432)), blocked(shop.web, shop.db, tcp(5432)))

	s.check(aws.estate.Terminate(s.ctx, second.vm))
	aws.awaitFlows(blocked(second.fromAfar(), shop.db, tcp(5432)), blocked(internet, shop.db, tcp(5432)))
	s.await("the terminated VM to leave the inventory", func() error {
		var vms cloudv1.VirtualMachineList
		if s.check(s.kube.List(s.ctx, &vms, client.InNamespace(shop.namespace))); len(vms.Items) != 2 {
			return fmt.Errorf("it has %d VMs", len(vms.Items))
		}
		return nil
	})
}

// It runs alone because its policy admits every tenant in the cluster.
func TestEmptyNamespaceSelectorAdmitsEveryTenant(t *testing.T) {
	s := beginAlone(t)
	aws := s.onSimulator()
	data := s.namespace("data")
	etl, nobodys := aws.launch(data, "etl"), aws.launch("nobody", "stray")
	shop := aws.openShop("")
	s.awaitReady(s.grant(aws.account, data, ""))

	s.awaitReady(s.policy(shop.namespace, "db", `vmSelector: {matchLabels: {app: db}}, ingress: [{from: [{namespaceSelector: {}}]}]`))
	aws.wantFlows(passes(etl, shop.db, tcp(1)), passes(shop.web, shop.db, tcp(1)), blocked(nobodys, shop.db, tcp(1)), blocked(internet, shop.db, tcp(1)))
}

func TestIPBlockMatchesVMsAndRulesNameTheirPolicy(t *testing.T) {
	s := begin(t)
	aws := s.onMoto()
	shop := aws.openShop("")
	s.awaitReady(s.policy(shop.namespace, "by-address", fmt.Sprintf(
		`vmSelector: {matchLabels: {app: db}}, ingress: [{from: [{ipBlock: {cidr: %s}}], ports: [{port: 5432}]}]`, netip.PrefixFrom(shop.web.Address, 32))))
	aws.wantFlows(shop.protected()...)

	if !slices.ContainsFunc(aws.groupsOf(shop.db), func(g types.SecurityGroup) bool {
		return len(g.IpPermissions) == 1 && containsAll(*g.IpPermissions[0].IpRanges[0].Description, "by-address")
	}) {
		t.Error("No rule's description names the policy.")
	}
}

func TestLoadBalancersAndDatabasesArePeers(t *testing.T) {
	s := begin(t)
	aws := s.onSimulator()
	region, namespace := aws.sim.Region(aws.number, homeRegion), s.named("shop")
	_, err := region.AddLoadBalancer(awssim.LoadBalancer{Name: "front", Subnets: []string{aws.network.Subnet}, Tags: map[string]string{teamTag: namespace, "role": "front"}})
	s.check(err)
	_, err = region.AddDatabase(awssim.Database{Name: "orders", Subnet: aws.network.Subnet, Tags: map[string]string{teamTag: namespace, "role": "store"}})
	s.check(err)
	services := map[string]host{}
	for _, nic := range region.State().Interfaces {
		if *nic.Description == "RDSNetworkInterface" {
			services["orders"] = outsider(*nic.PrivateIpAddress)
		} else {
			services["front"] = outsider(*nic.PrivateIpAddress)
		}
	}
	front, orders := services["front"], services["orders"]
	shop := aws.openShop("")

	s.awaitReady(s.policy(namespace, "web", `
		vmSelector: {matchLabels: {app: web}},
		ingress: [{from: [{serviceSelector: {matchLabels: {role: front}}}], ports: [{port: 8080}]}],
		egress: [{to: [{serviceSelector: {matchLabels: {role: store}}}], ports: [{port: 5432}]}]`))
	aws.wantFlows(
		passes(front, shop.web, tcp(8080)), blocked(orders, shop.web, tcp(8080)), blocked(shop.db, shop.web, tcp(8080)),
		passes(shop.web, orders, tcp(5432)), blocked(shop.web, front, tcp(5432)), blocked(shop.web, shop.db, tcp(5432)),
	)
	s.awaitTable([]string{"get", "nsvc", "-n", namespace},
		[]string{"front", "LoadBalancer", front.name}, []string{"orders", "Database", orders.name})

	s.check(region.RemoveLoadBalancer("front"))
	aws.awaitFlows(blocked(front, shop.web, tcp(8080)), passes(shop.web, orders, tcp(5432)))
	s.awaitTable([]string{"get", "nsvc", "-n", namespace}, []string{"orders"})
}
