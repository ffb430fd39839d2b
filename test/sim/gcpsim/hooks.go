package gcpsim

import "net/http"

// BeforeCall sets the hook that decides the fate of each call that is
// authorized. Nil removes it. The hook runs under no lock: it may block, or
// change the simulator to stage a race.
func (s *Sim) BeforeCall(hook func(Call) Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.beforeCall = hook
}

// AfterWrite sets the hook that follows each write made over HTTP, when it
// takes effect. Nil removes it. The operation and all other writes wait for the
// hook, so [Project.State] shows exactly what this write left behind. It runs
// on a goroutine of the simulator's: do not call t.Fatal, and do not sleep.
func (s *Sim) AfterWrite(hook func(Call)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.afterWrite = hook
}

// A Fault is what a BeforeCall hook does to a call. The zero Fault lets it through.
type Fault struct {
	refusal *apiError
	failure *operationError
	drop    bool
}

// Throttle refuses the call as Google does at a rate limit, with status 403.
func Throttle() Fault { return Fault{refusal: throttled()} }

// InternalError fails the call with status 503.
func InternalError() Fault { return Refuse(http.StatusServiceUnavailable, "backendError") }

// Deny refuses the call as if the account lacked its permission.
func Deny() Fault { return Refuse(http.StatusForbidden, "forbidden") }

// Refuse fails the call with a status and a reason.
func Refuse(status int, reason string) Fault {
	return Fault{refusal: refuse(status, reason, "The test injected this fault")}
}

// FailOperation accepts a write, and ends its operation DONE with an error code.
func FailOperation(code string) Fault {
	return Fault{failure: &operationError{code, "The test injected this fault"}}
}

// DropRequest closes the connection without carrying the call out.
func DropRequest() Fault {
	f := Refuse(0, "requestDropped")
	f.drop = true
	return f
}

// DropResponse carries the call out, then closes the connection.
func DropResponse() Fault { return Fault{drop: true} }

// On returns a BeforeCall hook that gives a fault to every call of a method.
func On(method string, f Fault) func(Call) Fault {
	return func(c Call) Fault {
		if c.Method == method {
			return f
		}
		return Fault{}
	}
}
