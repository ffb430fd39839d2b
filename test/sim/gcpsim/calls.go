package gcpsim

import (
	"slices"
	"time"
)

// A Call is one HTTP request to an API. Each retry is a call of its own.
type Call struct {
	Time time.Time
	// Method is the name in Google's reference, such as compute.firewalls.patch.
	Method string
	// Permissions are those that the method needs.
	Permissions []string
	Write       bool
	Page        int // 1, unless the call continues a list.
	Project     string
	Account     string // The caller's email.
	Resource    string // The name in the path, if there is one.
	Body        []byte // As sent. Do not modify it.

	// Error is the reason for a refusal. A write that has none can still fail
	// in its operation.
	Error string
}

// Calls is a log of calls, in the order in which they were answered.
type Calls []Call

// Calls returns the calls since New or ResetCalls, refused ones included.
func (s *Sim) Calls() Calls {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.calls)
}

// ResetCalls empties the log, and returns what it held.
func (s *Sim) ResetCalls() Calls {
	s.mu.Lock()
	defer s.mu.Unlock()
	calls := s.calls
	s.calls = nil
	return calls
}

// Writes returns the attempts to change something, applied or not.
func (cs Calls) Writes() Calls {
	return slices.DeleteFunc(slices.Clone(cs), func(c Call) bool { return !c.Write })
}

// ByMethod counts the calls to each method.
func (cs Calls) ByMethod() map[string]int {
	counts := map[string]int{}
	for _, c := range cs {
		counts[c.Method]++
	}
	return counts
}

// Permissions returns, in order, all that the calls needed.
func (cs Calls) Permissions() (all []string) {
	for _, c := range cs {
		all = append(all, c.Permissions...)
	}
	slices.Sort(all)
	return slices.Compact(all)
}
