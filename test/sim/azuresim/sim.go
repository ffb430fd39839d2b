// Package azuresim is a strict stand-in for Microsoft Entra ID and Azure
// Resource Manager, served over HTTP to the real SDK.
//
// It holds virtual networks, VMs, NICs, network security groups, load balancers
// and database servers. Over HTTP all can be listed, groups can be written and
// deleted, and NICs can be changed. A test builds and edits an estate through a
// [Subscription], which meets the same validation but no fault, lag or hook.
//
// It has its own wire types, so that a mistake in how a client uses the SDK's is
// not mirrored here. It starts no goroutine and reads the time from package
// time, so it works inside a testing/synctest bubble. Serve it over TLS or
// through pipenet: the links that it hands out are https.
//
// One thing is simpler than in Azure: a write governs traffic from the moment
// it is accepted, and not from some moment before its operation ends.
package azuresim

import (
	"cmp"
	"fmt"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// Tenant is the ID of the simulator's one Entra tenant.
const Tenant = "7e4a47aa-0000-4000-8000-000000000001"

// A Sim is a simulated Azure.
type Sim struct {
	// writing is held from the start of a write to the end of its AfterWrite
	// hook. Take it before mu.
	writing sync.Mutex

	// mu guards the fields below and all that they lead to. No hook runs under it.
	mu            sync.Mutex
	seed, serial  uint64
	subscriptions map[string]*Subscription
	principals    map[string]*Principal
	tokens        map[string]token
	operations    map[string]*operation
	buckets       map[string]*rate.Limiter
	calls         Calls
	settings      Settings
	beforeCall    func(Call) Fault
	afterWrite    func(Call)
}

// Settings decide how the simulator behaves. The zero value is a healthy Azure
// with its default limits, whose operations end at once.
type Settings struct {
	// RulesPerGroup defaults to 2,000, AddressesPerGroup (for sources, and again
	// for destinations) to 6,000, and GroupsPerRegion to 5,000.
	RulesPerGroup, AddressesPerGroup, GroupsPerRegion int
	// PageSize is the most items in a page of a list, 1,000 by default.
	PageSize int
	// Lag is how far lists trail writes. Reads of one resource never do.
	Lag time.Duration
	// Unlisted holds the IDs of resources that lists skip, as shifting pages can.
	Unlisted []string
	// ScaleSetNICs holds the group of each NIC of a uniform scale set, both by ID.
	// Only that group tells of such a NIC.
	ScaleSetNICs map[string]string
	// OperationTime is how long a write's resource stays Updating.
	OperationTime time.Duration
	// UpperCaseIDs returns every resource ID in upper case.
	UpperCaseIDs bool
	// Appended holds rules that an Azure Policy adds to every group written
	// over HTTP that lacks a rule of their name.
	Appended []Rule
}

// New returns an empty simulator. The seed sets its IDs apart from another's.
func New(seed uint64) *Sim {
	s := &Sim{
		seed: seed, subscriptions: map[string]*Subscription{}, principals: map[string]*Principal{},
		tokens: map[string]token{}, operations: map[string]*operation{}, buckets: map[string]*rate.Limiter{},
	}
	s.Configure(func(*Settings) {})
	return s
}

// Configure changes some of the settings.
func (s *Sim) Configure(change func(*Settings)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := &s.settings
	change(c)
	c.RulesPerGroup, c.AddressesPerGroup = cmp.Or(c.RulesPerGroup, 2000), cmp.Or(c.AddressesPerGroup, 6000)
	c.GroupsPerRegion, c.PageSize = cmp.Or(c.GroupsPerRegion, 5000), cmp.Or(c.PageSize, 1000)
}

func (s *Sim) newGUID() string {
	s.serial++
	return fmt.Sprintf("%08x-abcd-4000-8000-%012x", uint32(s.seed), s.serial)
}

// key is the form in which IDs, names and tag names are compared.
func key(id string) string { return strings.ToLower(id) }

// nameOf returns the last part of an ID, and parentOf the ID of a child's parent.
func nameOf(id string) string { return id[strings.LastIndex(id, "/")+1:] }

func parentOf(id string) string {
	parts := strings.Split(id, "/")
	return strings.Join(parts[:max(len(parts)-2, 0)], "/")
}

// An Error is a refusal, as Resource Manager words it.
type Error struct {
	Status  int    `json:"-"`
	Code    string `json:"code"`
	Message string `json:"message"`

	retryAfter time.Duration
}

func (e *Error) Error() string { return e.Code + ": " + e.Message }

func refuse(status int, code, format string, args ...any) *Error {
	return &Error{Status: status, Code: code, Message: fmt.Sprintf(format, args...)}
}
