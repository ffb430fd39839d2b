package gcpsim

import (
	"cmp"
	"net/http"
	"sync"
	"time"
)

// A Sim is a simulated Google Cloud.
type Sim struct {
	mux *http.ServeMux

	// writing is held from the start of a write to the end of its AfterWrite
	// hook, so that the hook sees that write and no later one. Take it before mu.
	writing sync.Mutex

	// mu guards the fields below and all that they lead to. No hook runs under it.
	mu         sync.Mutex
	serial     uint64
	projects   map[string]*Project
	accounts   map[string]*Account // By email.
	tokens     map[string]token
	operations map[string]*operation
	cursors    map[string]cursor
	calls      Calls

	settings   Settings
	beforeCall func(Call) Fault
	afterWrite func(Call)
}

// Settings are the limits and the timing of every project. A zero field means
// Google's default, or no delay.
type Settings struct {
	Firewalls         int // 500 rules in a project.
	PageSize          int // 500 items.
	RequestsPerMinute int // 1,500 reads, and as many writes, in each minute of the clock.

	// OperationTime is how long after its request a write takes effect.
	OperationTime time.Duration
	// Lag is how far lists trail the writes made over HTTP.
	Lag time.Duration
}

// New returns an empty simulator.
func New() *Sim {
	s := &Sim{
		serial: 1000, projects: map[string]*Project{}, accounts: map[string]*Account{},
		tokens: map[string]token{}, operations: map[string]*operation{}, cursors: map[string]cursor{},
	}
	s.mux = s.routes()
	s.Configure(func(*Settings) {})
	return s
}

// Configure changes the settings. What already exceeds a quota stays.
func (s *Sim) Configure(change func(*Settings)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	set := &s.settings
	change(set)
	set.Firewalls, set.PageSize, set.RequestsPerMinute = cmp.Or(set.Firewalls, 500), cmp.Or(set.PageSize, 500), cmp.Or(set.RequestsPerMinute, 1500)
}

// unique returns a number that never repeats.
func (s *Sim) unique() uint64 {
	s.serial++
	return s.serial
}
