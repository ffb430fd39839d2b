package networkpolicy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	cloudv1 "github.com/selvage-project/selvage/apis/cloud/v1alpha1"
	"github.com/selvage-project/selvage/functions/internal/typed"
)

var securityGroupType = metav1.TypeMeta{APIVersion: cloudv1.GroupVersion.String(), Kind: "SecurityGroup"}

// A group is the policy's SecurityGroup on one cloud.
type group struct {
	// name is its name in the pipeline. Crossplane names the object.
	name string
	want cloudv1.SecurityGroupParameters

	// observed is nil until the object exists.
	observed *cloudv1.SecurityGroup
}

// observedGroups returns the groups that exist, each wanted as it is.
func observedGroups(req *fnv1.RunFunctionRequest) ([]group, error) {
	var groups []group
	for name, r := range req.GetObserved().GetResources() {
		if t, err := typed.Decode[metav1.TypeMeta](r); err == nil && *t != securityGroupType && *t != claimType {
			continue // Another step's.
		}
		sg, err := typed.Decode[cloudv1.SecurityGroup](r)
		if err != nil {
			return nil, fmt.Errorf("cannot read %s: %w", name, err)
		}
		if sg.TypeMeta == claimType {
			sg.Spec.ForProvider.Provider = cloudv1.ProviderVSphere
		}
		groups = append(groups, group{name: name, want: sg.Spec.ForProvider, observed: sg})
	}
	slices.SortFunc(groups, byName)
	return groups, nil
}

// follow returns groups, and one more for each of clouds that has none, all
// wanting spec.
func follow(groups []group, spec cloudv1.PolicySpec, clouds []cloudv1.Provider) []group {
	for _, cloud := range clouds {
		if !slices.ContainsFunc(groups, func(g group) bool { return g.want.Provider == cloud }) {
			g := group{name: "securitygroup-" + strings.ToLower(string(cloud)), want: cloudv1.SecurityGroupParameters{Provider: cloud}}
			if g.isClaim() {
				g.name = claimName
			}
			groups = append(groups, g)
		}
	}
	for i := range groups {
		if groups[i].want.PolicySpec = spec; groups[i].isClaim() {
			groups[i].want.PolicySpec = cloudv1.PolicySpec{VMSelector: spec.VMSelector}
		}
	}
	slices.SortFunc(groups, byName)
	return groups
}

func byName(a, b group) int { return cmp.Compare(a.name, b.name) }

// desired has no metadata. Crossplane would adopt any object with a name that
// a tenant chose, and Argo CD would claim one with the policy's annotations.
func (g group) desired() *cloudv1.SecurityGroup {
	return &cloudv1.SecurityGroup{TypeMeta: securityGroupType, Spec: cloudv1.SecurityGroupSpec{ForProvider: g.want}}
}
