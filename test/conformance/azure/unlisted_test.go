package azure

import (
	"reflect"
	"strings"
	"testing"

	"github.com/selvage-project/selvage/test/conformance"
	"github.com/selvage-project/selvage/test/sim/azuresim"
)

func TestTheGroupOfANICThatAListSkipsIsNotSpare(t *testing.T) {
	tell(t, func(w *conformance.World, e *estate) {
		web, db := w.Launch("a", "web"), w.Launch("a", "db")
		w.Grant("a", exclusive)
		w.Apply("a", "db", conformance.Admit("db", 5432, conformance.FromApp("web")))
		w.Converge()

		e.Configure(func(s *azuresim.Settings) { s.Unlisted = []string{db.NICs[0].ID} })
		w.Apply("a", "web", conformance.Admit("web", 80))
		w.Settle()
		w.Expect(true, web, conformance.Outsider, conformance.TCP(80))
		w.Expect(false, db, conformance.Outsider, conformance.TCP(80))
		w.Expect(true, db, web.Address(), conformance.TCP(5432))
		w.ExpectNoWrite()

		e.Configure(func(s *azuresim.Settings) { s.Unlisted = nil })
		w.Converge()
	})
}

func TestAGroupThatAScaleSetBorrowsIsNeitherRewrittenNorWaitedFor(t *testing.T) {
	tell(t, func(w *conformance.World, e *estate) {
		_, db := w.EnforceDB(exclusive)
		borrowed := e.groupOf(db.NICs[0].ID)
		nic := e.ResourceID("Microsoft.Compute/virtualMachineScaleSets", "Workers") + "/virtualMachines/0/networkInterfaces/nic"
		e.Configure(func(s *azuresim.Settings) { s.ScaleSetNICs = map[string]string{nic: borrowed.ID} })

		w.Apply("a", "db", conformance.Admit("db", 80))
		w.Converge()
		if now := e.State().Groups[strings.ToLower(borrowed.ID)]; !reflect.DeepEqual(now.Rules, borrowed.Rules) {
			t.Errorf("The scale set's rules changed from %+v to %+v.", borrowed.Rules, now.Rules)
		}
		w.DeleteAll()
		w.Settle()
		w.ExpectNoWrite()
	})
}
