package aws

import (
	"fmt"
	"net/netip"
	"slices"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/google/go-cmp/cmp"

	cloudv1 "github.com/selvage-project/selvage/apis/cloud/v1alpha1"
	"github.com/selvage-project/selvage/test/conformance"
	"github.com/selvage-project/selvage/test/sim/awsestate"
	"github.com/selvage-project/selvage/test/sim/awssim"
)

func TestAnEditCostsTheSameForAThousandNICs(t *testing.T) {
	simulate(t, func(w world) {
		w.fleet(999, "db")
		w.Grant("a", exclusive)
		w.Apply("a", "db", admit("db", 5432, block("192.0.2.0/24")))
		w.sim.AfterWrite(nil)
		adoption := w.during(func() { w.SettleUntil(func() bool { return w.Outcome("a", "db").NotReady == nil }) })
		if throttled := adoption.Where(func(c awssim.Call) bool { return c.Error != "" }); len(throttled) > 0 {
			w.T.Errorf("EC2 refused %v; the client should keep within its rate limits.", throttled.ByAction())
		}

		time.Sleep(time.Minute)
		w.Apply("a", "db", admit("db", 5433, block("192.0.2.0/24")))
		w.expectCalls(w.during(func() { w.Wake(); time.Sleep(time.Minute) }), counts{
			"DescribeNetworkInterfaces": 1, "DescribeSecurityGroups": 1, "AuthorizeSecurityGroupIngress": 1, "RevokeSecurityGroupIngress": 1,
		})
	})
}

func TestDescriptionsNameThePolicies(t *testing.T) {
	simulate(t, func(w world) {
		db := w.Launch("a", "db")
		w.Grant("a", additive)
		described := func(want map[string]string) {
			w.Converge()
			got := map[string]string{}
			_, ours := w.sim.groupsOn(db.NICs[0].ID)
			for _, r := range ours[0].IpPermissions[0].IpRanges {
				got[*r.CidrIp] = aws.ToString(r.Description)
			}
			if diff := cmp.Diff(want, got); diff != "" {
				w.T.Errorf("Descriptions (-want +got):\n%s", diff)
			}
		}
		w.Apply("a", "office", admit("db", 80, block("192.0.2.0/24"), block(conformance.OutsiderBlock)))
		w.Apply("a", "audit", admit("db", 80, block("192.0.2.8/32")))
		described(map[string]string{"192.0.2.0/24": "selvage: audit, office", conformance.OutsiderBlock: "selvage: office"})
		w.Delete("a", "audit")
		described(map[string]string{"192.0.2.0/24": "selvage: office", conformance.OutsiderBlock: "selvage: office"})
	})
}

// More peers than five groups could name by address.
func TestManyPeersAreOneReference(t *testing.T) {
	simulate(t, func(w world) {
		w.sim.setQuotas(cloudv1.AWSQuotas{RulesPerGroup: 4})
		w.EditAccount(func(a *cloudv1.CloudProviderAccount) { a.Spec.ForProvider.AWS = w.sim.account.Parameters.AWS })
		var webs []*conformance.Machine
		for range 40 {
			webs = append(webs, w.Launch("a", "web"))
		}
		db := w.Launch("a", "db")
		w.Grant("a", exclusive)
		w.Apply("a", "db", admit("db", 5432, app("web")))
		w.Converge()
		w.expectGroups(db, 1)

		w.Launch("a", "web")
		w.expectCalls(w.during(w.Converge).Writes(), counts{"CreateTags": 1, "ModifyNetworkInterfaceAttribute": 1})
		w.Tag(webs[0], "app", "job")
		w.expectCalls(w.during(w.Converge).Writes(), counts{"ModifyNetworkInterfaceAttribute": 1, "DeleteTags": 1})

		// A peer leaves while a new class starts to refer to the rest.
		w.Tag(webs[1], "app", "job")
		w.Apply("a", "job", admit("job", 80, app("web")))
		w.Converge()
		// A peer joins while a class stops referring to them.
		w.Tag(webs[1], "app", "web")
		w.Apply("a", "db", admit("db", 5432, block(conformance.OutsiderBlock)))
		w.Converge()

		w.DeleteAll()
		w.Settle()
		w.ExpectNoMarks()
	})
}

func (w world) launchIn(app, group string) *conformance.Machine {
	return w.LaunchSpec(conformance.VMSpec{Tags: map[string]string{"team": "a", "app": app}, Rules: group})
}

// In the default group VMs admit each other by reference, so the first to leave
// it is cut off from the rest unless they all have their new rules by then.
func TestLeavingAndRejoiningTheDefaultGroupCutsNothing(t *testing.T) {
	simulate(t, func(w world) {
		web, db := w.launchIn("web", w.sim.network.DefaultGroup), w.launchIn("db", w.sim.network.DefaultGroup)
		original := w.Cloud.Judge()
		w.Grant("a", exclusive)
		w.Apply("a", "db", admit("db", 5432, app("web")))
		w.Apply("a", "web", admit("web", 80, app("db")))
		w.Settle()
		w.Expect(true, db, web.Address(), tcp(5432))
		w.Expect(false, db, web.Address(), tcp(22))
		o := w.Outcome("a", "db")
		if o.NotReady != nil || o.NotIsolated != nil || len(o.Findings) != 1 || o.Findings[0].Reason != cloudv1.ReasonSelfReference {
			w.T.Errorf("Got %+v, want it ready and isolated, with a word on the reference.", o)
		}
		w.DeleteAll()
		w.Settle()
		w.ExpectUnchanged(original)
	})
}

func TestAReferencedGroupStaysUnlessTheGrantSaysSo(t *testing.T) {
	simulate(t, func(w world) {
		db, legacy := w.Launch("a", "db"), w.LaunchSpec(conformance.VMSpec{Tags: map[string]string{"team": "none"}, Rules: w.NewRules(nil)})
		w.sim.check(w.sim.Authorize(w.T.Context(), legacy.Rules, awsestate.Ingress, awsestate.Rule{Group: db.Rules}))
		w.Grant("a", exclusive)
		w.Apply("a", "db", admit("db", 5432))
		w.Settle()
		w.Expect(true, db, outsider, tcp(5432))
		w.Expect(true, legacy, db.Address(), tcp(80))
		w.expectSays(w.Outcome("a", "db").NotIsolated, cloudv1.ReasonGroupReferenced, legacy.Rules)

		w.Grant("a", exclusive, func(p *cloudv1.GrantParameters) { p.DetachReferenced = true })
		w.Settle()
		w.Expect(false, db, outsider, tcp(22))
		w.ExpectReason("db is not isolated", w.Outcome("a", "db").NotIsolated, "")
	})
}

func TestOursStayIfTheOriginalsAreGone(t *testing.T) {
	simulate(t, func(w world) {
		_, db := w.EnforceDB(exclusive)
		for _, m := range []string{"web", "job"} {
			w.Apply("a", m, admit(m, 80))
		}
		w.Converge()
		enforced := w.Cloud.Judge()
		w.sim.check(w.sim.DeleteGroup(w.T.Context(), db.Rules))
		w.ExpectNoWrite()

		w.Delete("a", "db")
		w.SettleUntil(func() bool { return w.Remaining() == 3 })
		w.ExpectUnchanged(enforced)
		if !slices.ContainsFunc(w.Outcome("", w.Grant("a", exclusive)).Findings, func(f cloudv1.Finding) bool { return f.Reason == cloudv1.ReasonOriginalsLost }) {
			w.T.Errorf("The grant does not say that the originals are lost.")
		}

		// Any group that somebody attaches will do to go back to.
		all, _ := w.sim.groupsOn(db.NICs[0].ID)
		w.sim.check(w.sim.SetGroups(w.T.Context(), db.NICs[0].ID, append(all, w.NewRules(conformance.Usual))...))
		w.Settle()
		w.expectGroups(db, 0)
	})
}

func TestExclusiveCopiesReferencesAndPrefixLists(t *testing.T) {
	simulate(t, func(w world) {
		db, other := w.launchIn("db", w.NewRules(nil)), w.Launch("none", "cache")
		list := must(w.sim.region.AddPrefixList(awssim.PrefixList{
			Name: "partners", MaxEntries: 55, Entries: []netip.Prefix{netip.MustParsePrefix(conformance.OutsiderBlock)},
		}))(w.T)
		w.sim.check(w.sim.Authorize(w.T.Context(), db.Rules, awsestate.Egress, awsestate.Rule{Group: other.Rules}, awsestate.Rule{PrefixList: list}))
		original := w.Cloud.Judge()
		w.Grant("a", exclusive)
		w.Apply("a", "db", cloudv1.PolicySpec{VMSelector: conformance.App("db")})
		w.Settle()
		w.expectGroups(db, 1)
		w.ExpectUnchanged(original)
		w.ExpectNoWrite()
	})
}

// "Launch more like this" copies a VM's groups, ours among them.
func TestACloneOutsideTheGrantIsNeverEdited(t *testing.T) {
	simulate(t, func(w world) {
		web, db := w.EnforceDB(exclusive)
		ours := w.expectGroups(db, 1)
		clone := w.LaunchSpec(conformance.VMSpec{Tags: map[string]string{"team": "none"}, Rules: ours[0]})
		w.Apply("a", "db", admit("db", 80))
		w.Settle()
		w.Expect(true, db, outsider, tcp(80))
		w.Expect(false, clone, outsider, tcp(80))
		w.Expect(true, clone, web.Address(), tcp(5432))
		w.expectSays(&w.Outcome("", w.Grant("a", exclusive)).Findings[0], cloudv1.ReasonGroupReferenced, clone.NICs[0].ID)
		w.DeleteAll()
		w.SettleUntil(func() bool { return w.Remaining() == 0 })
	})
}

func TestExclusiveDetachesAGroupAttachedByHand(t *testing.T) {
	simulate(t, func(w world) {
		_, db := w.EnforceDB(exclusive)
		open := w.NewRules([]conformance.Rule{{Prefix: netip.MustParsePrefix("0.0.0.0/0")}})
		w.sim.check(w.sim.SetGroups(w.T.Context(), db.NICs[0].ID, append(w.expectGroups(db, 1), open)...))
		w.Converge()
		w.Delete("a", "db")
		w.Converge() // It does not come back with the originals.
	})
}

func TestANICWithNoRoomForTagsHoldsUpNoOther(t *testing.T) {
	simulate(t, func(w world) {
		full, db := w.Launch("a", "db"), w.Launch("a", "db")
		tags := map[string]string{}
		for i := range 48 {
			tags[fmt.Sprint("tag-", i)] = "x"
		}
		w.sim.check(w.sim.Estate.Tag(w.T.Context(), full.NICs[0].ID, tags))
		w.Grant("a", exclusive)
		w.Apply("a", "db", admit("db", 5432))
		w.Settle()
		w.Expect(true, db, outsider, tcp(5432))
		w.expectSays(w.Outcome("a", "db").NotReady, cloudv1.ReasonQuotaExceeded, "has 48 tags")
	})
}
