// Package vncsim is a strict simulator of Contrail's VNC API server and of the
// Keystone in front of it. It knows the objects that describe a fabric's cables
// and VLANs, and refuses what the server's hooks refuse, in the dialects of
// R2011 and of R21.4. It shares no code with Selvage's client.
//
// It configures no switch, and does not serve /watch.
package vncsim

import (
	"net/http"
	"sync"
)

// A Dialect is a release of the API server.
type Dialect string

// The dialects.
const (
	R2011 Dialect = "R2011"
	R21   Dialect = "R21.4"
)

// Options configure a simulator. The zero value is R21.4 with no authentication.
type Options struct {
	Dialect Dialect
	// Users turns Keystone on. Only they can sign in.
	Users []User
	// MaxPage, if set, cuts pages short, as a server that filters them does.
	MaxPage int
	// Quotas bounds the number of objects, by type.
	Quotas map[string]int
}

// A Sim is an API server and a Keystone on one http.Handler. It starts with the
// project default-domain:admin and no fabric.
type Sim struct {
	options Options
	mux     *http.ServeMux

	mu      sync.Mutex
	objects map[string]*object
	names   map[string]*object
	// referrers holds, by UUID, the objects that refer to one.
	referrers    map[string]map[*object]bool
	reservations map[reservation]string
	tokens       map[string]User
	serial       int
	calls        []Call
	intercept    func(Call) Fault
	afterWrite   func(Call, Ports)
	// skipHooks says that the current call's post-write hook fails.
	skipHooks bool
}

// New returns a simulator.
func New(o Options) *Sim {
	s := &Sim{
		options: o, objects: map[string]*object{}, names: map[string]*object{}, referrers: map[string]map[*object]bool{},
		reservations: map[reservation]string{}, tokens: map[string]User{},
	}
	s.route()
	s.seed("global-system-config", globalConfig)
	s.seed("domain", "default-domain")
	s.seed("project", "default-domain", "admin")
	return s
}

// A Call is one request to the API server. Keystone's are not calls.
type Call struct {
	Method, Path string
	// Write says that it asks for a change.
	Write bool
}

// A Fault is what goes wrong with a call. The zero value is nothing.
type Fault struct {
	// Status, if set, is the answer, and the call does nothing.
	Status int
	// HangUp closes the connection in place of an answer, after doing the work.
	HangUp bool
	// FailHook makes the hook after a create or a delete fail, which the server
	// only logs.
	FailHook bool
}

// Intercept lets a function decide the fault of each call. Nil ends that.
func (s *Sim) Intercept(f func(Call) Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.intercept = f
}

// AfterWrite calls a function after each write, with what the ports then carry.
// The function must not use the simulator.
func (s *Sim) AfterWrite(f func(Call, Ports)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.afterWrite = f
}

// TakeCalls returns the calls since it was last called.
func (s *Sim) TakeCalls() []Call {
	s.mu.Lock()
	defer s.mu.Unlock()
	calls := s.calls
	s.calls = nil
	return calls
}
