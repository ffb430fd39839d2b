package gcp

import (
	"fmt"
	"net/netip"
	"testing"

	cloudv1 "github.com/selvage-project/selvage/apis/cloud/v1alpha1"
	"github.com/selvage-project/selvage/test/conformance"
	"github.com/selvage-project/selvage/test/sim/gcpsim"
)

func TestInventory(t *testing.T) {
	tell(t, conformance.Setup{}, func(w *conformance.World, p *project) {
		p.sim.Configure(func(s *gcpsim.Settings) { s.PageSize = 1 })
		labels := map[string]string{"team": "a"}
		nic := gcpsim.NIC(p.network, "10.1.5.1", "fd20:1::5", "10.1.5.2")
		nic.Aliases = append(nic.Aliases, gcpsim.Alias{Range: "10.1.6.0/24"})
		p.AddInstance(gcpsim.Instance{Name: "stopped", Status: "TERMINATED", Labels: labels, Interfaces: []gcpsim.Interface{nic}})
		p.AddInstance(gcpsim.Instance{Name: "abroad", Zone: "europe-west1-b", Labels: labels, Interfaces: []gcpsim.Interface{gcpsim.NIC(p.network, "10.1.7.1")}})
		p.AddForwardingRule(gcpsim.ForwardingRule{Name: "inner", Region: gcpsim.Region, Network: p.network, Address: "10.1.8.1", Scheme: "INTERNAL", Labels: labels})
		p.AddForwardingRule(gcpsim.ForwardingRule{Name: "outer", Address: "203.0.113.1", Scheme: "EXTERNAL_MANAGED", Labels: labels})
		p.AddDatabase("orders", p.network, "10.200.0.3", labels)
		p.AddDatabase("public", "", "", labels)
		w.EditAccount(func(a *cloudv1.CloudProviderAccount) { a.Spec.ForProvider.Regions = []string{gcpsim.Region} })
		w.Grant("a", exclusive)
		w.Settle()

		got := map[string]string{}
		for _, h := range w.Report().Holdings {
			var addresses []netip.Addr
			for _, nic := range h.NICs {
				addresses = append(addresses, nic.Addresses...)
			}
			got[h.Name] = fmt.Sprintf("%s|%s|%s|%s|%s|%t", h.Kind, h.Region, w.Report().Snapshot.Networks[h.Network].Name, h.State, addresses, h.Unaddressed != "")
		}
		expect(w.T, "Inventory", got, map[string]string{
			"stopped": "VM|us-central1|main|TERMINATED|[10.1.5.1 10.1.5.2 fd20:1::5]|false",
			"inner":   "LoadBalancer|us-central1|main||[10.1.8.1]|false",
			"outer":   "LoadBalancer|global|||[]|true",
			"orders":  "Database|us-central1|main|RUNNABLE|[10.200.0.3]|false",
			"public":  "Database|us-central1||RUNNABLE|[]|true",
		})
	})
}

func TestAPartialListRemovesNothing(t *testing.T) {
	secondPage := func(c gcpsim.Call) gcpsim.Fault {
		return map[bool]gcpsim.Fault{true: gcpsim.InternalError()}[c.Page == 2]
	}
	for mention, harm := range map[string]func(*project){
		"zones/us-central1-a": func(p *project) { p.SetUnreachable("zones/" + gcpsim.Zone) },
		"regions/us-central1": func(p *project) { p.SetUnreachable("regions/" + gcpsim.Region) },
		"status 503":          func(p *project) { p.inject(secondPage) },
		"is not enabled":      func(p *project) { p.inject(gcpsim.On("sql.instances.list", gcpsim.Refuse(403, "accessNotConfigured"))) },
	} {
		t.Run(mention, func(t *testing.T) {
			tell(t, conformance.Setup{}, func(w *conformance.World, p *project) {
				p.sim.Configure(func(s *gcpsim.Settings) { s.PageSize = 2 })
				p.AddDatabase("orders", p.network, "10.200.0.3", map[string]string{"team": "a"})
				w.Apply("a", "sql", admit("db", 80, cloudv1.Peer{ServiceSelector: &cloudv1.Selector{}}))
				w.Launch("a", "web")
				w.Launch("a", "web")
				db := w.Launch("a", "db")
				w.Grant("a", exclusive)
				w.Settle()
				harm(p)
				w.ExpectNoWrite()
				w.Expect(true, db, netip.MustParseAddr("10.200.0.3"), conformance.TCP(80))
				expect(w.T, "Holdings", len(w.Report().Holdings), 4)
				stale := w.Report().Status.NotCurrent
				if stale == nil {
					w.T.Fatalf("The inventory is not marked stale.")
				}
				expectFinding(w.T, stale, stale.Reason, mention)
			})
		})
	}
}
