package gcpsim_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/selvage-project/selvage/test/sim/gcpsim"
)

// A session speaks plain HTTP, so that what is pinned is the wire and no client.
type session struct {
	*testing.T
	*gcpsim.Project
	sim   *gcpsim.Sim
	token string
}

type reply struct {
	Name, Status string
	Token        string `json:"access_token"`
	Items        json.RawMessage
	Error        struct {
		Errors []struct{ Reason, Code string }
	}
}

// why returns the reason for a refusal, or the code of a failed operation.
func (r reply) why() string {
	if len(r.Error.Errors) == 0 {
		return ""
	}
	return r.Error.Errors[0].Reason + r.Error.Errors[0].Code
}

func run(t *testing.T, test func(*session)) {
	synctest.Test(t, func(t *testing.T) {
		s := &session{T: t, sim: gcpsim.New()}
		s.Project = s.sim.Project("shop")
		s.AddNetwork("default", "10.0.0.0/16", "")
		s.token = s.send(s.AddAccount("tester").MetadataServer(), "GET", "/computeMetadata/v1/instance/service-accounts/default/token", nil).Token
		test(s)
	})
}

func (s *session) send(h http.Handler, method, path string, body io.Reader) (r reply) {
	s.Helper()
	request, recorder := httptest.NewRequestWithContext(s.Context(), method, path, body), httptest.NewRecorder()
	request.Header = http.Header{"Authorization": {"Bearer " + s.token}, "Metadata-Flavor": {"Google"}}
	h.ServeHTTP(recorder, request)
	if err := json.Unmarshal(recorder.Body.Bytes(), &r); err != nil {
		s.Fatal(err)
	}
	return r
}

func (s *session) call(method, path, body string) reply {
	s.Helper()
	return s.send(s.sim, method, "/compute/v1/projects/shop/"+path, strings.NewReader(body))
}

func (s *session) insert(name, fields string) reply {
	s.Helper()
	return s.call("POST", "global/firewalls", fmt.Sprintf(`{"name": %q, %s}`, name, fields))
}

func (s *session) want(what, got, want string) {
	s.Helper()
	if got != want {
		s.Errorf("%s: got %q, want %q.", what, got, want)
	}
}

const ssh = `"allowed": [{"IPProtocol": "tcp", "ports": ["22"]}]`

func TestBadRulesAreRefused(t *testing.T) {
	run(t, func(s *session) {
		for fields, reason := range map[string]string{
			`"priority": 5`: "invalid",
			`"allowed": [{"IPProtocol": "sctp", "ports": ["9"]}]`:  "invalid",
			`"allowed": [{"IPProtocol": "tcp", "ports": ["9-8"]}]`: "invalid",
			`"allowed": [{"IPProtocol": "icmpv6"}]`:                "invalid",
			ssh + `, "denied": [{"IPProtocol": "all"}]`:            "invalid",
			ssh + `, "sourceRanges": ["10.0.0.0/8", "::/0"]`:       "invalid",
			ssh + `, "direction": "EGRESS", "sourceTags": ["a"]`:   "invalid",
			ssh + `, "targetTags": ["Capital"]`:                    "invalid",
			ssh + `, "priority": 65536`:                            "invalid",
			ssh + `, "network": "global/networks/missing"`:         "notFound",
			ssh + `, "labels": {}`:                                 "parseError",
		} {
			s.want(fields, s.insert("rule", fields).why(), reason)
		}
		s.want("Rules", fmt.Sprint(len(s.State().Firewalls)), "0")
	})
}

func TestNoSourcesMeansTheWorldAndAPatchKeepsTheRest(t *testing.T) {
	run(t, func(s *session) {
		sources := func() string { return strings.Join(s.State().Firewalls["rule"].SourceRanges, " ") }
		s.insert("rule", ssh+`, "sourceRanges": ["10.0.0.0/8"]`)
		s.call("PATCH", "global/firewalls/rule", `{"priority": 7}`)
		s.want("After another field's patch", sources(), "10.0.0.0/8")
		s.call("PATCH", "global/firewalls/rule", `{"sourceRanges": []}`)
		s.want("After emptying", sources(), "0.0.0.0/0")
		s.want("Turning it round", s.call("PATCH", "global/firewalls/rule", `{"direction": "EGRESS"}`).why(), "invalid")
		s.want("A second of its name", s.insert("rule", ssh).why(), "alreadyExists")
	})
}

func TestOperationsTakeTimeAndCanFail(t *testing.T) {
	run(t, func(s *session) {
		s.sim.Configure(func(set *gcpsim.Settings) { set.Firewalls, set.OperationTime, set.Lag = 1, 30*time.Second, time.Second })
		wait := func(op reply) reply { return s.call("POST", "global/operations/"+op.Name+"/wait", "") }
		first := s.insert("first", ssh)
		s.want("A write to a busy rule", s.insert("first", ssh).why(), "resourceNotReady")
		s.want("An early return", wait(first).Status, "RUNNING")
		s.want("The end", wait(first).Status, "DONE")
		s.want("A list that lags", string(s.call("GET", "global/firewalls", "").Items), "")

		second := s.insert("second", ssh)
		s.want("The request", second.why(), "")
		time.Sleep(time.Minute)
		s.want("Its operation", wait(second).why(), "QUOTA_EXCEEDED")
	})
}

func TestTagsNeedTheFingerprint(t *testing.T) {
	run(t, func(s *session) {
		vm := s.AddInstance(gcpsim.Instance{Name: "vm", Tags: gcpsim.Tags{Items: []string{"old"}}})
		path, body := "zones/"+gcpsim.Zone+"/instances/vm/setTags", fmt.Sprintf(`{"items": ["new"], "fingerprint": %q}`, vm.Tags.Fingerprint)
		s.want("The first write", s.call("POST", path, body).why(), "")
		s.want("The second", s.call("POST", path, body).why(), "conditionNotMet")
		if got := s.State().Instances["vm"].Tags.Items; !slices.Equal(got, []string{"new"}) {
			s.Errorf("Got the tags %q, want them replaced.", got)
		}
	})
}

func TestRatesResetEachMinuteAndTokensExpire(t *testing.T) {
	run(t, func(s *session) {
		s.sim.Configure(func(set *gcpsim.Settings) { set.RequestsPerMinute = 1 })
		list := func() string { return s.call("GET", "global/firewalls", "").why() }
		s.want("The first", list(), "")
		s.want("The second", list(), "rateLimitExceeded")
		time.Sleep(time.Minute)
		s.want("The next minute", list(), "")
		s.want("A filter", s.call("GET", "global/firewalls?filter=x", "").why(), "notModelled")
		time.Sleep(time.Hour)
		s.want("The next hour", list(), "authError")
	})
}
