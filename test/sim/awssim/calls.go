package awssim

import (
	"net/url"
	"slices"
	"time"
)

// A Call is one HTTP request. Each of the SDK's retries is a call of its own.
type Call struct {
	Time    time.Time
	Service string // "ec2", "sts", "elasticloadbalancing" or "rds".
	Action  string
	Write   bool       // Whether the action changes a region. No STS action does.
	Page    int        // 1, unless the call continues a list.
	Params  url.Values // The request as sent. Do not modify it.

	Account   string
	Region    string
	AccessKey string
	Principal string // The ARN of the key's user or role.
	Tester    bool   // Whether the key came from AddTester.

	// The outcome, not yet known in a BeforeCall hook.
	Error   string // The error code, or empty.
	Dropped bool   // Whether the connection was closed without a response.
}

// Applied reports whether the call is a write that took effect, whether or not
// its caller was told.
func (c Call) Applied() bool { return c.Write && c.Error == "" }

// Calls is a log of calls, in the order in which they finished.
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

func (q *request) record(err error) {
	if err != nil {
		q.call.Error = apiError(err).Code
	}
	q.sim.mu.Lock()
	defer q.sim.mu.Unlock()
	q.sim.calls = append(q.sim.calls, q.call)
}

// Where returns the calls that keep accepts.
func (cs Calls) Where(keep func(Call) bool) Calls {
	var kept Calls
	for _, c := range cs {
		if keep(c) {
			kept = append(kept, c)
		}
	}
	return kept
}

// Product returns the calls that the test did not make itself.
func (cs Calls) Product() Calls { return cs.Where(func(c Call) bool { return !c.Tester }) }

// Reads returns the calls to actions that change nothing.
func (cs Calls) Reads() Calls { return cs.Where(func(c Call) bool { return !c.Write }) }

// Writes returns the attempts to change something, applied or not.
func (cs Calls) Writes() Calls { return cs.Where(func(c Call) bool { return c.Write }) }

// ByAction counts the calls to each action.
func (cs Calls) ByAction() map[string]int { return cs.count(func(c Call) string { return c.Action }) }

// ByKey counts the calls signed with each access key.
func (cs Calls) ByKey() map[string]int { return cs.count(func(c Call) string { return c.AccessKey }) }

func (cs Calls) count(key func(Call) string) map[string]int {
	counts := map[string]int{}
	for _, c := range cs {
		counts[key(c)]++
	}
	return counts
}
