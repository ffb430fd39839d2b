package account

import (
	"slices"

	"k8s.io/apimachinery/pkg/types"

	cloudv1 "github.com/selvage-project/selvage/apis/cloud/v1alpha1"
	fabricv1 "github.com/selvage-project/selvage/apis/fabric/v1alpha1"
	"github.com/selvage-project/selvage/internal/cloud"
	"github.com/selvage-project/selvage/internal/policy"
)

// WithClaims returns the groups, and each claim as a policy with no rules. A
// claim selects VMs, stays inside its grants and holds up their deletion just
// as a policy does, so an account treats the two alike.
func WithClaims(groups []cloudv1.SecurityGroup, claims []fabricv1.SwitchPortVLAN) []cloudv1.SecurityGroup {
	groups = slices.Clip(groups)
	for i := range claims {
		g := cloudv1.SecurityGroup{ObjectMeta: claims[i].ObjectMeta}
		g.Spec.ForProvider.Provider, g.Spec.ForProvider.VMSelector = cloudv1.ProviderVSphere, claims[i].Spec.ForProvider.VMSelector
		groups = append(groups, g)
	}
	return groups
}

// A Site is where an account's VMs run, and who has claimed their VLANs.
type Site struct {
	// Placement is nil until it has been read, and for a public cloud.
	Placement *cloud.Placement
	// Claimed holds the VMs that each claim selects, by the claim's UID.
	Claimed map[types.UID][]*policy.Holding
	// Contested holds the IDs of the VMs that several namespaces match and none has.
	Contested []string
	// Grants are the account's own.
	Grants []*policy.Grant
}

func (r *reporter) reportSite() {
	if r.Site.Placement = r.reader.Placement(); r.Site.Placement == nil {
		return
	}
	r.Site.Contested = r.result.Resolution.Unsettled
	r.Site.Claimed = map[types.UID][]*policy.Holding{}
	for _, h := range r.Holdings {
		for _, p := range h.Policies {
			r.Site.Claimed[r.byPolicy[p]] = append(r.Site.Claimed[r.byPolicy[p]], h)
		}
	}
	for _, g := range r.input.Grants {
		if g.Account == r.name {
			r.Site.Grants = append(r.Site.Grants, g)
		}
	}
}
