package awssim

// BeforeCall sets the hook that decides the fate of each call that gets past
// authentication, except a tester's. Nil removes it. The hook runs under no
// lock, concurrently if the calls are concurrent: it may block, or change the
// simulator to stage a race.
func (s *Sim) BeforeCall(hook func(Call) Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.beforeCall = hook
}

// AfterWrite sets the hook that follows each write applied over HTTP, a
// tester's too. Nil removes it. The response and all other writes wait for the
// hook, so [Region.State] shows exactly what this write left behind, and the
// hook must not itself write to a region, or sleep. It runs on the server's
// goroutine: report a failure with t.Error or save it, and do not call t.Fatal.
func (s *Sim) AfterWrite(hook func(Call)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.afterWrite = hook
}

func (s *Sim) hooks() (before func(Call) Fault, after func(Call)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.beforeCall, s.afterWrite
}

// A Fault is what a BeforeCall hook does to a call. The zero Fault lets it through.
type Fault struct {
	code func(dialect) string // Nil if the call is carried out.
	drop bool
}

// Throttle refuses the call as its service does when a rate limit is reached.
func Throttle() Fault { return Fault{code: func(d dialect) string { return d.throttled }} }

// InternalError fails the call with status 500.
func InternalError() Fault { return Fault{code: func(d dialect) string { return d.internal }} }

// Refuse fails the call with an error code, and the status that goes with it.
func Refuse(code string) Fault { return Fault{code: func(dialect) string { return code }} }

// DropRequest closes the connection without carrying the call out. The log
// shows the error "RequestDropped".
func DropRequest() Fault {
	f := Refuse("RequestDropped")
	f.drop = true
	return f
}

// DropResponse carries the call out, then closes the connection.
func DropResponse() Fault { return Fault{drop: true} }

// OnPage returns a BeforeCall hook that gives a fault to every call for the nth
// page of an action, counting from 1.
func OnPage(action string, n int, f Fault) func(Call) Fault {
	return func(c Call) Fault {
		if c.Action == action && c.Page == n {
			return f
		}
		return Fault{}
	}
}

func (q *request) inject(f Fault) error {
	q.call.Dropped = f.drop
	if f.code == nil {
		return nil
	}
	return refuse(f.code(q.service.dialect), "The test injected this fault")
}
