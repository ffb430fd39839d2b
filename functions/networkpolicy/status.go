package networkpolicy

import (
	"fmt"
	"slices"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	cloudv1 "github.com/selvage-project/selvage/apis/cloud/v1alpha1"
)

// A verdict is the value of a condition.
type verdict struct {
	holds   bool
	reason  cloudv1.Reason
	message string
}

func no(reason cloudv1.Reason, format string, args ...any) verdict {
	return verdict{reason: reason, message: fmt.Sprintf(format, args...)}
}

func (v verdict) pending() bool { return !v.holds && v.reason == cloudv1.ReasonPending }
func (v verdict) failed() bool  { return !v.holds && !v.pending() }

// enforced holds if it does on every cloud. There must be at least one.
func enforced(groups []group) verdict {
	var verdicts []verdict
	for _, g := range groups {
		verdicts = append(verdicts, g.enforced())
	}
	return worst(verdicts)
}

// isolated holds if it does on every cloud where the policy selects a VM, and
// there is such a cloud.
func isolated(groups []group) verdict {
	var verdicts []verdict
	for _, g := range groups {
		if v := g.reported(cloudv1.TypeIsolated); v.reason != cloudv1.ReasonNoMembers {
			verdicts = append(verdicts, v)
		}
	}
	if len(verdicts) == 0 {
		return groups[0].reported(cloudv1.TypeIsolated)
	}
	return worst(verdicts)
}

// worst returns the first failure, or else the first wait, or else the first success.
func worst(verdicts []verdict) verdict {
	if i := slices.IndexFunc(verdicts, verdict.failed); i >= 0 {
		return verdicts[i]
	}
	if i := slices.IndexFunc(verdicts, verdict.pending); i >= 0 {
		return verdicts[i]
	}
	return verdicts[0]
}

// enforced is the group's Ready condition, unless only Synced says what is wrong.
func (g group) enforced() verdict {
	ready, synced := g.reported(xpv2.TypeReady), g.reported(xpv2.TypeSynced)
	switch {
	case ready.failed():
		return ready
	case synced.failed():
		return synced
	case ready.holds:
		return verdict{holds: true, reason: cloudv1.ReasonEnforced}
	default:
		return ready
	}
}

// reported returns the group's condition if it is about the spec that is
// wanted. Right after an edit the object still has the old spec, and then, for
// a moment, the new spec with the old conditions: both are Pending.
func (g group) reported(t xpv2.ConditionType) verdict {
	pending := no(cloudv1.ReasonPending, "Waiting for the provider to apply the policy on %s.", g.want.Provider)
	sg := g.observed
	if sg == nil || sg.DeletionTimestamp != nil || !equality.Semantic.DeepEqual(sg.Spec.ForProvider, g.want) {
		return pending
	}
	c := sg.GetCondition(t)
	if c.ObservedGeneration != sg.Generation || c.Status == corev1.ConditionUnknown || c.Reason == xpv2.ReasonCreating {
		return pending
	}
	return verdict{holds: c.Status == corev1.ConditionTrue, reason: c.Reason, message: c.Message}
}

// outcome sums up what the groups last reported. It does not wait for an edit
// to land: emptying the status meanwhile would cost the XR two more updates,
// which count towards its circuit breaker.
func outcome(groups []group) cloudv1.Outcome {
	var sum cloudv1.Outcome
	for _, g := range groups {
		if g.observed == nil {
			continue
		}
		o := g.observed.Status.AtProvider
		sum.VMs += o.VMs
		sum.Findings = appendNew(sum.Findings, o.Findings)
		sum.Plan = appendNew(sum.Plan, o.Plan)
	}
	return sum
}

// appendNew appends the items that list lacks, for as long as a status has room.
func appendNew[T comparable](list, items []T) []T {
	for _, item := range items {
		if len(list) < cloudv1.MaxListed && !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}
