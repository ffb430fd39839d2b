package fabric_test

import (
	"fmt"
	"net/http"
	"slices"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/selvage-project/selvage/internal/cloud"
	"github.com/selvage-project/selvage/test/sim/vncsim"
)

// A history is a world, and an oracle that knows its cables and nothing of plans.
type history struct {
	*world
	cables  map[string][]vncsim.Port
	foreign vncsim.Ports

	mu           sync.Mutex
	needed, last vncsim.Ports
	faults       []string
}

func (h *history) needs() vncsim.Ports {
	ports := vncsim.Ports{}
	for _, g := range h.Guests {
		for _, id := range g.PortGroups {
			for _, port := range h.cables[g.Host] {
				if g.Running && port != "" && !slices.Contains(ports[port], h.PortGroups[id].VLAN) {
					ports[port] = append(ports[port], h.PortGroups[id].VLAN)
				}
			}
		}
	}
	return ports
}

// judge looks at the ports after each write.
func (h *history) judge(c vncsim.Call, now vncsim.Ports) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for port, before := range h.last {
		for _, vlan := range before {
			if !slices.Contains(now[port], vlan) && (h.job.Stale || slices.Contains(h.needed[port], vlan) || slices.Contains(h.foreign[port], vlan)) {
				h.faults = append(h.faults, fmt.Sprintf("%v took VLAN %d off %s", c, vlan, port))
			}
		}
	}
	for port, list := range now {
		if slices.Contains(list, 5) && h.foreign[port] == nil {
			h.faults = append(h.faults, fmt.Sprintf("%v spread VLAN 5 to %s", c, port))
		}
	}
	h.last = now
}

func TestRandomHistories(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		dialect := rapid.SampledFrom([]vncsim.Dialect{vncsim.R2011, vncsim.R21}).Draw(t, "dialect")
		style := rapid.SampledFrom([]vncsim.Style{vncsim.Enterprise, vncsim.ServiceProvider}).Draw(t, "style")
		h := &history{world: newWorld(t, dialect, style, 3), cables: map[string][]vncsim.Port{"esx1": portsOf(1), "esx2": portsOf(2), "esx3": portsOf(3)}}
		h.job.Independent, h.job.AdoptCVFM = rapid.Bool().Draw(t, "independent"), true
		h.byHand(1, "by-hand", 5)
		h.foreign = h.Ports()
		h.byCVFM(2, 10, 0)
		h.run("all", 1, 10, 11, 12)
		h.last = h.Ports()
		h.AfterWrite(h.judge)

		vm, on, vlan, nextPort := rapid.SampledFrom([]string{"all", "a", "b"}), rapid.IntRange(1, 3), rapid.IntRange(10, 12), 10
		t.Repeat(map[string]func(*rapid.T){
			"run": func(t *rapid.T) {
				h.run(vm.Draw(t, "vm"), on.Draw(t, "host"), rapid.SliceOfN(vlan, 1, 2).Draw(t, "groups")...)
			},
			"delete": func(t *rapid.T) { delete(h.Guests, vm.Draw(t, "vm")) },
			"power": func(t *rapid.T) {
				name := vm.Draw(t, "vm")
				g := h.Guests[name]
				g.Running = !g.Running
				h.Guests[name] = g
			},
			"retag": func(t *rapid.T) {
				h.PortGroups[fmt.Sprint("pg", vlan.Draw(t, "group"))] = cloud.PortGroup{Name: "edited", Switch: "dvs1", VLAN: rapid.IntRange(10, 14).Draw(t, "vlan")}
			},
			"recable": func(t *rapid.T) {
				name, nic, port := host(rapid.IntRange(2, 3).Draw(t, "host")), rapid.IntRange(0, 1).Draw(t, "nic"), vncsim.Port("")
				if nextPort++; rapid.Bool().Draw(t, "plugged") {
					port = portsOf(nextPort)[nic]
				}
				h.cables[name][nic] = port
				h.Cable(name, fmt.Sprint("vmnic", nic), "dvs1", port)
				h.writer.Observe(t.Context())
			},
			"wait":    func(*rapid.T) { h.now = h.now.Add(delay) },
			"poll":    func(t *rapid.T) { h.writer.Observe(t.Context()) },
			"restart": func(*rapid.T) { h.restart() },
			"vCenter": func(t *rapid.T) { h.job.Stale = rapid.IntRange(0, 2).Draw(t, "state") == 2 },
			"Contrail": func(t *rapid.T) {
				left := rapid.IntRange(-8, 8).Draw(t, "calls before an outage")
				if h.Intercept(nil); left >= 0 {
					h.Intercept(func(vncsim.Call) vncsim.Fault {
						if left--; left < -1 {
							return vncsim.Fault{Status: http.StatusServiceUnavailable}
						}
						return vncsim.Fault{HangUp: left == -1}
					})
				}
			},
			"": func(t *rapid.T) {
				h.needed = h.needs()
				if h.pass(); len(h.faults) > 0 {
					t.Fatalf("%q", h.faults)
				}
			},
		})

		// A host with no cable at all keeps its VLANs where they were, so give it one.
		for n := 2; n <= 3; n++ {
			if cables := h.cables[host(n)]; cables[0] == "" && cables[1] == "" {
				cables[0] = portsOf(nextPort + n)[0]
				h.Cable(host(n), "vmnic0", "dvs1", cables[0])
			}
		}
		h.Intercept(nil)
		h.job.Stale, h.needed = false, h.needs()
		r, want := h.settle(), h.needs()
		for port, list := range h.foreign {
			want[port] = append(want[port], list...)
		}
		for _, list := range want {
			slices.Sort(list)
		}
		if diff := cmp.Diff(want, h.Ports()); diff != "" || len(h.faults) > 0 {
			t.Fatalf("In the end (-want +got):\n%s\n%q %v %v", diff, h.faults, r.Unmet, r.Findings)
		}
		h.TakeCalls()
		h.restart()
		h.settle()
		h.expectNoWrite("A restart at rest")
	})
}
