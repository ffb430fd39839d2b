package fabricsync

import "testing"

func TestRanges(t *testing.T) {
	for want, vlans := range map[string][]int{"": nil, "7": {7, 7}, "10,20-22,4093-4094": {22, 4094, 10, 21, 20, 4093}} {
		if got := ranges(vlans); got != want {
			t.Errorf("ranges(%v) = %q, want %q", vlans, got, want)
		}
	}
}
