package conformance

import (
	"testing"
	"time"

	cloudv1 "github.com/selvage-project/selvage/apis/cloud/v1alpha1"
)

// threeTiers launches two VMs each of web, db and job for team a.
func threeTiers(w *World) (web, db *Machine) {
	for range 2 {
		web, db, _ = w.Launch("a", "web"), w.Launch("a", "db"), w.Launch("a", "job")
	}
	return web, db
}

// crashAtEveryCall kills the provider after the nth call of a change, for every n. The
// next start must finish the change with no gap, and with nothing more in the
// cloud than a run without the kill leaves. Reads lag all the while.
func crashAtEveryCall(t *testing.T, f Fixture) {
	enforced := func(mode cloudv1.Enforcement) func(*World) {
		return func(w *World) {
			w.Grant("a", mode)
			w.Apply("a", "db", Admit("db", 5432, FromApp("web")))
			w.Apply("a", "web", Admit("web", 443))
		}
	}
	isolated := enforced(exclusive)
	for _, c := range []struct {
		name         string
		from, change func(*World)
	}{
		{"Create", func(w *World) { w.Grant("a", exclusive) }, isolated},
		{"Edit", isolated, func(w *World) { w.Apply("a", "db", Admit("db", 80, FromApp("job"), FromBlock(OutsiderBlock))) }},
		{"Split", isolated, func(w *World) {
			w.Tag(w.machines[1], "zone", "x")
			split := Admit("db", 81, FromApp("job"))
			split.VMSelector.MatchLabels["zone"] = "x"
			w.Apply("a", "split", split)
			w.Apply("a", "db", Admit("db", 80, FromApp("web")))
		}},
		{"SwitchToExclusive", enforced(additive), isolated},
		{"SwitchToAdditive", isolated, enforced(additive)},
		{"Delete", isolated, (*World).DeleteAll},
	} {
		t.Run(c.name, func(t *testing.T) {
			// run returns how many calls it took to get to the last write.
			run := func(kill int) (calls, marks int) {
				Bubble(t, f, Setup{}, func(w *World) {
					threeTiers(w)
					c.from(w)
					w.Settle()
					c.change(w)
					w.Simulator().Degrade(0, 10*time.Second)
					made := 0
					w.Fail(func(write bool) bool {
						if made++; write {
							calls = made
						}
						return false
					})
					w.KillAfter(kill)
					w.Settle()
					if !w.Killed() {
						w.T.Errorf("The provider made fewer than %d calls.", kill)
					}
					w.ExpectPolicies()
					marks = len(w.Cloud.Marks())
				})
				return calls, marks
			}
			calls, want := run(-1)
			if calls == 0 {
				t.Fatal("The change made no write.")
			}
			for n := 0; n <= calls && !t.Failed(); n++ {
				if _, got := run(n); got != want || t.Failed() {
					t.Fatalf("Killed after call %d of %d: %d marks are left, and %d without a kill.", n, calls, got, want)
				}
			}
		})
	}
}
