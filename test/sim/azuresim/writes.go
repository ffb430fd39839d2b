package azuresim

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"time"
)

// An operation is a write that goes on after its call is answered.
type operation struct {
	ready  time.Time
	failed bool
}

// begin starts the call's operation, and says where to poll it.
func (q *request) begin() operation {
	id, op := q.sim.newGUID(), operation{time.Now().Add(q.sim.settings.OperationTime), q.fault.failOperation}
	q.sim.operations[id] = &op
	link := func(kind string) string {
		return fmt.Sprintf("%s/subscriptions/%s/providers/Microsoft.Network/locations/%s/%s/%s?%s", origin(q.Request), q.ID, Location, kind, id, q.URL.RawQuery)
	}
	q.header.Set("Azure-AsyncOperation", link("operations"))
	if q.Method == http.MethodDelete {
		q.header.Set("Location", link("operationResults"))
	}
	q.retryAfter(q.sim.settings.OperationTime / 2)
	return op
}

func (q *request) operationStatus() (response, *Error) {
	body := struct {
		Status string `json:"status"`
		Error  *Error `json:"error,omitempty"`
	}{Status: "Succeeded"}
	switch op := q.sim.operations[nameOf(q.URL.Path)]; {
	case op == nil:
		return response{}, q.notFound()
	case time.Now().Before(op.ready):
		body.Status = "InProgress"
	case op.failed:
		body.Status, body.Error = "Failed", refuse(0, "InternalServerError", "Operation %s failed.", nameOf(q.URL.Path))
	}
	return response{http.StatusOK, body}, nil
}

func (q *request) operationResult() (response, *Error) {
	switch op := q.sim.operations[nameOf(q.URL.Path)]; {
	case op == nil:
		return response{}, q.notFound()
	case time.Now().Before(op.ready):
		return response{status: http.StatusAccepted}, nil
	}
	return response{status: http.StatusOK}, nil
}

// precondition checks a write's headers against the resource, which may be nil.
func precondition[T any](q *request, old *version[T]) *Error {
	etag := ""
	if old != nil {
		_, etag = old.state()
	}
	match := q.Header.Get("If-Match")
	if match != "" && match != etag || q.Header.Get("If-None-Match") == "*" && old != nil {
		return refuse(http.StatusPreconditionFailed, "PreconditionFailed", "%s has the ETag %s.", q.URL.Path, etag)
	}
	if old != nil && old.busy() {
		err := refuse(http.StatusTooManyRequests, "RetryableErrorDueToAnotherOperation", "Another operation on %s is in progress.", q.URL.Path)
		err.retryAfter = time.Until(old.ready)
		return err
	}
	return nil
}

func decode[P any](q *request) (d document[P], err *Error) {
	if err := json.Unmarshal(q.body, &d); err != nil {
		return d, invalid("InvalidRequestFormat", "The body cannot be read: %v.", err)
	}
	return d, nil
}

// link notes the permission that it takes to refer to resources.
func (q *request) link(action string, ids ...string) {
	if slices.ContainsFunc(ids, func(id string) bool { return id != "" }) {
		q.call.Linked = append(q.call.Linked, "Microsoft.Network/"+action+"/action")
	}
}

func (q *request) checkLinks() *Error {
	for _, action := range q.call.Linked {
		if !q.principal.may(action) {
			return refuse(http.StatusForbidden, "LinkedAuthorizationFailed",
				"The client '%s' has permission to perform action '%s' on scope '%s'; however, it does not have permission to perform action '%s' on the linked scope(s).",
				q.principal.ClientID, q.call.Action, q.URL.Path, action)
		}
	}
	return nil
}

// firstOf returns the first refusal among some checks.
func firstOf(errs ...*Error) *Error {
	if i := slices.IndexFunc(errs, func(err *Error) bool { return err != nil }); i >= 0 {
		return errs[i]
	}
	return nil
}

// accept stores what a PUT sent, and starts its operation.
func accept[T any](q *request, t *table[T], value T) (*version[T], int) {
	status, op := http.StatusOK, q.begin()
	if t.get(q.URL.Path) == nil {
		status = http.StatusCreated
	}
	v := &version[T]{value, q.sim.newGUID(), op.ready, op.failed}
	t.set(q.URL.Path, v, q.sim.settings.Lag)
	return v, status
}

func (q *request) putGroup() (response, *Error) {
	d, err := decode[groupProperties](q)
	g := Group{Resource: Resource{ID: q.URL.Path, Location: d.Location, Tags: d.Tags}}
	old := q.groups.get(g.ID)
	if old != nil {
		g.ID = old.value.ID
	}
	if key(q.resourceGroup) != key(ResourceGroup) {
		err = refuse(http.StatusNotFound, "ResourceGroupNotFound", "Resource group %q was not found.", q.resourceGroup)
	}
	for _, text := range d.Properties.SecurityRules {
		rule, ruleErr := parseRule(text)
		g.Rules, err = append(g.Rules, rule), firstOf(err, ruleErr)
		q.link("applicationSecurityGroups/joinNetworkSecurityRule", slices.Concat(rule.SourceGroups, rule.DestinationGroups)...)
	}
	for _, appended := range q.sim.settings.Appended {
		if !slices.ContainsFunc(g.Rules, func(r Rule) bool { return r.Name == appended.Name }) {
			g.Rules = append(g.Rules, appended)
		}
	}
	if err := firstOf(err, q.checkLinks(), precondition(q, old), q.checkGroup(g)); err != nil {
		return response{}, err
	}
	v, status := accept(q, &q.groups, g)
	body := q.group(v)
	body.Properties.ProvisioningState = "Updating"
	return response{status, body}, nil
}

func (q *request) deleteGroup() (response, *Error) {
	old := q.groups.get(q.URL.Path)
	if old == nil {
		return response{status: http.StatusNoContent}, nil
	}
	if err := firstOf(precondition(q, old), q.checkUnused(q.URL.Path)); err != nil {
		return response{}, err
	}
	q.begin()
	q.groups.set(q.URL.Path, nil, q.sim.settings.Lag)
	return response{status: http.StatusAccepted}, nil
}

// putNIC replaces a NIC. Azure would also create one; here that is not found.
func (q *request) putNIC() (response, *Error) {
	old := q.nics.get(q.URL.Path)
	d, err := decode[nicProperties](q)
	switch {
	case old == nil:
		return response{}, firstOf(precondition(q, old), q.notFound())
	case old.value.privateEndpoint != "":
		err = invalid("CannotModifyNicAttachedToPrivateEndpoint", "%s belongs to a private endpoint.", q.URL.Path)
	case d.Location != old.value.Location:
		err = firstOf(err, invalid("LocationRequired", "The location is missing, or is not %s.", old.value.Location))
	}
	nic := old.value.replaced(d)
	q.link("networkSecurityGroups/join", nic.Group)
	for _, c := range nic.Configurations {
		q.link("virtualNetworks/subnets/join", c.Subnet)
		q.link("publicIPAddresses/join", c.PublicIP)
		q.link("applicationSecurityGroups/joinIpConfiguration", c.ApplicationGroups...)
		q.link("loadBalancers/backendAddressPools/join", c.BackendPools...)
		q.link("loadBalancers/inboundNatRules/join", c.NATRules...)
		q.link("applicationGateways/backendAddressPools/join", c.GatewayPools...)
	}
	if g := q.groups.get(nic.Group); g != nil && (g.busy() || g.failed) {
		err = firstOf(err, invalid("ReferencedResourceNotProvisioned", "%s is not in the state Succeeded.", nic.Group))
	}
	if err := firstOf(err, q.checkLinks(), precondition(q, old), q.checkNIC(nic)); err != nil {
		return response{}, err
	}
	v, status := accept(q, &q.nics, nic)
	body := q.nic(v)
	body.Properties.ProvisioningState = "Updating"
	return response{status, body}, nil
}

// tagNIC replaces all of a NIC's tags, at once.
func (q *request) tagNIC() (response, *Error) {
	old := q.nics.get(q.URL.Path)
	if old == nil {
		return response{}, q.notFound()
	}
	d, err := decode[struct{}](q)
	if err := firstOf(err, precondition(q, old), checkTags(d.Tags)); err != nil {
		return response{}, err
	}
	v := *old
	if v.etag = q.sim.newGUID(); d.Tags != nil {
		v.value.Tags = d.Tags
	}
	q.nics.set(q.URL.Path, &v, q.sim.settings.Lag)
	return response{http.StatusOK, q.nic(&v)}, nil
}
