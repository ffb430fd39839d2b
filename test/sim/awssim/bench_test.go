package awssim_test

import "testing"

func BenchmarkLaunch10000(b *testing.B) {
	for b.Loop() {
		equal(b, 10000, len(newFixture(b, 1).fleet(10000)))
	}
}

// The benchmarks below include the SDK's side of each call.

func BenchmarkList10000(b *testing.B) {
	f := newFixture(b, 1)
	f.fleet(10000)
	for b.Loop() {
		if ids := must(f.instanceIDs()); len(ids) != 10000 {
			b.Fatalf("listed %d instances", len(ids))
		}
	}
}

func BenchmarkWriteAmong10000(b *testing.B) {
	f := newFixture(b, 1)
	f.fleet(10000)
	vm := f.newVM()
	for b.Loop() {
		f.want(ok, f.SetGroups(b.Context(), vm.NIC.ID, f.network.DefaultGroup))
	}
}

func BenchmarkState20(b *testing.B) {
	f := newFixture(b, 1)
	f.fleet(20)
	for b.Loop() {
		if n := len(f.region.State().Interfaces); n != 20 {
			b.Fatalf("got %d interfaces", n)
		}
	}
}
