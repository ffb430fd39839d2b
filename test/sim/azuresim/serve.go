package azuresim

import (
	"encoding/json"
	"io"
	"math"
	"net/http"
	"regexp"
	"strconv"
	"time"

	"golang.org/x/time/rate"
)

var (
	discoveryPath = regexp.MustCompile(`^/([^/]+)/v2\.0/\.well-known/openid-configuration$`)
	tokenPath     = regexp.MustCompile(`^/([^/]+)/oauth2/v2\.0/token$`)
	// managedPath has the subscription, the resource group, the provider and the rest.
	managedPath = regexp.MustCompile(`(?i)^/subscriptions/([^/]+)(?:/resourceGroups/([^/]+))?/providers/([^/]+)/(.+)$`)
)

// A request is a call to Resource Manager that is being answered.
type request struct {
	*http.Request
	*Subscription
	renderer
	principal     *Principal
	resourceGroup string
	call          Call
	body          []byte
	fault         Fault
	header        http.Header
}

// A response is a status and what to encode as the body, if anything.
type response struct {
	status int
	body   any
}

// ServeHTTP serves both Entra ID and Resource Manager.
func (s *Sim) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if m := discoveryPath.FindStringSubmatch(r.URL.Path); m != nil && r.Method == http.MethodGet {
		serveDiscovery(w, r, m[1])
		return
	}
	if m := tokenPath.FindStringSubmatch(r.URL.Path); m != nil && r.Method == http.MethodPost {
		s.serveToken(w, r, m[1])
		return
	}
	q := &request{Request: r, header: w.Header(), call: Call{
		Time: time.Now(), Method: r.Method, Path: r.URL.Path, Write: r.Method != http.MethodGet, Page: 1,
		Conditional: r.Header.Get("If-Match")+r.Header.Get("If-None-Match") != "",
	}}
	answer, err := s.manage(q)
	if q.fault.drop {
		panic(http.ErrAbortHandler)
	}
	if err != nil {
		q.retryAfter(err.retryAfter)
		answer = response{err.Status, map[string]*Error{"error": err}}
	}
	reply(w, answer.status, answer.body)
}

func reply(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	w.WriteHeader(status)
	if body != nil {
		_ = json.NewEncoder(w).Encode(body) // It fails only if the client has gone.
	}
}

func (q *request) retryAfter(wait time.Duration) {
	if wait > 0 {
		q.header.Set("Retry-After", strconv.Itoa(int(math.Ceil(wait.Seconds()))))
	}
}

// manage answers a call, logs it and runs the hooks.
func (s *Sim) manage(q *request) (answer response, err *Error) {
	handle, err := s.admit(q)
	s.mu.Lock()
	before, after := s.beforeCall, s.afterWrite
	s.mu.Unlock()
	if err == nil && before != nil {
		q.fault = before(q.call)
		err = q.fault.refusal
	}

	if q.call.Write {
		s.writing.Lock()
		defer s.writing.Unlock()
	}
	s.mu.Lock()
	if err == nil {
		err = q.authorize()
	}
	if err == nil {
		answer, err = handle(q)
	}
	if err != nil {
		q.call.Error = err.Code
	}
	s.calls = append(s.calls, q.call)
	s.mu.Unlock()
	if q.call.Applied() && after != nil {
		after(q.call)
	}
	return answer, err
}

// admit finds who calls, and what for.
func (s *Sim) admit(q *request) (handle handler, err *Error) {
	body, readErr := io.ReadAll(q.Body)
	path := managedPath.FindStringSubmatch(q.URL.Path)
	switch {
	case readErr != nil:
		return nil, invalid("InvalidRequestContent", "The body is cut short.")
	case path == nil:
		return nil, refuse(http.StatusNotFound, "MissingSubscription", "The path names no subscription and provider.")
	case q.URL.Query().Get("api-version") == "":
		return nil, invalid("MissingApiVersionParameter", "The api-version parameter is missing.")
	}
	if handle, q.call.Action = route(q.Method, path[2] != "", path[3], path[4]); handle == nil {
		return nil, refuse(http.StatusNotImplemented, "NotSimulated", "The simulator lacks %s %s.", q.Method, q.URL.Path)
	}
	if q.principal, err = s.authenticate(q.Request); err != nil {
		return nil, err
	}
	q.body, q.resourceGroup, q.call.ClientID = body, path[2], q.principal.ClientID
	if page, err := strconv.Atoi(q.URL.Query().Get("page")); err == nil {
		q.call.Page = page
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	if q.Subscription = s.subscriptions[key(path[1])]; q.Subscription == nil {
		return nil, refuse(http.StatusNotFound, "SubscriptionNotFound", "The subscription %q was not found.", path[1])
	}
	q.upper = s.settings.UpperCaseIDs
	return handle, nil
}

// authorize checks the caller's role, and takes from its token buckets.
func (q *request) authorize() *Error {
	if q.principal.Subscription != q.ID || !q.principal.may(q.call.Action) {
		return refuse(http.StatusForbidden, "AuthorizationFailed",
			"The client '%s' does not have authorization to perform action '%s' over scope '%s'.", q.principal.ClientID, q.call.Action, q.URL.Path)
	}
	if !q.call.Write {
		return q.take(q.principal.ClientID, "reads", 25, 250)
	}
	if err := q.take("network", "writes", 1000.0/300, 1000); err != nil {
		return err
	}
	return q.take(q.principal.ClientID, "writes", 10, 200)
}

func (q *request) take(holder, kind string, refill rate.Limit, size int) *Error {
	name := q.ID + holder + kind
	if q.sim.buckets[name] == nil {
		q.sim.buckets[name] = rate.NewLimiter(refill, size)
	}
	bucket := q.sim.buckets[name]
	if !bucket.Allow() {
		return throttled(time.Second)
	}
	q.header.Set("x-ms-ratelimit-remaining-subscription-"+kind, strconv.Itoa(int(bucket.Tokens())))
	return nil
}

func throttled(wait time.Duration) *Error {
	err := refuse(http.StatusTooManyRequests, "SubscriptionRequestsThrottled", "Too many requests at %s.", time.Now())
	err.retryAfter = wait
	return err
}
