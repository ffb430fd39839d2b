package vncsim

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"
)

// A request is a call that has been let in.
type request struct {
	*http.Request
	body json.RawMessage
	user User
}

type handler func(request) (json.RawMessage, *refusal)

func (s *Sim) route() {
	s.mux = http.NewServeMux()
	s.mux.HandleFunc("POST /v3/auth/tokens", s.signIn)
	s.handle("POST /list-bulk-collection", false, s.listBulk)
	s.handle("POST /fqname-to-id", false, s.nameToID)
	s.handle("POST /ref-update", true, s.updateRef)
	s.handle("POST /ref-relax-for-delete", true, s.relaxRef)
	s.handle("POST /prop-collection-update", true, s.updateCollection)
	for kind := range schemas {
		of := func(h func(string, request) (json.RawMessage, *refusal)) handler {
			return func(r request) (json.RawMessage, *refusal) { return h(kind, r) }
		}
		s.handle("GET /"+kind+"s", false, of(s.listByQuery))
		s.handle("POST /"+kind+"s", true, of(s.create))
		s.handle("GET /"+kind+"/{uuid}", false, of(s.read))
		s.handle("PUT /"+kind+"/{uuid}", true, of(s.update))
		s.handle("DELETE /"+kind+"/{uuid}", true, of(s.remove))
	}
}

func (s *Sim) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.mux.ServeHTTP(w, r) }

// ownCall marks the requests of an Operator, which are neither counted nor faulted.
type ownCall struct{}

func (s *Sim) handle(pattern string, write bool, h handler) {
	s.mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return
		}
		answer, no, fault := s.answer(request{Request: r, body: body}, write, h)
		switch {
		case fault.HangUp:
			panic(http.ErrAbortHandler)
		case no != nil:
			http.Error(w, no.text, no.status)
		default:
			w.Header().Set("Content-Type", "application/json")
			_, _ = w.Write(answer) // The caller has gone.
		}
	})
}

func (s *Sim) answer(r request, write bool, h handler) (answer json.RawMessage, no *refusal, fault Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if r.Context().Value(ownCall{}) != nil {
		r.user, s.skipHooks = User{Admin: true}, false
		answer, no = h(r)
		return answer, no, Fault{}
	}

	call := Call{r.Method, r.URL.Path, write}
	s.calls = append(s.calls, call)
	if s.intercept != nil {
		fault = s.intercept(call)
	}
	if fault.Status != 0 {
		return nil, refuse(fault.Status, "%s", http.StatusText(fault.Status)), fault
	}
	if r.user, no = s.authenticate(r.Request); no != nil {
		return nil, no, fault
	}
	if len(r.body) > 0 && (!json.Valid(r.body) || !strings.HasPrefix(r.Header.Get("Content-Type"), "application/json")) {
		return nil, invalid("Request body is not JSON"), fault
	}
	s.skipHooks = fault.FailHook
	answer, no = h(r)
	if write && s.afterWrite != nil {
		s.afterWrite(call, s.ports())
	}
	return answer, no, fault
}
