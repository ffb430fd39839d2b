package conformance

import (
	"testing"

	cloudv1 "github.com/selvage-project/selvage/apis/cloud/v1alpha1"
)

const (
	observe   = cloudv1.EnforcementObserve
	additive  = cloudv1.EnforcementAdditive
	exclusive = cloudv1.EnforcementExclusive
)

// A story is one test of a guarantee.
type story struct {
	name string
	tell func(*World)
	// simulated says that it needs faults, quotas or time that passes at once.
	simulated bool
	setup     Setup
}

// Guarantees tests each of the ten guarantees of docs/guarantees.md by name.
func Guarantees(t *testing.T, f Fixture) {
	for _, g := range []struct {
		name    string
		stories []story
	}{
		{"01NoGap", noGap},
		{"02NeverWider", neverWider},
		{"03UnknownIsNotEmpty", unknownIsNotEmpty},
		{"04QuietAtRest", quietAtRest},
		{"05AWayBack", aWayBack},
		{"06CrashSafe", crashSafe},
		{"07OneOwner", oneOwner},
		{"08TenantsStayInsideTheirGrant", insideTheGrant},
		{"09StatusDoesNotOverclaim", honestStatus},
		{"10DeletionFinishes", deletionFinishes},
	} {
		t.Run(g.name, func(t *testing.T) {
			for _, s := range g.stories {
				if !s.simulated || !f.RealTime {
					t.Run(s.name, func(t *testing.T) { Bubble(t, f, s.setup, s.tell) })
				}
			}
			if g.name == "06CrashSafe" && !f.RealTime {
				t.Run("AtEveryCall", func(t *testing.T) { crashAtEveryCall(t, f) })
			}
		})
	}
}

// EnforceDB launches three tiers, and lets only web reach db, on port 5432.
func (w *World) EnforceDB(mode cloudv1.Enforcement) (web, db *Machine) {
	w.T.Helper()
	web, db = threeTiers(w)
	w.Grant("a", mode)
	w.Apply("a", "db", Admit("db", 5432, FromApp("web")))
	w.Converge()
	return web, db
}

// Converge settles, and checks every site against the policies.
func (w *World) Converge() {
	w.T.Helper()
	w.Settle()
	for _, s := range w.sites {
		s.ExpectPolicies()
	}
}

// ExpectReason fails the test unless a finding has a reason, or is nil if that is empty.
func (w *World) ExpectReason(what string, got *cloudv1.Finding, want cloudv1.Reason) {
	w.T.Helper()
	if Reason(got) != want {
		w.T.Errorf("%s: got %v, want the reason %q.", what, got, want)
	}
}

// ExpectNoWrite fails the test if the provider tries to write as it settles.
func (w *World) ExpectNoWrite() {
	w.T.Helper()
	if calls := w.CallsDuring(w.Settle); calls.Writes > 0 {
		w.T.Errorf("The provider made %d writes, and should have made none.", calls.Writes)
	}
}
