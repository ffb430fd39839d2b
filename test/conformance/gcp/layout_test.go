package gcp

import (
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	cloudv1 "github.com/selvage-project/selvage/apis/cloud/v1alpha1"
	"github.com/selvage-project/selvage/test/conformance"
	"github.com/selvage-project/selvage/test/sim/gcpsim"
)

const exclusive = cloudv1.EnforcementExclusive

var (
	admit, fromApp, fromBlock = conformance.Admit, conformance.FromApp, conformance.FromBlock
	outsider                  = conformance.Outsider
)

func tell(t *testing.T, setup conformance.Setup, story func(*conformance.World, *project)) {
	t.Helper()
	conformance.Bubble(t, fixture, setup, func(w *conformance.World) { story(w, w.Cloud.(*project)) })
}

func expect[V any](t conformance.T, what string, got, want V) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s: -want +got:\n%s", what, diff)
	}
}

func expectFinding(t conformance.T, got *cloudv1.Finding, reason cloudv1.Reason, mention string) {
	t.Helper()
	if conformance.Reason(got) != reason || got != nil && !strings.Contains(got.Message, mention) {
		t.Errorf("Got %v, want the reason %q and a mention of %q.", got, reason, mention)
	}
}

// writesDuring counts the plugin's writes by the last word of their method.
func (p *project) writesDuring(run func()) map[string]int {
	p.sim.ResetCalls()
	run()
	counts := map[string]int{}
	for method, n := range p.sim.Calls().Writes().ByMethod() {
		counts[method[strings.LastIndex(method, ".")+1:]] = n
	}
	return counts
}

// The names and the description are kept for good, so this pins them.
func TestTheNativeLayout(t *testing.T) {
	tell(t, conformance.Setup{}, func(w *conformance.World, p *project) {
		_, db := w.EnforceDB(exclusive)
		tags := p.State().Instances[db.Name].Tags.Items
		expect(w.T, "Tags", tags, []string{"own-0", "selvage-a-1c25d394-1"})
		mark := fmt.Sprintf(`{"selvage.crossplane.io/owner":%q,"namespace":"a","grant":"account-1-a"`, w.Report().Status.UID)
		expect(w.T, "Rules", p.rulesOn(db.Name), []gcpsim.Firewall{{
			Name: tags[1] + "-allow-in-1", Description: mark + `,"policy":"db"}`, Network: p.network, Direction: "INGRESS", Priority: new(100),
			Allowed: tcp(5432), SourceRanges: []string{"10.1.0.10/32", "10.1.0.15/32"}, TargetTags: tags[1:],
		}, {
			Name: tags[1] + "-deny-in-1", Description: mark + "}", Network: p.network, Direction: "INGRESS", Priority: new(101),
			Denied: everything, SourceRanges: []string{"0.0.0.0/0"}, TargetTags: tags[1:],
		}})
	})
}

func TestAnEditCostsTheSameForAnyNumberOfVMs(t *testing.T) {
	for _, c := range []struct{ vms, families int }{{1, 1}, {1, 2}, {300, 2}} {
		t.Run(fmt.Sprintf("%dVMs%dFamilies", c.vms, c.families), func(t *testing.T) {
			tell(t, conformance.Setup{IPv6: c.families == 2}, func(w *conformance.World, p *project) {
				web, job := w.Launch("a", "web"), w.Launch("a", "job")
				var db *conformance.Machine
				for range c.vms {
					db = w.Launch("a", "db")
				}
				w.Grant("a", exclusive)
				// Other rules share the edited one's peers and ports.
				w.Apply("a", "other", admit("db", 81, fromApp("web"), fromBlock(conformance.OutsiderBlock)))
				w.Apply("a", "db", admit("db", 5432, fromApp("web")))
				w.Poll()
				for w.Outcome("a", "db").NotReady != nil {
					time.Sleep(time.Minute)
					w.Poll()
				}
				for _, edit := range []struct {
					name   string
					change func()
					write  string
				}{
					{"A port", func() { w.Apply("a", "db", admit("db", 80, fromApp("web"))) }, "patch"},
					{"A peer", func() { w.Apply("a", "db", admit("db", 80, fromApp("job"))) }, "patch"},
					{"Both", func() { w.Apply("a", "db", admit("db", 81, fromApp("web"), fromApp("job"))) }, "patch"},
					{"A new peer VM", func() { w.Launch("a", "job") }, "patch"},
					{"A new rule", func() { w.Apply("a", "more", admit("db", 443)) }, "insert"},
					{"A deleted rule", func() { w.Delete("a", "more") }, "delete"},
				} {
					edit.change()
					expect(w.T, edit.name, p.writesDuring(w.Poll), map[string]int{edit.write: c.families})
				}
				w.Expect(true, db, job.Address(), conformance.TCP(81))
				w.Expect(false, db, web.Address(), conformance.TCP(5432))
			})
		})
	}
}

// hashicorp/terraform-provider-google#4031: an empty list of sources became 0.0.0.0/0.
func TestScenario26TheLastPeerGoes(t *testing.T) {
	tell(t, conformance.Setup{}, func(w *conformance.World, p *project) {
		bastion, db := w.Launch("a", "bastion"), w.Launch("a", "db")
		w.Grant("a", exclusive)
		w.Apply("a", "ssh", admit("db", 22, fromApp("bastion")))
		w.Converge()
		w.Expect(true, db, bastion.Address(), conformance.TCP(22))

		w.Terminate(bastion)
		expect(w.T, "Writes", p.writesDuring(w.Converge), map[string]int{"delete": 1})
		w.Expect(false, db, bastion.Address(), conformance.TCP(22))
		w.Expect(false, db, outsider, conformance.TCP(22))
		expectFinding(w.T, w.Outcome("a", "ssh").NotIsolated, "", "")
	})
}

// GoogleCloudPlatform/cloud-foundation-fabric#1058: a narrowed rule kept 0.0.0.0/0.
func TestScenario27TheWorldRangeDoesNotLinger(t *testing.T) {
	tell(t, conformance.Setup{}, func(w *conformance.World, p *project) {
		web, db := w.Launch("a", "web"), w.Launch("a", "db")
		w.Grant("a", exclusive)
		w.Apply("a", "db", admit("db", 443, fromBlock("0.0.0.0/0")))
		w.Converge()
		w.Apply("a", "db", admit("db", 443, fromApp("web")))
		w.Converge()
		expect(w.T, "Sources", p.rulesOn(db.Name)[0].SourceRanges, []string{web.Address().String() + "/32"})
		w.Expect(false, db, outsider, conformance.TCP(443))
	})
}

func TestEveryKindOfTamperingIsRepaired(t *testing.T) {
	for name, tamper := range map[string]func(*gcpsim.Firewall){
		"NoTargets":       func(f *gcpsim.Firewall) { f.TargetTags = nil },
		"ServiceAccounts": func(f *gcpsim.Firewall) { f.TargetTags, f.TargetServiceAccounts = nil, []string{"a@example.com"} },
		"SourceTags":      func(f *gcpsim.Firewall) { f.SourceTags, f.SourceRanges = []string{"own-0"}, nil },
		"Destinations":    func(f *gcpsim.Firewall) { f.DestinationRanges = []string{"192.0.2.0/24"} },
		"Description":     func(f *gcpsim.Firewall) { f.Description = "" },
		"Disabled":        func(f *gcpsim.Firewall) { f.Disabled = true },
	} {
		t.Run(name, func(t *testing.T) {
			tell(t, conformance.Setup{}, func(w *conformance.World, p *project) {
				_, db := w.EnforceDB(exclusive)
				want := p.rulesOn(db.Name)[0]
				want.LogConfig = &gcpsim.LogConfig{Enable: true} // This is the administrator's to keep.
				f := want
				tamper(&f)
				p.PutFirewall(f)
				expect(w.T, "Writes", p.writesDuring(w.Converge), map[string]int{"patch": 1})
				expect(w.T, "The rule", flat(p.State().Firewalls[f.Name]), flat(want))
			})
		})
	}
}

// flat returns a rule in a form that prints without pointers.
func flat(f gcpsim.Firewall) string {
	priority, logged := *f.Priority, f.LogConfig != nil && f.LogConfig.Enable
	f.Priority, f.LogConfig = nil, nil
	return fmt.Sprintf("%+v priority %d logged %t", f, priority, logged)
}

// Repairing a rule that is about to be released would close a way, then open it.
func TestRulesThatAreOnlyKeptAreNotPutBackInForce(t *testing.T) {
	for name, tamper := range map[string]func(*gcpsim.Firewall){
		"Disabled": func(f *gcpsim.Firewall) { f.Disabled = true },
		"Demoted":  func(f *gcpsim.Firewall) { f.Priority = new(2000) },
	} {
		t.Run(name, func(t *testing.T) {
			tell(t, conformance.Setup{}, func(w *conformance.World, p *project) {
				_, db := w.EnforceDB(exclusive)
				deny := p.rulesOn(db.Name)[1]
				tamper(&deny)
				p.PutFirewall(deny)
				w.Delete("a", "db")
				w.Converge()
				w.ExpectNoMarks()
			})
		})
	}
}

func TestTagsThatSomebodyCopiesAreTakenOff(t *testing.T) {
	tell(t, conformance.Setup{}, func(w *conformance.World, p *project) {
		web, db := w.EnforceDB(exclusive)
		w.Apply("a", "web", admit("web", 80))
		w.Converge()
		for _, m := range []*conformance.Machine{web, w.Launch("none", "clone")} {
			tag := p.rulesOn(db.Name)[0].TargetTags[0]
			p.EditInstance(m.Name, func(i *gcpsim.Instance) { i.Tags.Items = append(i.Tags.Items, tag) })
		}
		w.Apply("a", "db", admit("db", 443))
		w.Converge()
		expect(w.T, "Marks: two rules for each tier, and a tag on each of their VMs", len(p.Marks()), 2*2+4)
	})
}

func TestATagThatOutlivesItsRulesIsTakenOff(t *testing.T) {
	tell(t, conformance.Setup{}, func(w *conformance.World, p *project) {
		db := w.Launch("a", "db")
		w.Grant("a", exclusive)
		w.Apply("a", "db", admit("db", 80))
		w.Converge()
		for _, f := range p.rulesOn(db.Name) {
			p.DeleteFirewall(f.Name)
		}
		w.Tag(db, "team", "none")
		w.Converge()
		w.ExpectNoMarks()
	})
}

func TestSCTPPortsThatAddUpToAllAreEnforced(t *testing.T) {
	tell(t, conformance.Setup{}, func(w *conformance.World, _ *project) {
		db := w.Launch("a", "db")
		w.Grant("a", exclusive)
		for name, ports := range map[string][2]int32{"low": {1, 100}, "high": {101, 65535}} {
			spec := admit("db", 0)
			spec.Ingress[0].Ports = []cloudv1.Port{{Protocol: cloudv1.ProtocolSCTP, Port: &ports[0], EndPort: &ports[1]}}
			w.Apply("a", name, spec)
		}
		w.Converge()
		w.Expect(true, db, outsider, conformance.Traffic{Protocol: cloudv1.ProtocolSCTP, Port: 9})
		expectFinding(w.T, w.Outcome("a", "low").NotReady, "", "")
	})
}

func TestAStrangersRuleWithOurNameIsLeftAlone(t *testing.T) {
	tell(t, conformance.Setup{}, func(w *conformance.World, p *project) {
		const name = "selvage-a-1c25d394-1-allow-in-1"
		p.PutFirewall(gcpsim.Firewall{Name: name, Network: p.network, Allowed: tcp(6666), TargetTags: []string{"selvage-a-1c25d394-1"}})
		w.EnforceDB(cloudv1.EnforcementAdditive)
		w.DeleteAll()
		w.Settle()
		expect(w.T, "What is left", p.Marks(), []string{name})
	})
}

func TestRulesThatComeFirstAreReported(t *testing.T) {
	policy := func(kind, action string) gcpsim.FirewallPolicy {
		match := gcpsim.PolicyMatch{Sources: []string{"0.0.0.0/0"}, Services: []gcpsim.PolicyService{{Protocol: "tcp", Ports: []string{"5000-7000"}}}}
		return gcpsim.FirewallPolicy{Name: "theirs", Type: kind, Rules: []gcpsim.PolicyRule{{Priority: 5000, Direction: "INGRESS", Action: action, Match: match}}}
	}
	const after, before = "AFTER_CLASSIC_FIREWALL", "BEFORE_CLASSIC_FIREWALL"
	for name, c := range map[string]struct {
		rule               gcpsim.Firewall
		policy             gcpsim.FirewallPolicy
		order              string
		shadowed, bypassed bool
	}{
		"ADenyThatTies":       {rule: gcpsim.Firewall{Priority: new(100), Denied: tcp(5432)}, shadowed: true},
		"ALaterDeny":          {rule: gcpsim.Firewall{Priority: new(101), Denied: tcp(5432)}},
		"ADenyOfAnotherPort":  {rule: gcpsim.Firewall{Priority: new(1), Denied: tcp(25)}},
		"ADenyForOtherVMs":    {rule: gcpsim.Firewall{Priority: new(1), Denied: everything, TargetTags: []string{"others"}}},
		"ADenyByTag":          {rule: gcpsim.Firewall{Priority: new(1), Denied: everything, SourceTags: []string{"own-0"}}, shadowed: true},
		"ADisabledDeny":       {rule: gcpsim.Firewall{Priority: new(1), Denied: everything, Disabled: true}},
		"AnEarlierAllow":      {rule: gcpsim.Firewall{Priority: new(100), Allowed: tcp(6666)}, bypassed: true},
		"AnAllowThatTies":     {rule: gcpsim.Firewall{Priority: new(101), Allowed: tcp(6666)}},
		"AnAllowWithinOurs":   {rule: gcpsim.Firewall{Priority: new(1), Allowed: tcp(5432), SourceRanges: []string{"10.1.0.10"}}},
		"AHierarchicalDeny":   {policy: policy("HIERARCHY", "deny"), order: after, shadowed: true},
		"AHierarchicalAllow":  {policy: policy("HIERARCHY", "allow"), order: after, bypassed: true},
		"AHierarchicalPass":   {policy: policy("HIERARCHY", "goto_next"), order: after},
		"ANetworkPolicyAfter": {policy: policy("NETWORK", "allow"), order: after},
		"ANetworkPolicyFirst": {policy: policy("NETWORK", "allow"), order: before, bypassed: true},
	} {
		t.Run(name, func(t *testing.T) {
			tell(t, conformance.Setup{}, func(w *conformance.World, p *project) {
				web, db := w.EnforceDB(exclusive)
				if c.rule.Name, c.rule.Network = "theirs", p.network; c.order == "" {
					p.PutFirewall(c.rule)
				} else {
					p.SetPolicies(p.network, c.order, c.policy)
				}
				w.ExpectNoWrite()
				w.Expect(!c.shadowed, db, web.Address(), conformance.TCP(5432))
				w.Expect(c.bypassed, db, outsider, conformance.TCP(6666))
				expectFinding(w.T, w.Outcome("a", "db").NotReady, map[bool]cloudv1.Reason{true: cloudv1.ReasonShadowed}[c.shadowed], "theirs")
				expectFinding(w.T, w.Outcome("a", "db").NotIsolated, map[bool]cloudv1.Reason{true: cloudv1.ReasonBypassed}[c.bypassed], "theirs")
			})
		})
	}
}

func TestAChangeOfPriorityOpensNoGap(t *testing.T) {
	tell(t, conformance.Setup{}, func(w *conformance.World, p *project) {
		_, db := w.EnforceDB(exclusive)
		for _, priority := range []int32{500, 20, 21} {
			w.EditAccount(func(a *cloudv1.CloudProviderAccount) {
				a.Spec.ForProvider.GCP = &cloudv1.GCPAccount{Priority: priority}
			})
			expect(w.T, "Writes", p.writesDuring(w.Converge), map[string]int{"patch": 2})
			expect(w.T, "The allow's priority", *p.rulesOn(db.Name)[0].Priority, int(priority))
		}
	})
}

func TestRulesThatTradeTrafficOpenNoGap(t *testing.T) {
	tell(t, conformance.Setup{}, func(w *conformance.World, p *project) {
		w.EnforceDB(exclusive)
		w.Apply("a", "one", admit("db", 80, fromApp("web"), fromApp("job")))
		w.Apply("a", "two", admit("db", 443, fromApp("web"), fromApp("job")))
		w.Converge()
		for name, app := range map[string]string{"one": "web", "two": "job"} {
			spec := admit("db", 80, fromApp(app))
			spec.Ingress[0].Ports = append(spec.Ingress[0].Ports, admit("db", 443).Ingress[0].Ports...)
			w.Apply("a", name, spec)
		}
		expect(w.T, "Writes", p.writesDuring(w.Converge), map[string]int{"insert": 1, "patch": 1, "delete": 1})
	})
}

func TestMorePeersThanOneRuleHolds(t *testing.T) {
	tell(t, conformance.Setup{}, func(w *conformance.World, p *project) {
		db := w.Launch("a", "db")
		var peers []cloudv1.Peer
		for i := range 250 {
			// Each block falls into 24 prefixes.
			peers = append(peers, cloudv1.Peer{IPBlock: &cloudv1.IPBlock{CIDR: cloudv1.CIDR(fmt.Sprint(i, ".0.0.0/8")), Except: []cloudv1.CIDR{cloudv1.CIDR(fmt.Sprint(i, ".5.5.5/32"))}}})
		}
		w.Grant("a", exclusive)
		w.Apply("a", "db", admit("db", 80, peers...))
		w.Settle()
		expect(w.T, "Rules", len(p.rulesOn(db.Name)), 3)
		w.Expect(true, db, netip.MustParseAddr("249.5.5.4"), conformance.TCP(80))
		w.Expect(false, db, netip.MustParseAddr("249.5.5.5"), conformance.TCP(80))
	})
}

func TestAVMInTwoNetworksGetsATagForEach(t *testing.T) {
	tell(t, conformance.Setup{}, func(w *conformance.World, p *project) {
		db := w.Launch("a", "db")
		second := gcpsim.NIC(p.AddNetwork("second", "10.9.0.0/16", ""), "10.9.0.2")
		second.Name = "nic1"
		p.EditInstance(db.Name, func(i *gcpsim.Instance) { i.Interfaces = append(i.Interfaces, second) })
		db.NICs = append(db.NICs, conformance.NIC{ID: db.ID + "/nic1", Addresses: []netip.Addr{netip.MustParseAddr("10.9.0.2")}})
		w.Grant("a", exclusive)
		w.Apply("a", "db", admit("db", 80))
		expect(w.T, "Writes", p.writesDuring(w.Settle), map[string]int{"insert": 4, "setTags": 2})
		w.Expect(true, db, outsider, conformance.TCP(80))
		w.Expect(false, db, outsider, conformance.TCP(22))
		w.DeleteAll()
		w.Settle()
		w.ExpectNoMarks()
	})
}

func TestAVMWithNoRoomForATagIsReported(t *testing.T) {
	tell(t, conformance.Setup{}, func(w *conformance.World, p *project) {
		_, db := w.EnforceDB(exclusive)
		full := w.LaunchSpec(conformance.VMSpec{Tags: db.Tags, Rules: db.Rules, Crowding: conformance.MaxCrowding})
		p.EditInstance(full.Name, func(i *gcpsim.Instance) { i.Tags.Items = append(i.Tags.Items, "last") })
		w.ExpectNoWrite()
		expectFinding(w.T, w.Outcome("a", "db").NotIsolated, cloudv1.ReasonQuotaExceeded, "64 network tags")
	})
}

func TestATagThatSomebodyAddsMeanwhileSurvives(t *testing.T) {
	tell(t, conformance.Setup{}, func(w *conformance.World, p *project) {
		db := w.Launch("a", "db")
		p.inject(func(c gcpsim.Call) (none gcpsim.Fault) {
			if c.Method == "compute.instances.setTags" {
				p.inject(nil)
				p.EditInstance(db.Name, func(i *gcpsim.Instance) { i.Tags.Items = append(i.Tags.Items, "theirs") })
			}
			return none
		})
		w.Grant("a", exclusive)
		w.Apply("a", "db", admit("db", 80))
		expect(w.T, "Writes", p.writesDuring(w.Converge), map[string]int{"insert": 2, "setTags": 2})
		expect(w.T, "Their tag is there", slices.Contains(p.State().Instances[db.Name].Tags.Items, "theirs"), true)
	})
}

func TestAWriteThatFailsStopsWhatDependsOnIt(t *testing.T) {
	for name, c := range map[string]struct {
		fault   gcpsim.Fault
		reason  cloudv1.Reason
		mention string
	}{
		"InTheOperation": {gcpsim.FailOperation("INTERNAL_ERROR"), cloudv1.ReasonCloudError, "INTERNAL_ERROR"},
		"OverQuota":      {gcpsim.FailOperation("QUOTA_EXCEEDED"), cloudv1.ReasonQuotaExceeded, "quota"},
		"ThrottledAs403": {gcpsim.Throttle(), cloudv1.ReasonThrottled, "compute.firewalls.insert"},
		"Denied":         {gcpsim.Deny(), cloudv1.ReasonAccessDenied, "compute.firewalls.insert"},
		"Dropped":        {gcpsim.DropRequest(), cloudv1.ReasonCloudError, "no answer"},
	} {
		t.Run(name, func(t *testing.T) {
			tell(t, conformance.Setup{}, func(w *conformance.World, p *project) {
				w.Launch("a", "db")
				w.Grant("a", exclusive)
				w.Apply("a", "db", admit("db", 80))
				p.inject(gcpsim.On("compute.firewalls.insert", c.fault))
				w.Settle()
				w.ExpectNoMarks()
				expectFinding(w.T, w.Outcome("a", "db").NotReady, c.reason, c.mention)
				p.inject(nil)
				w.Converge()
			})
		})
	}
}

func TestALostReplyMakesNoDuplicate(t *testing.T) {
	tell(t, conformance.Setup{}, func(w *conformance.World, p *project) {
		p.Degrade(0, 10*time.Second)
		p.inject(gcpsim.On("compute.firewalls.insert", gcpsim.DropResponse()))
		expect(w.T, "Writes", p.writesDuring(func() { w.EnforceDB(exclusive) }), map[string]int{"insert": 2, "setTags": 2})
	})
}

// Each write outlasts both a wait and the time for which a plan is followed.
func TestSlowOperationsAreSeenToTheirEnd(t *testing.T) {
	tell(t, conformance.Setup{}, func(w *conformance.World, p *project) {
		p.sim.Configure(func(s *gcpsim.Settings) { s.OperationTime = 45 * time.Second })
		w.Launch("a", "db")
		w.Grant("a", exclusive)
		w.Apply("a", "db", admit("db", 80))
		writes := p.writesDuring(func() { w.SettleUntil(func() bool { return w.Outcome("a", "db").NotReady == nil }) })
		expect(w.T, "Writes", writes, map[string]int{"insert": 2, "setTags": 1})
		w.ExpectPolicies()
	})
}

func TestSharedVPCAndGKENodesAreSkippedByName(t *testing.T) {
	tell(t, conformance.Setup{}, func(w *conformance.World, p *project) {
		_, db := w.EnforceDB(exclusive)
		host := p.sim.Project("host-project").AddNetwork("shared", "10.8.0.0/16", "")
		node := maps.Clone(db.Tags)
		node["goog-gke-node"] = ""
		skipped := map[string]gcpsim.Instance{
			"projects/host-project/global/networks/shared, a Shared VPC": p.AddInstance(gcpsim.Instance{Name: "guest", Labels: db.Tags, Interfaces: []gcpsim.Interface{gcpsim.NIC(host, "10.8.0.2")}}),
			"GKE": p.AddInstance(gcpsim.Instance{Name: "node", Labels: node, Interfaces: []gcpsim.Interface{gcpsim.NIC(p.network, "10.1.9.9")}}),
		}
		w.ExpectNoWrite()
		for mention, vm := range skipped {
			expectFinding(w.T, &w.Report().Standings[vm.ID].Findings[0], cloudv1.ReasonSkipped, mention)
		}
		expectFinding(w.T, w.Outcome("a", "db").NotIsolated, cloudv1.ReasonSkipped, "")
	})
}
