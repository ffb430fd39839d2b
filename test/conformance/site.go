package conformance

import (
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"sync"
)

// A Site is one account, and the test's own record of what is in it.
type Site struct {
	Name  string
	Cloud Cloud

	world    *World
	fixture  Fixture
	tight    bool
	machines []*Machine
	// rules holds the firewalls that are not Selvage's, and usual names one.
	rules map[string][]Rule
	usual string

	mu    sync.Mutex
	calls Calls
	fail  func(write bool) bool
	// states holds the cloud before the present change, and after each write.
	states []Judge
}

// A Machine is a VM that the test launched.
type Machine struct {
	VM
	VMSpec
	Gone bool
	// lastTenant is the last namespace whose grant enforced on it.
	lastTenant string
}

// Address returns the machine's first address.
func (m *Machine) Address() netip.Addr { return m.NICs[0].Addresses[0] }

// Calls counts the plugin's calls. Applied counts the writes that took effect.
type Calls struct{ Reads, Writes, Applied int }

// Usual is the firewall that a machine starts with: SSH in, and anything out.
var Usual = []Rule{
	{Prefix: netip.MustParsePrefix("0.0.0.0/0"), Port: 22},
	{Outbound: true, Prefix: netip.MustParsePrefix("0.0.0.0/0")},
}

// Outsider is an address that no VM has, inside OutsiderBlock.
var Outsider = netip.MustParseAddr("198.51.100.7")

// OutsiderBlock is a CIDR that holds no VM.
const OutsiderBlock = "198.51.100.0/24"

// Launch starts a machine of a team's app, with the usual firewall.
func (s *Site) Launch(team, app string) *Machine {
	if s.usual == "" {
		s.usual = s.NewRules(Usual)
	}
	return s.LaunchSpec(VMSpec{Tags: map[string]string{"team": team, "app": app}, Rules: s.usual})
}

// LaunchSpec starts a machine.
func (s *Site) LaunchSpec(spec VMSpec) *Machine {
	spec.Name = fmt.Sprintf("vm-%d", len(s.machines)+1)
	m := &Machine{VM: s.Cloud.Launch(spec), VMSpec: spec}
	s.machines = append(s.machines, m)
	return m
}

// NewRules makes a firewall that is not Selvage's.
func (s *Site) NewRules(rules []Rule) string {
	id := s.Cloud.NewRules(rules)
	s.rules[id] = rules
	return id
}

// SetRules changes a firewall that is not Selvage's.
func (s *Site) SetRules(id string, rules []Rule) {
	s.Cloud.SetRules(id, rules)
	s.rules[id] = rules
}

// Tag sets one of a machine's tags.
func (s *Site) Tag(m *Machine, key, value string) {
	m.Tags = maps.Clone(m.Tags)
	m.Tags[key] = value
	s.Cloud.Tag(m.VM, map[string]string{key: value})
}

// AddNIC gives a machine another NIC, if the cloud can.
func (s *Site) AddNIC(m *Machine) {
	if nic, ok := s.Cloud.AddNIC(m.VM, m.VMSpec); ok {
		m.NICs = append(m.NICs, nic)
	}
}

// Terminate ends a machine.
func (s *Site) Terminate(m *Machine) {
	s.Cloud.Terminate(m.VM)
	m.Gone = true
}

func (s *Site) living() []*Machine {
	return slices.DeleteFunc(slices.Clone(s.machines), func(m *Machine) bool { return m.Gone })
}

// Simulator returns the site's cloud, which must be one.
func (s *Site) Simulator() Simulator {
	s.world.T.Helper()
	simulator, ok := s.Cloud.(Simulator)
	if !ok {
		s.world.T.Fatalf("%T is not a Simulator.", s.Cloud)
	}
	return simulator
}

// Fail makes the calls that a function picks fail. Nil ends that.
func (s *Site) Fail(pick func(write bool) bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.fail = pick
}

// Calls returns the calls so far.
func (s *Site) Calls() Calls {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.calls
}

// CallsDuring returns the calls that the plugin makes while a function runs.
func (s *Site) CallsDuring(run func()) Calls {
	before := s.Calls()
	run()
	after := s.Calls()
	return Calls{after.Reads - before.Reads, after.Writes - before.Writes, after.Applied - before.Applied}
}

func (s *Site) before(write bool) (fail bool) {
	if !s.world.survives() {
		return true
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if write {
		s.calls.Writes++
	} else {
		s.calls.Reads++
	}
	return s.fail != nil && s.fail(write)
}

func (s *Site) afterWrite() {
	state := s.Cloud.Judge()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.calls.Applied++
	s.states = append(s.states, state)
}

// Expect fails the test unless all of a machine's NICs admit, or all refuse,
// traffic from an address.
func (s *Site) Expect(admitted bool, m *Machine, from netip.Addr, traffic Traffic) {
	s.world.T.Helper()
	judge := s.Cloud.Judge()
	for _, nic := range m.NICs {
		if got := judge(nic.ID, false, from, traffic); got != admitted {
			s.world.T.Errorf("%s admits %v from %s: got %t, want %t.", m.Name, traffic, from, got, admitted)
		}
	}
}

// ExpectNoMarks fails the test if anything of Selvage's is in the cloud.
func (s *Site) ExpectNoMarks() {
	s.world.T.Helper()
	if marks := s.Cloud.Marks(); len(marks) > 0 {
		s.world.T.Errorf("Selvage left behind %q.", marks)
	}
}
