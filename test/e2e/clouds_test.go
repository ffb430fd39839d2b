package e2e

import (
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/selvage-project/selvage/test/sim/awsreach"
	"github.com/selvage-project/selvage/test/sim/azurereach"
	"github.com/selvage-project/selvage/test/sim/gcpreach"
)

// A machine is a VM in any cloud or, with no cloud, only an address.
type machine struct {
	cloud, id, app string
	address        netip.Addr
	remove         func()
}

// threeClouds is a tenant with a grant in each cloud. No two networks overlap.
type threeClouds struct {
	*story
	team  string
	aws   *vpc
	azure *azureAccount
	gcp   *gcpProject
}

// launch starts a wide open VM of an app in each cloud.
func (c threeClouds) launch(name, app string) []machine {
	c.Helper()
	tags := map[string]string{teamTag: c.team, "app": app}
	aws, azure, gcp := c.aws.launchTagged(name, tags), c.azure.launch(name, tags), c.gcp.launch(name, tags)
	return []machine{
		{"AWS", aws.ID, app, aws.Address, func() { c.check(c.aws.estate.Terminate(c.ctx, aws.vm)) }},
		{"Azure", azure.ID, app, azure.Addresses()[0], func() { c.azure.DeleteVM(azure.VM, true) }},
		{"GCP", name, app, netip.MustParseAddr(gcp.Interfaces[0].IPv4), func() { c.gcp.estate.DeleteInstance(name) }},
	}
}

var probedPorts = []int{22, 443, 5432, 7999, 8000, 8080, 8081}

// differFrom tries every pair of machines, within a cloud and across two, against
// the rules at both ends. What should be open depends only on their apps.
func (c threeClouds) differFrom(open func(from, to string) []int, machines []machine) error {
	c.Helper()
	aws, err := awsreach.New(c.aws.region())
	c.check(err)
	azure, gcp := azurereach.Read(c.azure.State()), c.gcp.estate.State()
	admits := func(m machine, direction gcpreach.Direction, peer netip.Addr, port int) bool {
		switch outbound := direction == gcpreach.Egress; {
		case m.cloud == "AWS" && outbound:
			return aws.Outbound(m.id, peer, tcp(port))
		case m.cloud == "AWS":
			return aws.Inbound(m.id, peer, tcp(port))
		case m.cloud == "Azure":
			return azure.Admits(m.id, outbound, peer, azurereach.TCP(port))
		case m.cloud == "GCP":
			return gcpreach.Admits(gcp, m.id, 0, gcpreach.Packet{Direction: direction, Peer: peer, Protocol: ipProtocols[corev1.ProtocolTCP], Port: port})
		}
		return true
	}
	var wrong []error
	for _, from := range machines {
		for _, to := range machines {
			if from.address == to.address {
				continue
			}
			got := slices.DeleteFunc(slices.Clone(probedPorts), func(port int) bool {
				return !admits(from, gcpreach.Egress, to.address, port) || !admits(to, gcpreach.Ingress, from.address, port)
			})
			if want := open(from.app, to.app); !slices.Equal(got, want) {
				wrong = append(wrong, fmt.Errorf("%s %s (%s) reaches %s %s (%s) on %v, not %v", from.cloud, from.app, from.address, to.cloud, to.app, to.address, got, want))
			}
		}
	}
	return errors.Join(wrong...)
}

func TestAzureGCPAndAWSGiveTheSameConnectivity(t *testing.T) {
	s := begin(t)
	account := s.onSimulator()
	c := threeClouds{s, s.namespace("shop"), account.addRegion("us-east-1", "10.1.0.0/16"), s.onAzure(netip.MustParsePrefix("10.2.0.0/16")), s.onGCP()}
	machines := slices.Concat(c.launch("web", "web"), c.launch("api", "api"), c.launch("db", "db"), []machine{
		{app: "stranger", address: internet.Address},
		{app: "office", address: netip.MustParseAddr("192.168.1.10")},
		{app: "guest", address: netip.MustParseAddr("192.168.9.10")},
	})
	s.check(c.differFrom(func(_, _ string) []int { return probedPorts }, machines))

	s.create(slices.Concat(account.objects(), c.azure.objects(), c.gcp.objects())...)
	s.awaitReady(s.grant(account.account, c.team, ""), s.grant(c.azure.account, c.team, ""), s.grant(c.gcp.account, c.team, ""))
	s.policy(c.team, "web", `vmSelector: {matchLabels: {app: web}}, ingress: [{ports: [{port: 443}]}]`)
	s.policy(c.team, "api", `vmSelector: {matchLabels: {app: api}}, policyTypes: [Ingress, Egress],
		ingress: [{from: [{vmSelector: {matchLabels: {app: web}}}], ports: [{port: 8000, endPort: 8080}]}],
		egress: [{to: [{vmSelector: {matchLabels: {app: db}}}], ports: [{port: 5432}]}]`)
	s.policy(c.team, "db", `vmSelector: {matchLabels: {app: db}}, policyTypes: [Ingress, Egress], ingress: [
		{from: [{vmSelector: {matchLabels: {app: api}}}], ports: [{port: 5432}]},
		{from: [{ipBlock: {cidr: 192.168.0.0/16, except: [192.168.9.0/24]}}], ports: [{port: 22}]}]`)

	allowed := map[[2]string][]int{{"web", "api"}: {8000, 8080}, {"api", "db"}: {5432}, {"office", "db"}: {22}}
	outsiders := []string{"stranger", "office", "guest"}
	for _, from := range append(outsiders, "web") {
		allowed[[2]string{from, "web"}] = []int{443}
		for _, to := range outsiders {
			allowed[[2]string{from, to}] = probedPorts
		}
	}
	await := func(what string, machines []machine) {
		s.Helper()
		s.await(what, func() error {
			return c.differFrom(func(from, to string) []int { return allowed[[2]string{from, to}] }, machines)
		})
	}
	await("the policies to hold in every cloud", machines)

	added := c.launch("api-2", "api")
	await("a new VM of each cloud to be a peer in all three", slices.Concat(machines, added))

	for _, m := range added {
		m.remove()
		machines = append(machines, machine{app: "stranger", address: m.address})
	}
	await("their addresses to be strangers once they have gone", machines)
}
