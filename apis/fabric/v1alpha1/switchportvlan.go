package v1alpha1

import (
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	cloudv1 "github.com/selvage-project/selvage/apis/cloud/v1alpha1"
)

// A SwitchPortVLAN claims the VLANs of some of a namespace's vSphere VMs, so that
// they are on the switch ports of the VMs' hosts. A TenantNetworkPolicy composes
// one if its namespace has a vSphere grant. A VLAN filters no traffic.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:shortName=spv,categories={crossplane,managed,selvage}
// +kubebuilder:printcolumn:name="SYNCED",type=string,JSONPath=".status.conditions[?(@.type=='Synced')].status"
// +kubebuilder:printcolumn:name="READY",type=string,JSONPath=".status.conditions[?(@.type=='Ready')].status"
// +kubebuilder:printcolumn:name="VMS",type=integer,JSONPath=".status.atProvider.vms"
// +kubebuilder:printcolumn:name="VLANS",type=string,JSONPath=".status.atProvider.vlans"
// +kubebuilder:printcolumn:name="REASON",type=string,JSONPath=".status.conditions[?(@.type=='Ready')].reason"
// +kubebuilder:printcolumn:name="AGE",type=date,JSONPath=".metadata.creationTimestamp"
type SwitchPortVLAN struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
	cloudv1.Merged    `json:"-"`

	Spec SwitchPortVLANSpec `json:"spec"`
	// +optional
	Status Status `json:"status,omitzero"`
}

// SwitchPortVLANSpec is the desired state of a claim.
type SwitchPortVLANSpec struct {
	// ForProvider is the claim.
	ForProvider ClaimParameters `json:"forProvider"`
}

// ClaimParameters say whose VLANs are claimed.
type ClaimParameters struct {
	// VMSelector picks the namespace's vSphere VMs. An empty selector picks
	// them all.
	// +optional
	VMSelector cloudv1.Selector `json:"vmSelector"`
}

// GetCondition returns the condition of the given type.
func (c *SwitchPortVLAN) GetCondition(t xpv2.ConditionType) xpv2.Condition {
	return c.Status.GetCondition(t)
}

// SetConditions sets the given conditions.
func (c *SwitchPortVLAN) SetConditions(conditions ...xpv2.Condition) {
	c.Status.SetConditions(conditions...)
}

// SwitchPortVLANList is a list of claims.
//
// +kubebuilder:object:root=true
type SwitchPortVLANList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []SwitchPortVLAN `json:"items"`
}
