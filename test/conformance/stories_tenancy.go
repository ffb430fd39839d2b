package conformance

import (
	"slices"
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"

	cloudv1 "github.com/selvage-project/selvage/apis/cloud/v1alpha1"
)

// rebuild gives the site's account a new UID and no status, as a new cluster would.
func (w *World) rebuild() (oldUID string) {
	w.Stop()
	w.EditAccount(func(a *cloudv1.CloudProviderAccount) {
		oldUID, a.UID, a.Status = string(a.UID), w.cluster.newMeta("", "").UID, cloudv1.CloudProviderAccountStatus{}
	})
	return oldUID
}

var oneOwner = []story{
	{name: "ARebuiltClusterWaitsForTakeOver", tell: func(w *World) {
		w.EnforceDB(exclusive)
		enforced, old := w.Cloud.Judge(), w.rebuild()
		w.edit(func(c *cluster) { c.objects.Groups = nil }) // Half synced.
		w.ExpectNoWrite()
		if f := w.Report().Status.NotReady; Reason(f) != cloudv1.ReasonOtherOwner || !strings.Contains(f.Message, old) {
			w.T.Errorf("The account says %v, and should name the owner %s.", f, old)
		}
		if len(w.Outcome("", w.Grant("a", exclusive)).Plan) == 0 {
			w.T.Errorf("The grant shows no plan.")
		}

		w.Apply("a", "db", Admit("db", 5432, FromApp("web")))
		w.EditAccount(func(a *cloudv1.CloudProviderAccount) {
			a.Annotations = map[string]string{cloudv1.AnnotationTakeOver: "another"}
		})
		w.ExpectNoWrite()
		w.ExpectReason("db is not ready", w.Outcome("a", "db").NotReady, cloudv1.ReasonOtherOwner)

		w.EditAccount(func(a *cloudv1.CloudProviderAccount) { a.Annotations[cloudv1.AnnotationTakeOver] = "another, " + old })
		w.Converge()
		w.ExpectUnchanged(enforced)
		w.EditAccount(func(a *cloudv1.CloudProviderAccount) { a.Annotations = nil })
		w.ExpectNoWrite()
		w.ExpectReason("db is not ready", w.Outcome("a", "db").NotReady, "")
	}},
	{name: "ASecondAccountIsRefused", tell: func(w *World) {
		w.EnforceDB(exclusive)
		w.AddAccount("twin", w.Cloud.Account())
		w.Grant("b", exclusive, func(p *cloudv1.GrantParameters) {
			p.Account, p.Match, p.DefaultDeny = "twin", []cloudv1.Match{{Name: "*"}}, []cloudv1.PolicyType{cloudv1.PolicyTypeIngress}
		})
		w.ExpectNoWrite()
		w.ExpectReason("The second is not ready", w.ReportOf("twin").Status.NotReady, cloudv1.ReasonDuplicateAccount)
		w.ExpectReason("The first is not ready", w.Report().Status.NotReady, "")
	}},
}

var insideTheGrant = []story{
	{name: "EmptySelectorsReachNoOtherTenant", tell: func(w *World) {
		web, db := threeTiers(w)
		neighbour, stray := w.Launch("b", "db"), w.Launch("none", "db")
		w.Grant("a", exclusive)
		w.Grant("b", exclusive)
		spec := Admit("", 5432, cloudv1.Peer{VMSelector: &cloudv1.Selector{}})
		spec.VMSelector = cloudv1.Selector{}
		w.Apply("a", "all", spec)
		w.Converge()
		w.Expect(true, db, web.Address(), TCP(5432))
		for _, other := range []*Machine{neighbour, stray} {
			w.Expect(false, db, other.Address(), TCP(5432))
			w.Expect(true, other, Outsider, TCP(22))
		}
	}},
	{name: "AContestedVMStaysOrBelongsToNeither", tell: func(w *World) {
		web, db := w.EnforceDB(exclusive)
		job := w.machines[2]
		grabber := w.Grant("b", exclusive, func(p *cloudv1.GrantParameters) { p.Match = []cloudv1.Match{{ID: db.ID}, {ID: job.ID}} })
		open := Admit("", 80)
		open.VMSelector = cloudv1.Selector{}
		w.Apply("b", "open", open)
		w.Apply("a", "job", Admit("job", 81))
		w.Settle()
		w.Expect(true, db, web.Address(), TCP(5432))
		w.Expect(false, db, Outsider, TCP(80))
		w.Expect(false, job, Outsider, TCP(80))
		w.Expect(false, job, Outsider, TCP(81))
		for _, name := range []string{grabber, w.Grant("a", exclusive)} {
			w.ExpectReason(name+" is not ready", w.Outcome("", name).NotReady, cloudv1.ReasonContested)
		}
	}},
	{name: "ABadPolicyChangesNothingAndBlocksNobody", tell: func(w *World) {
		web, db := w.EnforceDB(exclusive)
		neighbour := w.Launch("b", "db")
		w.Grant("b", exclusive)
		w.Apply("a", "db", Admit("db", 80, FromBlock("10.0.0.0/33")))
		w.Apply("b", "db", Admit("db", 80))
		w.Settle()
		w.Expect(true, db, web.Address(), TCP(5432))
		w.Expect(false, db, Outsider, TCP(22))
		w.Expect(true, neighbour, Outsider, TCP(80))
		w.ExpectReason("a's is not ready", w.Outcome("a", "db").NotReady, cloudv1.ReasonInvalid)
	}},
	{name: "TheMilderModeHolds", tell: func(w *World) {
		_, db := w.EnforceDB(exclusive)
		w.NamedGrant("mild", "a", additive, func(p *cloudv1.GrantParameters) { p.Match = []cloudv1.Match{{ID: db.ID}} })
		w.Settle()
		w.Expect(true, db, Outsider, TCP(22))
		w.Expect(false, w.machines[1], Outsider, TCP(22))
	}},
}

func (w *World) expectStatus(db *Machine, notReady, notIsolated cloudv1.Reason) {
	w.T.Helper()
	o, standing := w.Outcome("a", "db"), w.Report().Standings[db.ID]
	w.ExpectReason("db is not ready", o.NotReady, notReady)
	w.ExpectReason("db is not isolated", o.NotIsolated, notIsolated)
	if standing.Enforced != (notReady == "") || standing.Isolated != (notIsolated == "") {
		w.T.Errorf("The VM says %+v, and its policy %q and %q.", standing, notReady, notIsolated)
	}
}

var honestStatus = []story{
	{name: "EachModeSaysWhatItLeavesOpen", tell: func(w *World) {
		_, db := w.EnforceDB(observe)
		w.expectStatus(db, cloudv1.ReasonObserveMode, cloudv1.ReasonObserveMode)
		if o := w.Outcome("a", "db"); w.Calls().Writes > 0 || len(o.Plan) == 0 || o.VMs != 2 {
			w.T.Errorf("Observe made %d writes, and shows %d VMs and the plan %q.", w.Calls().Writes, o.VMs, o.Plan)
		}
		w.Grant("a", additive)
		w.Converge()
		w.expectStatus(db, "", cloudv1.ReasonAdditiveMode)
		w.Grant("a", exclusive)
		w.Converge()
		w.expectStatus(db, "", "")
	}},
	{name: "AFailedWriteIsNotReady", simulated: true, tell: func(w *World) {
		_, db := w.EnforceDB(exclusive)
		w.Fail(func(write bool) bool { return write })
		w.Apply("a", "db", Admit("db", 80, FromApp("web")))
		w.Settle()
		w.expectStatus(db, cloudv1.ReasonCloudError, cloudv1.ReasonCloudError)
		first := w.Outcome("a", "db").Findings
		w.Settle()
		if again := w.Outcome("a", "db").Findings; !slices.Equal(first, again) {
			w.T.Errorf("A retry changed the findings from %v to %v.", first, again)
		}
		w.Fail(nil)
		w.Converge()
		w.expectStatus(db, "", "")
	}},
	{name: "APausedAccountIsNotReady", tell: func(w *World) {
		_, db := w.EnforceDB(exclusive)
		w.EditAccount(func(a *cloudv1.CloudProviderAccount) {
			a.Annotations = map[string]string{meta.AnnotationKeyReconciliationPaused: "true"}
		})
		w.Apply("a", "db", Admit("db", 80, FromApp("web")))
		w.ExpectNoWrite()
		w.expectStatus(db, cloudv1.ReasonPaused, cloudv1.ReasonPaused)
	}},
}

func (w *World) expectRemaining(want int) {
	w.T.Helper()
	if got := w.Remaining(); got != want {
		w.T.Errorf("%d policies and grants remain, want %d.", got, want)
	}
}

var deletionFinishes = []story{
	{name: "EverythingAtOnce", tell: func(w *World) {
		_, db := w.EnforceDB(exclusive)
		w.Grant("a", exclusive, func(p *cloudv1.GrantParameters) { p.DefaultDeny = []cloudv1.PolicyType{cloudv1.PolicyTypeEgress} })
		w.Converge()
		w.DeleteAll()
		w.SettleUntil(func() bool { return w.Remaining() == 0 })
		w.ExpectNoMarks()
		w.Expect(true, db, Outsider, TCP(22))
	}},
	{name: "APrunedGrantGoesOnEnforcing", tell: func(w *World) {
		w.EnforceDB(exclusive)
		old := w.Grant("a", exclusive)
		w.DeleteGrant(old)
		w.Launch("a", "db")
		w.Converge()
		w.expectRemaining(2)
		if w.Outcome("", old).Waiting == nil {
			w.T.Errorf("The grant does not say why it waits.")
		}
		enforced := w.Cloud.Judge()
		w.NamedGrant("renamed", "a", exclusive)
		w.SettleUntil(func() bool { return w.Remaining() == 2 })
		w.ExpectUnchanged(enforced)
		w.DeleteAll()
		w.SettleUntil(func() bool { return w.Remaining() == 0 })
		w.ExpectNoMarks()
	}},
	{name: "WithoutTheCloudItWaits", simulated: true, tell: func(w *World) {
		w.EnforceDB(exclusive)
		w.Stop()
		w.Fail(everything)
		w.DeleteAll()
		w.Settle()
		w.expectRemaining(2)
		w.Fail(nil)
		w.Settle()
		w.expectRemaining(0)
		w.ExpectNoMarks()
	}},
	{name: "UnderObserveTheCloudStays", tell: func(w *World) {
		w.EnforceDB(exclusive)
		w.Grant("a", observe)
		w.NamedGrant("elsewhere", "a", exclusive, func(p *cloudv1.GrantParameters) { p.Match = []cloudv1.Match{{Name: "nothing"}} })
		w.Settle()
		w.DeleteAll()
		w.ExpectNoWrite()
		w.expectRemaining(0)
	}},
}
