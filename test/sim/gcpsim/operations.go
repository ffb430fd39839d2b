package gcpsim

import (
	"fmt"
	"net/http"
	"time"
)

// longestWait is when a wait returns though its operation is not done. Google
// aims for two minutes, and promises nothing.
const longestWait = 20 * time.Second

// An operation is a write that has been accepted.
type operation struct {
	Name   string           `json:"name"`
	Zone   string           `json:"zone,omitempty"`
	Status string           `json:"status"`
	Error  *operationErrors `json:"error,omitempty"`

	project *Project
	done    chan struct{}
}

type operationErrors struct {
	Errors []operationError `json:"errors"`
}

type operationError struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

// work is what an operation does to a resource, under the simulator's lock.
type work struct {
	resource string
	do       func() *operationError
}

// start checks a write and begins its operation. The reply never says DONE.
func (q *request) start(check func(*request) (*work, *apiError)) ([]byte, *apiError) {
	s, p := q.sim, q.project
	s.mu.Lock()
	w, refusal := check(q)
	if refusal == nil && p.busy[w.resource] {
		refusal = refuse(http.StatusBadRequest, "resourceNotReady", "The resource '%s' is not ready", w.resource)
	}
	if refusal != nil {
		s.mu.Unlock()
		return nil, refusal
	}
	op := &operation{Name: fmt.Sprintf("operation-%d", s.unique()), Zone: q.zone(), Status: "RUNNING", project: p, done: make(chan struct{})}
	s.operations[op.Name], p.busy[w.resource] = op, true
	reply, delay, call, failure := encode(op), s.settings.OperationTime, q.call, q.fault.failure
	s.mu.Unlock()

	if delay == 0 {
		s.finish(op, w, call, failure)
	} else {
		time.AfterFunc(delay, func() { s.finish(op, w, call, failure) })
	}
	return reply, nil
}

func (s *Sim) finish(op *operation, w *work, call Call, failure *operationError) {
	s.writing.Lock()
	defer s.writing.Unlock()
	s.mu.Lock()
	if failure == nil {
		op.project.remember()
		failure = w.do()
	}
	hook := s.afterWrite
	s.mu.Unlock()
	if failure == nil && hook != nil {
		hook(call)
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	if op.Status = "DONE"; failure != nil {
		op.Error = &operationErrors{[]operationError{*failure}}
	}
	delete(op.project.busy, w.resource)
	close(op.done)
}

func waitForOperation(q *request) ([]byte, *apiError) {
	op := q.sim.operations[q.call.Resource]
	if op == nil || op.project != q.project || op.Zone != q.zone() {
		return nil, notFound(q.call.Resource)
	}
	q.sim.mu.Unlock()
	select {
	case <-op.done:
	case <-q.Context().Done():
	case <-time.After(longestWait):
	}
	q.sim.mu.Lock()
	return encode(op), nil
}

// zone returns the link of the zone in the request's path, if it has one.
func (q *request) zone() string {
	if zone := q.PathValue("zone"); zone != "" {
		return q.project.link("zones/" + zone)
	}
	return ""
}

func vanished(resource string) *operationError {
	return &operationError{"RESOURCE_NOT_FOUND", notFound(resource).Message}
}
