package networkpolicy

import (
	"cmp"
	"fmt"
	"slices"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	cloudv1 "github.com/selvage-project/selvage/apis/cloud/v1alpha1"
	"github.com/selvage-project/selvage/functions/internal/typed"
)

const grantsRequirement = "grants"

// grants are what the platform has given to a namespace.
type grants struct {
	namespace string

	// fetched is false until Crossplane has answered the requirement.
	fetched bool
	items   []*cloudv1.CloudEntitySelector
}

// requireGrants asks Crossplane for the namespace's grants, and returns its
// answer to the last time that they were asked for.
func requireGrants(req *fnv1.RunFunctionRequest, rsp *fnv1.RunFunctionResponse, namespace string) (grants, error) {
	rsp.Requirements = &fnv1.Requirements{Resources: map[string]*fnv1.ResourceSelector{
		grantsRequirement: {
			ApiVersion: cloudv1.GroupVersion.String(),
			Kind:       "CloudEntitySelector",
			Match: &fnv1.ResourceSelector_MatchLabels{MatchLabels: &fnv1.MatchLabels{
				Labels: map[string]string{cloudv1.KeyNamespace: namespace},
			}},
		},
	}}

	answer, fetched := req.GetRequiredResources()[grantsRequirement]
	g := grants{namespace: namespace, fetched: fetched}
	for _, item := range answer.GetItems() {
		grant, err := typed.Decode[cloudv1.CloudEntitySelector](item)
		if err != nil {
			return grants{}, fmt.Errorf("cannot read a grant: %w", err)
		}
		// The label only finds a grant. One copied from another may still have its labels.
		if grant.Spec.ForProvider.Namespace == namespace {
			g.items = append(g.items, grant)
		}
	}
	return g, nil
}

// clouds returns the cloud of each grant whose account exists.
func (g grants) clouds() []cloudv1.Provider {
	var clouds []cloudv1.Provider
	for _, grant := range g.items {
		if cloud := grant.Labels[cloudv1.KeyCloud]; cloud != "" {
			clouds = append(clouds, cloudv1.Provider(cloud))
		}
	}
	return clouds
}

// whyNoCloud explains an empty list of clouds.
func (g grants) whyNoCloud() verdict {
	switch {
	case !g.fetched:
		return no(cloudv1.ReasonPending, "Looking for the grants of namespace %q.", g.namespace)
	case len(g.items) == 0:
		return no(cloudv1.ReasonNoGrant,
			"Namespace %[1]q has not been granted any VMs. Ask the platform team for a CloudEntitySelector with spec.forProvider.namespace: %[1]s.",
			g.namespace)
	default:
		first := slices.MinFunc(g.items, func(a, b *cloudv1.CloudEntitySelector) int { return cmp.Compare(a.Name, b.Name) })
		return no(cloudv1.ReasonNoAccount,
			"Grant %q is waiting for its account. Ask the platform team for the CloudProviderAccount %q.",
			first.Name, first.Spec.ForProvider.Account)
	}
}
