package e2e

import (
	"fmt"
	"net/http/httptest"
	"net/netip"
	"strings"
	"sync/atomic"
	"testing"

	corev1 "k8s.io/api/core/v1"

	cloudv1 "github.com/selvage-project/selvage/apis/cloud/v1alpha1"
	"github.com/selvage-project/selvage/test/netpol"
	"github.com/selvage-project/selvage/test/sim/gcpreach"
	"github.com/selvage-project/selvage/test/sim/gcpsim"
)

// A gcpProject is a story's own project on a simulator, with one network that
// is wide open. Selvage knows nothing of it until connect is called.
type gcpProject struct {
	*story
	connection
	estate  *gcpsim.Project
	network string
	last    netip.Addr
}

var gcpProjects atomic.Int32

var ipProtocols = map[corev1.Protocol]int{corev1.ProtocolTCP: 6, corev1.ProtocolUDP: 17, corev1.ProtocolSCTP: 132}

func (s *story) onGCP() *gcpProject {
	id, sim := fmt.Sprint("project-", gcpProjects.Add(1)), gcpsim.New()
	server := httptest.NewServer(sim)
	s.afterwards = append(s.afterwards, server.Close)
	p := &gcpProject{story: s, estate: sim.Project(id), last: netpol.Network.Addr().Next()}
	p.network = p.estate.AddNetwork("prod", netpol.Network.String(), "")
	p.estate.PutFirewall(gcpsim.Firewall{Name: "open", Network: p.network, Allowed: []gcpsim.Service{{Protocol: "all"}}})
	p.connection = s.newConnection(id, server.URL, string(p.estate.AddAccount("selvage").Key()), cloudv1.AccountParameters{Provider: cloudv1.ProviderGCP})
	return p
}

func (p *gcpProject) connect() *cloudv1.CloudProviderAccount {
	p.Helper()
	p.create(p.objects()...)
	p.awaitReady(p.account)
	return p.account
}

func (p *gcpProject) launch(name string, labels map[string]string) gcpsim.Instance {
	p.last = p.last.Next()
	return p.estate.AddInstance(gcpsim.Instance{Name: name, Labels: labels, Interfaces: []gcpsim.Interface{gcpsim.NIC(p.network, p.last.String())}})
}

// awaitTCP waits until the rules let one VM connect to another, or do not.
func (p *gcpProject) awaitTCP(passes bool, from, to string, port int) {
	p.Helper()
	p.await(fmt.Sprintf("%s => %s on TCP %d to pass: %t", from, to, port, passes), func() error {
		if state := p.estate.State(); gcpreach.Connects(state, from, to, ipProtocols[corev1.ProtocolTCP], port) != passes {
			return fmt.Errorf("the rules are %v", state.Firewalls)
		}
		return nil
	})
}

func TestGCPPolicyFromCreationToDeletion(t *testing.T) {
	s := begin(t)
	gcp, shop := s.onGCP(), s.namespace("shop")
	for _, app := range []string{"web", "db", "job"} {
		gcp.launch(app, map[string]string{teamTag: shop, "app": app})
	}
	s.awaitReady(s.grant(gcp.connect(), shop, ""))
	db := s.policy(shop, "db", `vmSelector: {matchLabels: {app: db}}, ingress: [{from: [{vmSelector: {matchLabels: {app: web}}}], ports: [{port: 5432}]}]`)
	s.awaitReady(db)
	s.awaitVM(shop, "db", "isolated", isolated)
	gcp.awaitTCP(true, "web", "db", 5432)
	gcp.awaitTCP(false, "job", "db", 5432)

	gcp.launch("web-2", map[string]string{teamTag: shop, "app": "web"})
	gcp.awaitTCP(true, "web-2", "db", 5432)

	gcp.estate.PutFirewall(gcpsim.Firewall{Name: "lockdown", Network: gcp.network, Priority: new(10), Denied: []gcpsim.Service{{Protocol: "tcp"}}})
	s.awaitFalse(db, cloudv1.TypeEnforced, cloudv1.ReasonShadowed, "lockdown")
	gcp.estate.DeleteFirewall("lockdown")

	s.delete(db)
	s.awaitGone(db)
	s.await("the rules and the tag to go", func() error {
		if state := gcp.estate.State(); len(state.Firewalls) > 1 || len(state.Instances["db"].Tags.Items) > 0 {
			return fmt.Errorf("the project has %v", state)
		}
		return nil
	})
}

func TestGCPExamplesAreAdmitted(t *testing.T) {
	if out := begin(t).kubectl("apply", "--dry-run=server", "--filename=examples/gcp"); strings.Count(out, "server dry run") != 4 {
		t.Errorf("Want four objects, got: %s", out)
	}
}

func TestGCPNetworkPolicyCases(t *testing.T) {
	playCases(t, func(s *story) caseCloud {
		gcp, vms := s.onGCP(), map[*netpol.Workload]gcpsim.Instance{}
		return caseCloud{
			portless: corev1.ProtocolSCTP,
			launch: func(w *netpol.Workload, tags map[string]string) {
				vms[w] = gcp.launch(fmt.Sprint("vm-", len(vms)), tags)
			},
			connect: gcp.connect,
			judge: func() func(netpol.Flow) bool {
				state := gcp.estate.State()
				admits := func(at netpol.End, direction gcpreach.Direction, peer netpol.End, f netpol.Flow) bool {
					if peer.Workload != nil {
						peer.Address = netip.MustParseAddr(vms[peer.Workload].Interfaces[0].IPv4)
					}
					packet := gcpreach.Packet{Direction: direction, Peer: peer.Address, Protocol: ipProtocols[f.Protocol], Port: f.Port}
					return at.Workload == nil || gcpreach.Admits(state, vms[at.Workload].Name, 0, packet)
				}
				return func(f netpol.Flow) bool {
					return admits(f.From, gcpreach.Egress, f.To, f) && admits(f.To, gcpreach.Ingress, f.From, f)
				}
			},
		}
	})
}
