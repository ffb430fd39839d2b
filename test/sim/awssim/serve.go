package awssim

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"strconv"
	"time"
)

const maxRequestBytes = 8 << 20

// A request is one call on its way through the simulator.
type request struct {
	*params
	sim     *Sim
	service service
	action  action
	call    Call
	nonce   uint64 // Names the request and shuffles its response.

	key    *accessKey // Nil, like region, if the action is not signed.
	region *Region
	view   revision // The state that the action reads.
}

// ServeHTTP answers a call to EC2, STS, Elastic Load Balancing or RDS.
func (s *Sim) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	payload, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxRequestBytes))
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	form, err := url.ParseQuery(string(payload))
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	q := s.newRequest(form)
	body, err := q.handle(r, payload)
	if q.call.Dropped {
		panic(http.ErrAbortHandler) // The server closes the connection, quietly.
	}
	q.respond(w, body, err)
}

func (s *Sim) newRequest(form url.Values) *request {
	q := &request{params: parseParams(form), sim: s, view: latest}
	name := q.text("Action")
	q.service = services[q.text("Version")]
	q.action = q.service.actions[name]
	q.call = Call{
		Time: time.Now(), Service: q.service.name, Action: name,
		Write: q.action.write, Page: pageNumber(form), Params: form,
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	q.nonce = s.rand.Uint64()
	return q
}

func (q *request) id() string { return fmt.Sprintf("%016x", q.nonce) }

// handle takes a request through the hooks and its action, and logs it.
func (q *request) handle(r *http.Request, payload []byte) (reply, error) {
	if err := q.admit(r, payload); err != nil {
		q.record(err)
		return nil, err
	}
	if q.action.write {
		q.sim.writing.Lock()
		defer q.sim.writing.Unlock()
	}
	body, err := q.execute()
	q.record(err)
	if _, after := q.sim.hooks(); after != nil && q.call.Applied() {
		after(q.call)
	}
	return body, err
}

// admit decides whether a request reaches its service.
func (q *request) admit(r *http.Request, payload []byte) error {
	if q.action.run == nil {
		return refuse("InvalidAction", "The simulator does not model the action %s of API version %s", q.call.Action, q.text("Version"))
	}
	if err := q.authenticate(r, payload); err != nil {
		return err
	}
	if before, _ := q.sim.hooks(); before != nil && !q.call.Tester {
		return q.inject(before(q.call))
	}
	return nil
}

func (q *request) execute() (body reply, err error) {
	q.sim.mu.Lock()
	defer q.sim.mu.Unlock()
	if err := q.throttle(); err != nil {
		return nil, err
	}
	if err := q.authorize(); err != nil {
		return nil, err
	}
	if q.service.name == serviceEC2 && q.flag("DryRun") {
		return nil, refuse("DryRunOperation", "The request is permitted, but DryRun is set")
	}

	run := func() error {
		if body, err = q.action.run(q); err != nil {
			return err
		}
		return q.refuseUnread()
	}
	if q.action.write {
		err = q.region.transact(run)
		return body, err
	}
	if q.region != nil && !q.call.Tester {
		q.view = q.region.laggingView()
	}
	err = run()
	return body, err
}

func (q *request) respond(w http.ResponseWriter, body reply, err error) {
	id := q.id()
	d := &document{order: rand.New(rand.NewPCG(q.nonce, 0))}
	status := http.StatusOK
	switch ec2 := q.service.name == serviceEC2; {
	case err != nil:
		status = httpStatus(q.call.Error)
		d.failure(ec2, id, err)
	case ec2:
		d.item = "item"
		d.element(q.call.Action+"Response", func() {
			d.text("requestId", id)
			body(d)
		})
	default:
		d.item = "member"
		d.element(q.call.Action+"Response", func() {
			d.element(q.call.Action+"Result", func() { body(d) })
			d.element("ResponseMetadata", func() { d.text("RequestId", id) })
		})
	}
	w.Header().Set("Content-Type", "text/xml;charset=UTF-8")
	w.Header().Set("Content-Length", strconv.Itoa(d.buf.Len()))
	w.Header().Set("X-Amzn-Requestid", id)
	w.WriteHeader(status)
	_, _ = d.buf.WriteTo(w) // The client may have gone, as clients do.
}

func (d *document) failure(ec2 bool, requestID string, err error) {
	cause := func() {
		d.element("Error", func() {
			d.text("Code", apiError(err).Code)
			d.text("Message", apiError(err).Message)
		})
	}
	if ec2 {
		d.element("Response", func() {
			d.element("Errors", cause)
			d.text("RequestID", requestID)
		})
		return
	}
	d.element("ErrorResponse", func() {
		cause()
		d.text("RequestId", requestID)
	})
}
