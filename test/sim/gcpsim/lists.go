package gcpsim

import (
	"fmt"
	"maps"
	"net/http"
	"path"
	"slices"
	"strconv"
	"strings"
)

// A cursor is what a page token stands for.
type cursor struct {
	method, after string
	page          int
}

// pageOf returns the items that a request asks for, in order of name, and the
// token for the rest.
func pageOf[T any](q *request, items map[string]T) (page []T, next string, refusal *apiError) {
	query, size := q.URL.Query(), q.sim.settings.PageSize
	if query.Has("maxResults") {
		n, err := strconv.Atoi(query.Get("maxResults"))
		if err != nil || n < 1 || n > 500 {
			return nil, "", refuse(http.StatusBadRequest, "invalid", "Invalid value for field 'maxResults'")
		}
		size = min(size, n)
	}
	at, known := q.sim.cursors[query.Get("pageToken")]
	if query.Get("pageToken") != "" && (!known || at.method != q.call.Method) {
		return nil, "", refuse(http.StatusBadRequest, "invalid", "Invalid value for field 'pageToken'")
	}
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(items)), func(name string) bool { return name <= at.after })
	if len(names) > size {
		names, next = names[:size], fmt.Sprintf("page-%d", len(q.sim.cursors))
		q.sim.cursors[next] = cursor{q.call.Method, names[size-1], q.call.Page}
	}
	for _, name := range names {
		page = append(page, items[name])
	}
	return page, next, nil
}

type warning struct {
	Code   string `json:"code"`
	Region string `json:"region,omitempty"`
}

func list[T any](q *request, items map[string]T, warnings ...warning) ([]byte, *apiError) {
	page, next, refusal := pageOf(q, items)
	return encode(struct {
		Items    []T       `json:"items,omitempty"`
		Next     string    `json:"nextPageToken,omitempty"`
		Warnings []warning `json:"warnings,omitempty"`
	}{page, next, warnings}), refusal
}

// aggregate lists items by scope. A scope that cannot be reached is no error:
// its items are left out, and the reply names it.
func aggregate[T any](q *request, kind string, items map[string]T, linkOfScope func(T) string) ([]byte, *apiError) {
	page, next, refusal := pageOf(q, items)
	scopes := map[string]map[string][]T{"regions/empty-region1": {}}
	for _, item := range page {
		scope := strings.TrimPrefix(linkOfScope(item), q.project.link(""))
		if scope == "" {
			scope = "global"
		}
		if !slices.Contains(q.project.unreachable, scope) {
			scopes[scope] = map[string][]T{kind: append(scopes[scope][kind], item)}
		}
	}
	zonal := kind == "instances"
	unreachable := slices.DeleteFunc(slices.Clone(q.project.unreachable), func(scope string) bool { return strings.HasPrefix(scope, "zones/") != zonal })
	return encode(struct {
		Items        map[string]map[string][]T `json:"items"`
		Next         string                    `json:"nextPageToken,omitempty"`
		Unreachables []string                  `json:"unreachables,omitempty"`
	}{scopes, next, unreachable}), refusal
}

func listNetworks(q *request) ([]byte, *apiError)  { return list(q, q.project.listed().Networks) }
func listFirewalls(q *request) ([]byte, *apiError) { return list(q, q.project.listed().Firewalls) }

func listInstances(q *request) ([]byte, *apiError) {
	return aggregate(q, "instances", q.project.listed().Instances, func(vm Instance) string { return vm.Zone })
}

func listSubnetworks(q *request) ([]byte, *apiError) {
	return aggregate(q, "subnetworks", q.project.listed().Subnetworks, func(s Subnetwork) string { return s.Region })
}

func listForwardingRules(q *request) ([]byte, *apiError) {
	return aggregate(q, "forwardingRules", q.project.listed().ForwardingRules, func(r ForwardingRule) string { return r.Region })
}

func listDatabases(q *request) ([]byte, *apiError) {
	databases := maps.Clone(q.project.listed().Databases)
	var warnings []warning
	for _, scope := range q.project.unreachable {
		if kind, region := path.Split(scope); kind == "regions/" {
			warnings = append(warnings, warning{"REGION_UNREACHABLE", region})
			maps.DeleteFunc(databases, func(_ string, db Database) bool { return db.Region == region })
		}
	}
	return list(q, databases, warnings...)
}

func getProject(q *request) ([]byte, *apiError) {
	type quota struct {
		Metric string `json:"metric"`
		Limit  int    `json:"limit"`
		Usage  int    `json:"usage"`
	}
	state := q.project.listed()
	return encode(struct {
		Name   string  `json:"name"`
		Quotas []quota `json:"quotas"`
	}{q.project.id, []quota{{"NETWORKS", 15, len(state.Networks)}, {"FIREWALLS", q.sim.settings.Firewalls, len(state.Firewalls)}}}), nil
}

func getEffectiveFirewalls(q *request) ([]byte, *apiError) {
	state := q.project.listed()
	network, ok := state.Networks[q.call.Resource]
	if !ok {
		return nil, notFound(q.call.Resource)
	}
	rules := slices.DeleteFunc(slices.Collect(maps.Values(state.Firewalls)), func(f Firewall) bool { return f.Network != network.SelfLink })
	return encode(struct {
		Firewalls []Firewall       `json:"firewalls,omitempty"`
		Policies  []FirewallPolicy `json:"firewallPolicys,omitempty"`
	}{rules, network.Policies}), nil
}
