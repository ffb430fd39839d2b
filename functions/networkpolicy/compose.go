// Package networkpolicy composes a TenantNetworkPolicy: one SecurityGroup for
// each cloud that its namespace has grants in, or a SwitchPortVLAN for vSphere,
// whose state it folds back into the policy's.
package networkpolicy

import (
	"fmt"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	cloudv1 "github.com/selvage-project/selvage/apis/cloud/v1alpha1"
	tenantv1 "github.com/selvage-project/selvage/apis/tenant/v1alpha1"
	"github.com/selvage-project/selvage/functions/internal/typed"
)

// Compose adds the policy's requirements, SecurityGroups, status and conditions
// to rsp. Crossplane deletes whatever a response omits, which would open the
// policy's VMs, so every SecurityGroup that exists is in every response.
func Compose(req *fnv1.RunFunctionRequest, rsp *fnv1.RunFunctionResponse) error {
	policy, err := typed.Decode[tenantv1.TenantNetworkPolicy](req.GetObserved().GetComposite())
	if err != nil {
		return fmt.Errorf("cannot read the policy: %w", err)
	}
	groups, err := observedGroups(req)
	if err != nil {
		return err
	}
	grants, err := requireGrants(req, rsp, policy.Namespace)
	if err != nil {
		return err
	}

	if err := policy.Spec.Validate(); err != nil {
		why := no(cloudv1.ReasonInvalid, "The spec was not applied, and any earlier rules stay in force: %v", err)
		return respond(rsp, groups, why, why)
	}
	groups = follow(groups, policy.Spec, grants.clouds())
	if len(groups) == 0 {
		why := grants.whyNoCloud()
		return respond(rsp, nil, why, why)
	}
	return respond(rsp, groups, enforced(groups), isolated(groups))
}

// respond leaves in place what earlier steps of the pipeline composed.
func respond(rsp *fnv1.RunFunctionResponse, groups []group, enforced, isolated verdict) error {
	if rsp.Desired == nil {
		rsp.Desired = &fnv1.State{}
	}
	if rsp.Desired.Resources == nil {
		rsp.Desired.Resources = map[string]*fnv1.Resource{}
	}
	for _, g := range groups {
		desired, err := g.encode()
		if err != nil {
			return fmt.Errorf("cannot write %s: %w", g.name, err)
		}
		rsp.Desired.Resources[g.name] = desired
	}

	// A function may set nothing of an XR but its status.
	type statusOnly struct {
		Status tenantv1.TenantNetworkPolicyStatus `json:"status"`
	}
	composite, err := typed.Encode(&statusOnly{tenantv1.TenantNetworkPolicyStatus{Outcome: outcome(groups)}}, enforced.holds)
	if err != nil {
		return fmt.Errorf("cannot write the policy's status: %w", err)
	}
	rsp.Desired.Composite = composite

	// A condition that is not sent keeps its old value, so both always are.
	rsp.Conditions = append(rsp.Conditions, condition(cloudv1.TypeEnforced, enforced), condition(cloudv1.TypeIsolated, isolated))
	return nil
}

func condition(t xpv2.ConditionType, v verdict) *fnv1.Condition {
	c := &fnv1.Condition{Type: string(t), Status: fnv1.Status_STATUS_CONDITION_FALSE, Reason: string(v.reason)}
	if v.holds {
		c.Status = fnv1.Status_STATUS_CONDITION_TRUE
	}
	if v.message != "" {
		c.Message = &v.message
	}
	return c
}
