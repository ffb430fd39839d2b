package azuresim

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

// A handler answers a call. It runs with the simulator locked.
type handler func(*request) (response, *Error)

// lists holds the handler of each type's list, which covers a subscription.
var lists = map[string]handler{
	typeNetwork:        func(q *request) (response, *Error) { return page(q, &q.networks, q.network) },
	typeGroup:          func(q *request) (response, *Error) { return page(q, &q.groups, q.group) },
	typeNIC:            func(q *request) (response, *Error) { return page(q, &q.nics, q.nic) },
	typeBalancer:       func(q *request) (response, *Error) { return page(q, &q.balancers, q.balancer) },
	typeEndpoint:       func(q *request) (response, *Error) { return page(q, &q.endpoints, q.endpoint) },
	string(SQL):        func(q *request) (response, *Error) { return page(q, q.databases[SQL], q.database) },
	string(PostgreSQL): func(q *request) (response, *Error) { return page(q, q.databases[PostgreSQL], q.database) },
	typeVM: func(q *request) (response, *Error) {
		if q.URL.Query().Get("statusOnly") == "true" {
			return page(q, &q.vms, q.vmStatus)
		}
		return page(q, &q.vms, q.vm)
	},
}

// items holds, by type and method, the handlers for one resource.
var items = map[string]map[string]handler{
	typeGroup: {
		http.MethodGet: func(q *request) (response, *Error) { return one(q, &q.groups, q.group) },
		http.MethodPut: (*request).putGroup, http.MethodDelete: (*request).deleteGroup,
	},
	typeNIC: {
		http.MethodGet: func(q *request) (response, *Error) { return one(q, &q.nics, q.nic) },
		http.MethodPut: (*request).putNIC, http.MethodPatch: (*request).tagNIC,
	},
	"Microsoft.Network/locations/operations":       {http.MethodGet: (*request).operationStatus},
	"Microsoft.Network/locations/operationResults": {http.MethodGet: (*request).operationResult},
}

var verbs = map[string]string{http.MethodGet: "/read", http.MethodPut: "/write", http.MethodPatch: "/write", http.MethodDelete: "/delete"}

// route returns the handler for a path below a provider, and the permission
// that it needs. In such a path, types and names take turns.
func route(method string, inResourceGroup bool, provider, rest string) (handler, string) {
	parts, wanted := strings.Split(rest, "/"), provider
	for i := 0; i < len(parts); i += 2 {
		wanted += "/" + parts[i]
	}
	for name, handle := range lists {
		if key(name) == key(wanted) && len(parts) == 1 && method == http.MethodGet && !inResourceGroup {
			return handle, name + verbs[method]
		}
	}
	for name, handlers := range items {
		if key(name) == key(wanted) && len(parts)%2 == 0 && inResourceGroup == (len(parts) == 2) {
			return handlers[method], name + verbs[method]
		}
	}
	return nil, ""
}

func page[T, P any](q *request, t *table[T], render func(*version[T]) document[P]) (response, *Error) {
	body := struct {
		Value    []document[P] `json:"value"`
		NextLink string        `json:"nextLink,omitempty"`
	}{Value: []document[P]{}}
	rows, size, query := t.listed(), q.sim.settings.PageSize, q.URL.Query()
	start, _ := strconv.Atoi(query.Get("skipToken")) // The first page has none.
	for _, row := range rows[min(start, len(rows)):min(start+size, len(rows))] {
		if d := render(row); !slices.ContainsFunc(q.sim.settings.Unlisted, func(id string) bool { return key(id) == key(d.ID) }) {
			body.Value = append(body.Value, d)
		}
	}
	if start+size < len(rows) {
		query.Set("skipToken", strconv.Itoa(start+size))
		query.Set("page", strconv.Itoa(q.call.Page+1))
		body.NextLink = fmt.Sprintf("%s%s?%s", origin(q.Request), q.URL.Path, query.Encode())
	}
	return response{http.StatusOK, body}, nil
}

func one[T, P any](q *request, t *table[T], render func(*version[T]) document[P]) (response, *Error) {
	row := t.get(q.URL.Path)
	if row == nil {
		return response{}, q.notFound()
	}
	return response{http.StatusOK, render(row)}, nil
}

func (q *request) notFound() *Error {
	return refuse(http.StatusNotFound, "ResourceNotFound", "%s was not found.", q.URL.Path)
}
