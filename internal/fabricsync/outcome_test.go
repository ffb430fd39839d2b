package fabricsync

import (
	"testing"

	fabricv1 "github.com/selvage-project/selvage/apis/fabric/v1alpha1"
	"github.com/selvage-project/selvage/internal/fabric"
)

func TestClaimIsNotReadyUnlessSomeSyncCarriesEachNeed(t *testing.T) {
	n := &fabric.Need{Uplink: fabric.Uplink{Host: "esx1", Switch: "dvs1"}, VLAN: 10}
	var leaves, carries, alone, both Outcome
	leaves.answer(n, false)
	carries.answer(n, true)
	if alone.Combine([]*Outcome{&leaves}); alone.NotReady == nil || alone.NotReady.Reason != fabricv1.ReasonNoVLANSync {
		t.Errorf("A need that nobody carries gives %v", alone.NotReady)
	}
	if both.Combine([]*Outcome{&carries, &leaves}); both.NotReady != nil {
		t.Errorf("A need that another fabric carries gives %v", both.NotReady)
	}
}
