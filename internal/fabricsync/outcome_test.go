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

func TestRanges(t *testing.T) {
	for want, vlans := range map[string][]int{"": nil, "7": {7, 7}, "10,20-22,4093-4094": {22, 4094, 10, 21, 20, 4093}} {
		if got := ranges(vlans); got != want {
			t.Errorf("ranges(%v) = %q, want %q", vlans, got, want)
		}
	}
}
