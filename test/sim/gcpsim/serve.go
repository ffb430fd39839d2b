package gcpsim

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"
)

// A method is one of the APIs' methods. It has either a read, which runs under
// the simulator's lock, or a write, which checks a request under that lock and
// returns the work for its operation.
type method struct {
	name, pattern, permissions string
	read                       func(*request) ([]byte, *apiError)
	write                      func(*request) (*work, *apiError)
}

const projectPath = "/compute/v1/projects/{project}"

var methods = []method{
	{"compute.projects.get", "GET " + projectPath, "compute.projects.get", getProject, nil},
	{"compute.networks.list", "GET " + projectPath + "/global/networks", "compute.networks.list", listNetworks, nil},
	{"compute.networks.getEffectiveFirewalls", "GET " + projectPath + "/global/networks/{name}/getEffectiveFirewalls", "compute.networks.getEffectiveFirewalls", getEffectiveFirewalls, nil},
	{"compute.subnetworks.aggregatedList", "GET " + projectPath + "/aggregated/subnetworks", "compute.subnetworks.list", listSubnetworks, nil},
	{"compute.forwardingRules.aggregatedList", "GET " + projectPath + "/aggregated/forwardingRules", "compute.forwardingRules.list", listForwardingRules, nil},
	{"compute.instances.aggregatedList", "GET " + projectPath + "/aggregated/instances", "compute.instances.list", listInstances, nil},
	{"compute.instances.get", "GET " + projectPath + "/zones/{zone}/instances/{name}", "compute.instances.get", getInstance, nil},
	{"compute.instances.setTags", "POST " + projectPath + "/zones/{zone}/instances/{name}/setTags", "compute.instances.setTags", nil, setTags},
	{"compute.firewalls.list", "GET " + projectPath + "/global/firewalls", "compute.firewalls.list", listFirewalls, nil},
	{"compute.firewalls.insert", "POST " + projectPath + "/global/firewalls", "compute.firewalls.create compute.networks.updatePolicy", nil, insertFirewall},
	{"compute.firewalls.patch", "PATCH " + projectPath + "/global/firewalls/{name}", "compute.firewalls.get compute.firewalls.update compute.networks.updatePolicy", nil, patchFirewall},
	{"compute.firewalls.delete", "DELETE " + projectPath + "/global/firewalls/{name}", "compute.firewalls.delete compute.networks.updatePolicy", nil, deleteFirewall},
	{"compute.globalOperations.wait", "POST " + projectPath + "/global/operations/{name}/wait", "compute.globalOperations.get", waitForOperation, nil},
	{"compute.zoneOperations.wait", "POST " + projectPath + "/zones/{zone}/operations/{name}/wait", "compute.zoneOperations.get", waitForOperation, nil},
	{"sql.instances.list", "GET /v1/projects/{project}/instances", "cloudsql.instances.list", listDatabases, nil},
}

// A request is a call in progress.
type request struct {
	*http.Request
	sim     *Sim
	project *Project
	call    Call
	fault   Fault
}

func (s *Sim) routes() *http.ServeMux {
	mux := http.NewServeMux()
	mux.HandleFunc("POST /token", s.exchange)
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) { fail(w, unmodelled(r.Method+" "+r.URL.Path)) })
	for _, m := range methods {
		mux.HandleFunc(m.pattern, func(w http.ResponseWriter, r *http.Request) { s.serve(w, r, m) })
	}
	return mux
}

// ServeHTTP implements http.Handler.
func (s *Sim) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.mux.ServeHTTP(w, r) }

func (s *Sim) serve(w http.ResponseWriter, r *http.Request, m method) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		panic(http.ErrAbortHandler)
	}
	q := &request{Request: r, sim: s, call: Call{
		Time: time.Now(), Method: m.name, Permissions: strings.Fields(m.permissions), Write: m.write != nil,
		Project: r.PathValue("project"), Resource: r.PathValue("name"), Body: body,
	}}
	reply, refusal := q.carryOut(m)
	if refusal != nil {
		q.call.Error = refusal.Errors[0].Reason
	}
	s.mu.Lock()
	s.calls = append(s.calls, q.call)
	s.mu.Unlock()

	switch {
	case q.fault.drop:
		panic(http.ErrAbortHandler)
	case refusal != nil:
		fail(w, refusal)
	default:
		respond(w, http.StatusOK, reply)
	}
}

func (q *request) carryOut(m method) ([]byte, *apiError) {
	s := q.sim
	for name := range q.URL.Query() {
		if !slices.Contains([]string{"alt", "prettyPrint", "maxResults", "pageToken"}, name) {
			return nil, unmodelled("the parameter " + name)
		}
	}
	s.mu.Lock()
	q.call.Page = s.cursors[q.URL.Query().Get("pageToken")].page + 1
	refusal, hook := q.authorize(), s.beforeCall
	s.mu.Unlock()
	if refusal != nil {
		return nil, refusal
	}
	if hook != nil {
		if q.fault = hook(q.call); q.fault.refusal != nil {
			return nil, q.fault.refusal
		}
	}
	if m.write != nil {
		return q.start(m.write)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return m.read(q)
}

// decode reads JSON over what into already holds.
func decode[T any](data []byte, into *T) *apiError {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(into); err != nil {
		return refuse(http.StatusBadRequest, "parseError", "%v", err)
	}
	return nil
}

func encode[T any](value T) []byte {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return data
}

func fail(w http.ResponseWriter, refusal *apiError) {
	respond(w, refusal.Code, encode(map[string]*apiError{"error": refusal}))
}

func respond(w http.ResponseWriter, status int, body []byte) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(body) // A caller that has gone needs no answer.
}
