package v1alpha1

import (
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	cloudv1 "github.com/selvage-project/selvage/apis/cloud/v1alpha1"
)

// A TenantNetworkPolicy says which connections a namespace's VMs admit, on
// every cloud that the namespace has grants in.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:shortName=tnp,categories=selvage
// +kubebuilder:printcolumn:name="ISOLATED",type=string,JSONPath=".status.conditions[?(@.type=='Isolated')].status"
// +kubebuilder:printcolumn:name="VMS",type=integer,JSONPath=".status.vms"
// +kubebuilder:printcolumn:name="REASON",type=string,JSONPath=".status.conditions[?(@.type=='Enforced')].reason"
type TenantNetworkPolicy struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec cloudv1.PolicySpec `json:"spec"`
	// +optional
	Status TenantNetworkPolicyStatus `json:"status,omitzero"`
}

// TenantNetworkPolicyStatus sums up the policy's outcome on every cloud.
type TenantNetworkPolicyStatus struct {
	xpv2.ConditionedStatus `json:",inline"`
	cloudv1.Outcome        `json:",inline"`
}

// GetCondition returns the condition of the given type.
func (p *TenantNetworkPolicy) GetCondition(t xpv2.ConditionType) xpv2.Condition {
	return p.Status.GetCondition(t)
}

// TenantNetworkPolicyList is a list of policies.
//
// +kubebuilder:object:root=true
type TenantNetworkPolicyList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []TenantNetworkPolicy `json:"items"`
}
