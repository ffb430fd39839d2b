package azuresim

import (
	"net/http"
	"slices"
	"time"
)

// A Call is one request to Resource Manager. Each of the SDK's retries and each
// poll of an operation is a call of its own; a request for a token is none.
type Call struct {
	Time         time.Time
	Method, Path string
	// Action is the permission that the call needs, and Linked those that it
	// needs on the resources that its body refers to.
	Action string
	Linked []string
	Write  bool
	// Page is 1, unless the call continues a list.
	Page int
	// Conditional says that it had an If-Match or If-None-Match header.
	Conditional bool
	ClientID    string

	// Error is the code of the refusal, if any. A BeforeCall hook sees neither
	// it nor Linked.
	Error string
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

// Where returns the calls that keep accepts.
func (cs Calls) Where(keep func(Call) bool) Calls {
	return slices.DeleteFunc(slices.Clone(cs), func(c Call) bool { return !keep(c) })
}

// Writes returns the attempts to change something, applied or not.
func (cs Calls) Writes() Calls { return cs.Where(func(c Call) bool { return c.Write }) }

// Permissions returns, in order, every permission that the calls needed.
func (cs Calls) Permissions() (actions []string) {
	for _, c := range cs {
		actions = append(append(actions, c.Action), c.Linked...)
	}
	slices.Sort(actions)
	return slices.Compact(actions)
}

// BeforeCall sets the hook that decides the fate of each call that has a valid
// token. Nil removes it. The hook runs under no lock, concurrently if the calls
// are concurrent: it may block, or change the estate to stage a race.
func (s *Sim) BeforeCall(hook func(Call) Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.beforeCall = hook
}

// AfterWrite sets the hook that follows each write applied over HTTP. Nil
// removes it. The response and all other writes wait for the hook, so
// [Subscription.State] shows exactly what this write left behind.
func (s *Sim) AfterWrite(hook func(Call)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.afterWrite = hook
}

// A Fault is what a BeforeCall hook does to a call. The zero Fault lets it through.
type Fault struct {
	refusal             *Error
	drop, failOperation bool
}

// Refuse fails the call with a status and an error code.
func Refuse(status int, code string) Fault {
	return Fault{refusal: refuse(status, code, "The test injected this fault.")}
}

// InternalError fails the call with status 500.
func InternalError() Fault { return Refuse(http.StatusInternalServerError, "InternalServerError") }

// Throttle refuses the call as Resource Manager does when a bucket is empty.
func Throttle() Fault { return Fault{refusal: throttled(time.Second)} }

// DropResponse carries the call out, then closes the connection.
func DropResponse() Fault { return Fault{drop: true} }

// FailOperation accepts a PUT, and then fails its operation. As in Azure, the
// resource shows what was sent, in the provisioning state Failed.
func FailOperation() Fault { return Fault{failOperation: true} }
