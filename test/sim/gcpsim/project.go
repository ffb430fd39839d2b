package gcpsim

import (
	"maps"
	"slices"
	"time"
)

// A Project is one project's resources. Its methods take effect at once, and
// panic if a test asks for something that Google would refuse.
type Project struct {
	sim   *Sim
	id    string
	state State
	// past holds the states that lists may still show, oldest first.
	past        []pastState
	unreachable []string
	// busy holds the resources that an operation is at work on.
	busy map[string]bool
	// spent counts the requests of the minute that began at minute.
	spent  map[bool]int
	minute time.Time
}

// A State is a project at one moment, with each kind of resource by name.
type State struct {
	Networks        map[string]Network
	Subnetworks     map[string]Subnetwork
	Instances       map[string]Instance
	Firewalls       map[string]Firewall
	ForwardingRules map[string]ForwardingRule
	Databases       map[string]Database
}

type pastState struct {
	State
	until time.Time
}

// Project returns a project, which it makes on first use.
func (s *Sim) Project(id string) *Project {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.projects[id] == nil {
		s.projects[id] = &Project{sim: s, id: id, busy: map[string]bool{}, spent: map[bool]int{}, state: State{
			map[string]Network{}, map[string]Subnetwork{}, map[string]Instance{},
			map[string]Firewall{}, map[string]ForwardingRule{}, map[string]Database{},
		}}
	}
	return s.projects[id]
}

// State returns what the project holds now. Do not modify its values.
func (p *Project) State() State {
	p.sim.mu.Lock()
	defer p.sim.mu.Unlock()
	return p.state.clone()
}

func (s State) clone() State {
	return State{
		maps.Clone(s.Networks), maps.Clone(s.Subnetworks), maps.Clone(s.Instances),
		maps.Clone(s.Firewalls), maps.Clone(s.ForwardingRules), maps.Clone(s.Databases),
	}
}

// SetUnreachable makes lists leave out the given scopes, such as
// "zones/us-central1-a" or "regions/us-central1", and say so.
func (p *Project) SetUnreachable(scopes ...string) {
	p.sim.mu.Lock()
	defer p.sim.mu.Unlock()
	p.unreachable = scopes
}

// edit makes a test's change, which no list lags behind.
func (p *Project) edit(change func(*State)) {
	p.sim.mu.Lock()
	defer p.sim.mu.Unlock()
	change(&p.state)
	p.forget()
	for i := range p.past {
		change(&p.past[i].State)
	}
}

// remember keeps the present state for lists to show after the next write.
func (p *Project) remember() {
	if lag := p.sim.settings.Lag; lag > 0 {
		p.past = append(p.past, pastState{p.state.clone(), time.Now().Add(lag)})
	}
}

func (p *Project) forget() {
	p.past = slices.DeleteFunc(p.past, func(s pastState) bool { return !time.Now().Before(s.until) })
}

// listed returns the state that lists show.
func (p *Project) listed() State {
	if p.forget(); len(p.past) > 0 {
		return p.past[0].State
	}
	return p.state
}

func (p *Project) link(resource string) string {
	return linkPrefix + "projects/" + p.id + "/" + resource
}
