package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// A SecurityGroup is one policy on one cloud. A TenantNetworkPolicy composes
// one for each cloud that its namespace has grants in. Its rules are merged
// with other policies', so it has no native object of its own.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:shortName=sg,categories={crossplane,managed,selvage}
// +kubebuilder:printcolumn:name="SYNCED",type=string,JSONPath=".status.conditions[?(@.type=='Synced')].status"
// +kubebuilder:printcolumn:name="READY",type=string,JSONPath=".status.conditions[?(@.type=='Ready')].status"
// +kubebuilder:printcolumn:name="ISOLATED",type=string,JSONPath=".status.conditions[?(@.type=='Isolated')].status"
// +kubebuilder:printcolumn:name="CLOUD",type=string,JSONPath=".spec.forProvider.provider"
// +kubebuilder:printcolumn:name="VMS",type=integer,JSONPath=".status.atProvider.vms"
// +kubebuilder:printcolumn:name="REASON",type=string,JSONPath=".status.conditions[?(@.type=='Ready')].reason"
// +kubebuilder:printcolumn:name="AGE",type=date,JSONPath=".metadata.creationTimestamp"
type SecurityGroup struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
	Merged            `json:"-"`

	Spec SecurityGroupSpec `json:"spec"`
	// +optional
	Status OutcomeStatus `json:"status,omitzero"`
}

// SecurityGroupSpec is the desired state of a security group.
type SecurityGroupSpec struct {
	// ForProvider is the policy.
	ForProvider SecurityGroupParameters `json:"forProvider"`
}

// SecurityGroupParameters are a policy and the cloud to enforce it on.
type SecurityGroupParameters struct {
	// Provider is the cloud whose VMs the policy selects. Peers may be anywhere.
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="is immutable"
	// +kubebuilder:validation:XValidation:rule="self != 'vSphere'",message="vSphere has no firewall; use a SwitchPortVLAN"
	Provider Provider `json:"provider"`

	PolicySpec `json:",inline"`
}

// SecurityGroupList is a list of security groups.
//
// +kubebuilder:object:root=true
type SecurityGroupList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []SecurityGroup `json:"items"`
}
