package merged

import (
	"errors"
	"slices"

	"github.com/crossplane/crossplane-runtime/v2/pkg/resource"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	cloudv1 "github.com/selvage-project/selvage/apis/cloud/v1alpha1"
)

// NotSeen is the finding for an object that no pass has seen in its present form.
var NotSeen = &cloudv1.Finding{Reason: cloudv1.ReasonPending, Message: "Selvage has yet to act on the latest change."}

// Set makes a condition true for the given reason, or false if there is a
// finding against it. Its time changes only with its status.
func Set(o resource.Managed, t xpv2.ConditionType, reason cloudv1.Reason, against *cloudv1.Finding) {
	c := xpv2.Condition{Type: t, Status: corev1.ConditionTrue, Reason: reason, ObservedGeneration: o.GetGeneration(), LastTransitionTime: metav1.Now()}
	if against != nil {
		c.Status, c.Reason, c.Message = corev1.ConditionFalse, against.Reason, against.Message
	}
	if old := o.GetCondition(t); old.Status == c.Status {
		c.LastTransitionTime = old.LastTransitionTime
	}
	o.SetConditions(c)
}

// failures are the reasons that mean that a call to a cloud failed.
var failures = []cloudv1.Reason{cloudv1.ReasonInvalidCredentials, cloudv1.ReasonAccessDenied, cloudv1.ReasonCloudError}

// SetReady sets Ready, and returns the error that Synced should show.
func SetReady(o resource.Managed, against *cloudv1.Finding) error {
	Set(o, xpv2.TypeReady, xpv2.ReasonAvailable, against)
	return syncError(o)
}

// Await is for an object that the fleet has no news of. Conditions of its
// present generation stand, so that a restart changes nothing.
func Await(o resource.Managed, others ...xpv2.ConditionType) error {
	for _, t := range append(others, xpv2.TypeReady) {
		if o.GetCondition(t).ObservedGeneration != o.GetGeneration() {
			Set(o, t, "", NotSeen)
		}
	}
	return syncError(o)
}

func syncError(o resource.Managed) error {
	if ready := o.GetCondition(xpv2.TypeReady); slices.Contains(failures, ready.Reason) {
		return errors.New(ready.Message)
	}
	return nil
}
