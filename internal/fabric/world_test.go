package fabric_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/logging"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/types"

	cloudv1 "github.com/selvage-project/selvage/apis/cloud/v1alpha1"
	configv1 "github.com/selvage-project/selvage/apis/config/v1alpha1"
	fabricv1 "github.com/selvage-project/selvage/apis/fabric/v1alpha1"
	"github.com/selvage-project/selvage/internal/cloud"
	"github.com/selvage-project/selvage/internal/fabric"
	"github.com/selvage-project/selvage/internal/fabric/vnc"
	"github.com/selvage-project/selvage/internal/policy"
	"github.com/selvage-project/selvage/test/sim/vncsim"
)

const delay = 2 * time.Minute

// A tester is a *testing.T or a *rapid.T.
type tester interface {
	Helper()
	Context() context.Context
	Cleanup(func())
	Errorf(format string, args ...any)
	Fatalf(format string, args ...any)
}

// A world is a writer, the real client and the simulator, with a placement that
// the test edits and a clock that it moves. Host esxN is on port N of both
// leaves, and port group pgN has VLAN N.
type world struct {
	tester
	*vncsim.Sim
	cloud.Placement
	url       string
	now       time.Time
	writer    *fabric.Writer
	terms     fabricv1.SyncParameters
	job       fabric.Job
	claimed   map[types.UID][]*policy.Holding
	contested []string
	grants    []*policy.Grant
}

func newWorld(t tester, dialect vncsim.Dialect, style vncsim.Style, hosts int) *world {
	w := &world{
		tester: t, Sim: vncsim.New(vncsim.Options{Dialect: dialect}), now: time.Unix(1e9, 0),
		Placement: cloud.Placement{Hosts: map[string]cloud.Host{}, PortGroups: map[string]cloud.PortGroup{}, Guests: map[string]cloud.Guest{}},
		terms:     fabricv1.SyncParameters{Source: fabricv1.SourceAllPortGroups},
		job:       fabric.Job{Request: fabric.Request{Owner: "us"}, Delay: delay, Superseded: func() bool { return false }},
	}
	server := httptest.NewServer(w.Sim)
	t.Cleanup(server.Close)
	w.url = server.URL
	w.AddFabric("dc1", style, "leaf1", "leaf2")
	for n := 1; n <= hosts; n++ {
		w.Hosts[host(n)] = cloud.Host{Name: host(n), Switches: []string{"dvs1"}}
		for i, port := range portsOf(n) {
			w.Cable(host(n), fmt.Sprint("vmnic", i), "dvs1", port)
		}
	}
	w.restart()
	return w
}

func host(n int) string { return fmt.Sprint("esx", n) }

func portsOf(n int) []vncsim.Port {
	return []vncsim.Port{vncsim.Port(fmt.Sprint("leaf1 xe-0/0/", n)), vncsim.Port(fmt.Sprint("leaf2 xe-0/0/", n))}
}

func (w *world) restart() {
	client, err := vnc.New("dc1", configv1.ProviderConfigSpec{Endpoint: w.url, Credentials: configv1.Credentials{Source: xpv2.CredentialsSourceNone}}, nil)
	w.check(err)
	w.Cleanup(client.Close)
	w.writer = fabric.NewWriter(func() time.Time { return w.now }, logging.NewNopLogger())
	w.writer.Use(client)
}

func (w *world) check(err error) {
	w.Helper()
	if err != nil {
		w.Fatalf("%v", err)
	}
}

// run puts a running VM on a host, with a NIC in each of some VLANs.
func (w *world) run(vm string, on int, vlans ...int) {
	g := cloud.Guest{Name: vm, Host: host(on), Running: true}
	for _, vlan := range vlans {
		id := fmt.Sprint("pg", vlan)
		if _, exists := w.PortGroups[id]; !exists {
			w.PortGroups[id] = cloud.PortGroup{Name: id, Switch: "dvs1", VLAN: vlan}
		}
		g.PortGroups = append(g.PortGroups, id)
	}
	w.Guests[vm] = g
}

func (w *world) pass() *fabric.Result {
	w.job.Demand = fabric.Survey(w.terms, &w.Placement, w.claimed, w.contested, w.grants)
	return w.writer.Pass(w.Context(), w.job)
}

func (w *world) poll() *fabric.Result {
	w.writer.Observe(w.Context())
	return w.pass()
}

// settle polls, lets the delay run out, and polls again.
func (w *world) settle() *fabric.Result {
	w.poll()
	w.now = w.now.Add(delay)
	return w.poll()
}

// vlans holds the VLANs of both leaves' ports, by number.
type vlans map[int][]int

func (w *world) expect(after string, want vlans) {
	w.Helper()
	ports := vncsim.Ports{}
	for n, list := range want {
		for _, port := range portsOf(n) {
			ports[port] = list
		}
	}
	if diff := cmp.Diff(ports, w.Ports()); diff != "" {
		w.Fatalf("After %s (-want +got):\n%s", after, diff)
	}
}

func (w *world) expectUnmet(r *fabric.Result, reason cloudv1.Reason, mention string) {
	w.Helper()
	for _, f := range r.Unmet {
		if f.Reason == reason && strings.Contains(f.Message, mention) {
			return
		}
	}
	w.Errorf("No %s mentions %q in %v", reason, mention, r.Unmet)
}

func (w *world) expectCalls(what string, want int) {
	w.Helper()
	if calls := w.TakeCalls(); len(calls) != want {
		w.Errorf("%s took %d calls, not %d: %v", what, len(calls), want, calls)
	}
}

func (w *world) expectNoWrite(what string) {
	w.Helper()
	if writes := slices.DeleteFunc(w.TakeCalls(), func(c vncsim.Call) bool { return !c.Write }); len(writes) > 0 {
		w.Errorf("%s wrote: %v", what, writes)
	}
}

// byHand configures a VLAN on a host's ports as an operator would.
func (w *world) byHand(on int, group string, vlan int) {
	w.Helper()
	w.check(w.Configure(vncsim.VLAN{Fabric: "dc1", Ports: portsOf(on), Group: group, Network: fmt.Sprint("manual", vlan), Tag: vlan}))
}

// byCVFM configures a VLAN as CVFM would, stopping early if steps is not 0.
func (w *world) byCVFM(on, vlan, steps int) {
	w.Helper()
	id := fmt.Sprint("pg", vlan)
	w.check(w.Configure(vncsim.VLAN{Fabric: "dc1", Ports: portsOf(on), Group: host(on) + "_dvs1", Network: "dvs1_" + id, Tag: vlan, PortGroupKey: id, Steps: steps}))
}

// refer adds or deletes a reference between two objects of the global system
// config, each given as its type and then its name.
func (w *world) refer(operation string, from, to []string) {
	w.Helper()
	post := func(path string, request map[string]any) string {
		body, err := json.Marshal(request)
		w.check(err)
		status, text := w.Do(http.MethodPost, path, body)
		if status != http.StatusOK {
			w.Fatalf("%s answers %d: %s", path, status, text)
		}
		var answer struct{ UUID string }
		w.check(json.Unmarshal([]byte(text), &answer))
		return answer.UUID
	}
	id := func(o []string) string {
		return post("/fqname-to-id", map[string]any{"type": o[0], "fq_name": append([]string{"default-global-system-config"}, o[1:]...)})
	}
	post("/ref-update", map[string]any{"operation": operation, "type": from[0], "uuid": id(from), "ref-type": to[0], "ref-uuid": id(to)})
}
