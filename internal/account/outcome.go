package account

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	cloudv1 "github.com/selvage-project/selvage/apis/cloud/v1alpha1"
)

// An Outcome is what one pass made of a grant or a security group.
type Outcome struct {
	cloudv1.Outcome
	Key        types.NamespacedName
	Generation int64

	// NotReady says why it is not all in the cloud, and NotIsolated why a VM
	// may admit more than its policies. Each is nil if that is not so.
	NotReady, NotIsolated *cloudv1.Finding

	// Deleting says that the pass saw its deletion, and Waiting why that cannot
	// finish yet, if it cannot.
	Deleting bool
	Waiting  *cloudv1.Finding
}

// perReason keeps one kind of finding from crowding the others out of a status.
const perReason = 5

// leavesReady lists the reasons that do not keep rules from the cloud.
var leavesReady = []cloudv1.Reason{
	cloudv1.ReasonAdditiveMode, cloudv1.ReasonSkipped, cloudv1.ReasonGroupReferenced, cloudv1.ReasonSelfReference,
	cloudv1.ReasonOriginalsLost, cloudv1.ReasonReleasing, cloudv1.ReasonStale, cloudv1.ReasonNoFirewall,
}

// leavesIsolated lists the reasons that let in nothing beyond the policies.
var leavesIsolated = []cloudv1.Reason{
	cloudv1.ReasonUnsupported, cloudv1.ReasonPeerLeftOut, cloudv1.ReasonSelfReference,
	cloudv1.ReasonOriginalsLost, cloudv1.ReasonReleasing,
}

// add lists a finding, and lets it decide the conditions that it bears on.
func (o *Outcome) add(f cloudv1.Finding) {
	o.list(f)
	if !slices.Contains(leavesReady, f.Reason) {
		o.NotReady = graver(o.NotReady, &f)
	}
	if !slices.Contains(leavesIsolated, f.Reason) {
		o.NotIsolated = graver(o.NotIsolated, &f)
	}
}

func (o *Outcome) list(f cloudv1.Finding) {
	same := 0
	for _, listed := range o.Findings {
		if listed.Reason == f.Reason {
			same++
		}
	}
	if same < perReason && len(o.Findings) < cloudv1.MaxListed && !slices.Contains(o.Findings, f) {
		o.Findings = append(o.Findings, f)
	}
}

// graver returns the first finding, unless it only says to wait and the second
// says more.
func graver(a, b *cloudv1.Finding) *cloudv1.Finding {
	if a != nil && b != nil && a.Reason == cloudv1.ReasonPending && b.Reason != cloudv1.ReasonPending && b.Reason != cloudv1.ReasonAdditiveMode {
		return b
	}
	return cmp.Or(a, b)
}

func (o *Outcome) plan(change string) {
	if len(o.Plan) < cloudv1.MaxListed && !slices.Contains(o.Plan, change) {
		o.Plan = append(o.Plan, change)
	}
}

// Merge adds the same object's outcome in another account.
func (o *Outcome) Merge(other *Outcome) {
	o.VMs += other.VMs
	for _, f := range other.Findings {
		o.list(f)
	}
	for _, change := range other.Plan {
		o.plan(change)
	}
	o.NotReady, o.NotIsolated = graver(o.NotReady, other.NotReady), graver(o.NotIsolated, other.NotIsolated)
}
