package e2e

import (
	"encoding/pem"
	"fmt"
	"net/http/httptest"
	"net/netip"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	cloudv1 "github.com/selvage-project/selvage/apis/cloud/v1alpha1"
	"github.com/selvage-project/selvage/test/netpol"
	"github.com/selvage-project/selvage/test/sim/azurereach"
	"github.com/selvage-project/selvage/test/sim/azuresim"
)

// An azureAccount is a story's own subscription on a simulator. It starts with
// one network, and Selvage knows nothing of it until connect is called.
type azureAccount struct {
	*azuresim.Subscription
	connection
	story  *story
	sim    *azuresim.Sim
	subnet azuresim.Subnet
	// open is a security group that admits everything.
	open string
}

func (s *story) onAzure(network netip.Prefix) *azureAccount {
	a := &azureAccount{story: s, sim: azuresim.New(1)}
	a.Subscription = a.sim.AddSubscription()
	a.subnet = a.AddNetwork("prod", network)
	a.open = a.AddGroup("Open",
		azuresim.Rule{Name: "in", Priority: 4000, Direction: azuresim.Inbound, Access: azuresim.Allow},
		azuresim.Rule{Name: "out", Priority: 4000, Direction: azuresim.Outbound, Access: azuresim.Allow})

	server := httptest.NewTLSServer(a.sim)
	s.afterwards = append(s.afterwards, server.Close)
	credentials := a.AddPrincipal(azuresim.Principal{}).CredentialsFile()
	a.connection = s.newConnection("azure", server.URL, string(credentials), cloudv1.AccountParameters{Provider: cloudv1.ProviderAzure})
	a.config.Spec.CABundle = pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	return a
}

// launch starts a wide open VM, and returns its NIC.
func (a *azureAccount) launch(name string, tags map[string]string) azuresim.NIC {
	_, nic := a.AddVM(azuresim.VMSpec{Name: name, Tags: tags, Subnet: a.subnet, Group: a.open})
	return nic
}

// connect lets Selvage in.
func (a *azureAccount) connect() *cloudv1.CloudProviderAccount {
	a.story.Helper()
	a.story.create(a.objects()...)
	a.story.awaitReady(a.account)
	return a.account
}

func TestAzureIsolatesAndGivesBack(t *testing.T) {
	s := begin(t)
	azure, shop := s.onAzure(netpol.Network), s.namespace("shop")
	launch := func(app string) azuresim.NIC { return azure.launch(app, map[string]string{teamTag: shop, "app": app}) }
	web, db, job := launch("web"), launch("db"), launch("job")
	want := func(from azuresim.NIC, port int, admitted bool) {
		s.Helper()
		if azurereach.Read(azure.State()).Connects(from, db, azurereach.TCP(port)) != admitted {
			s.Errorf("%s reaches db on port %d: want %t.", from.ID, port, admitted)
		}
	}
	s.awaitReady(s.grant(azure.connect(), shop, ""))

	const spec = "vmSelector: {matchLabels: {app: db}}, ingress: [{from: [{vmSelector: {matchLabels: {app: web}}}], ports: [{port: 5432}]}]"
	policy := s.policy(shop, "db", spec)
	s.awaitReady(policy)
	s.awaitVM(shop, "db", "isolated", isolated)
	want(web, 5432, true)
	want(job, 5432, false)

	azure.sim.ResetCalls()
	s.rewrite(policy, strings.Replace(spec, "5432", "6432", 1))
	s.await("web to reach db on the new port", func() error {
		if state := azure.State(); !azurereach.Read(state).Connects(web, db, azurereach.TCP(6432)) {
			return fmt.Errorf("the groups are %+v", state.Groups)
		}
		return nil
	})
	s.awaitReady(policy)
	want(web, 5432, false)
	if writes := azure.sim.Calls().Writes(); len(writes) != 1 {
		s.Errorf("The edit took the writes %+v, want one.", writes)
	}

	s.delete(policy)
	s.awaitGone(policy)
	s.await("db to be given back", func() error {
		if state := azure.State(); len(state.Groups) != 1 || len(state.NICs[strings.ToLower(db.ID)].Tags) > 0 {
			return fmt.Errorf("the subscription holds %+v", state)
		}
		return nil
	})
	want(job, 5432, true)
}

func TestAzureNetworkPolicyCases(t *testing.T) {
	playCases(t, func(s *story) caseCloud {
		azure, nics := s.onAzure(netpol.Network), map[*netpol.Workload]azuresim.NIC{}
		address := func(e netpol.End) netip.Addr {
			if e.Workload == nil {
				return e.Address
			}
			return nics[e.Workload].Addresses()[0]
		}
		return caseCloud{
			portless: corev1.ProtocolSCTP, nameless: true,
			tagName: strings.NewReplacer("/", "_").Replace,
			launch: func(w *netpol.Workload, tags map[string]string) {
				nics[w] = azure.launch(fmt.Sprint("vm-", len(nics)), tags)
			},
			connect: azure.connect,
			judge: func() func(netpol.Flow) bool {
				rules := azurereach.Read(azure.State())
				return func(f netpol.Flow) bool {
					traffic := azurereach.Traffic{Protocol: string(f.Protocol), Port: f.Port}
					return (f.From.Workload == nil || rules.Admits(nics[f.From.Workload].ID, true, address(f.To), traffic)) &&
						(f.To.Workload == nil || rules.Admits(nics[f.To.Workload].ID, false, address(f.From), traffic))
				}
			},
		}
	})
}

func TestAzureExamplesAreAdmitted(t *testing.T) {
	begin(t).kubectl("apply", "--dry-run=server", "--filename=examples/azure")
}
