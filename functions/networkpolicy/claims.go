package networkpolicy

import (
	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	cloudv1 "github.com/selvage-project/selvage/apis/cloud/v1alpha1"
	fabricv1 "github.com/selvage-project/selvage/apis/fabric/v1alpha1"
	"github.com/selvage-project/selvage/functions/internal/typed"
)

// On vSphere, which has no firewall, a policy's group is a SwitchPortVLAN. That
// has a SecurityGroup's selector, conditions and outcome, so it is read as one.

const claimName = "switchportvlan"

var claimType = metav1.TypeMeta{APIVersion: fabricv1.GroupVersion.String(), Kind: "SwitchPortVLAN"}

func (g group) isClaim() bool { return g.want.Provider == cloudv1.ProviderVSphere }

// encode returns the group as a desired resource of its own kind.
func (g group) encode() (*fnv1.Resource, error) {
	if !g.isClaim() {
		return typed.Encode(g.desired(), g.enforced().holds)
	}
	claim := &fabricv1.SwitchPortVLAN{TypeMeta: claimType}
	claim.Spec.ForProvider.VMSelector = g.want.VMSelector
	return typed.Encode(claim, g.enforced().holds)
}
