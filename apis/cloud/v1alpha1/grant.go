package v1alpha1

import (
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// A CloudEntitySelector is a grant: it gives some of an account's VMs and
// services to a namespace. A deleted grant keeps enforcing until its VMs have
// no policy, or another grant of the namespace covers them.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Cluster,shortName={ces,grant,grants},categories={crossplane,managed,selvage}
// +kubebuilder:validation:XValidation:rule="size(self.metadata.name) <= 63",message="metadata.name must be at most 63 characters, because it becomes a tag"
// +kubebuilder:printcolumn:name="SYNCED",type=string,JSONPath=".status.conditions[?(@.type=='Synced')].status"
// +kubebuilder:printcolumn:name="READY",type=string,JSONPath=".status.conditions[?(@.type=='Ready')].status"
// +kubebuilder:printcolumn:name="ACCOUNT",type=string,JSONPath=".spec.forProvider.account"
// +kubebuilder:printcolumn:name="NAMESPACE",type=string,JSONPath=".spec.forProvider.namespace"
// +kubebuilder:printcolumn:name="ENFORCEMENT",type=string,JSONPath=".spec.forProvider.enforcement"
// +kubebuilder:printcolumn:name="VMS",type=integer,JSONPath=".status.atProvider.vms"
// +kubebuilder:printcolumn:name="REASON",type=string,JSONPath=".status.conditions[?(@.type=='Ready')].reason"
// +kubebuilder:printcolumn:name="AGE",type=date,JSONPath=".metadata.creationTimestamp"
type CloudEntitySelector struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
	Merged            `json:"-"`

	Spec CloudEntitySelectorSpec `json:"spec"`
	// +optional
	Status OutcomeStatus `json:"status,omitzero"`
}

// CloudEntitySelectorSpec is the desired state of a grant.
type CloudEntitySelectorSpec struct {
	// ForProvider describes the grant.
	ForProvider GrantParameters `json:"forProvider"`
}

// GrantParameters say which machines belong to a namespace, and on what terms.
type GrantParameters struct {
	// Account names a CloudProviderAccount.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="is immutable"
	Account string `json:"account"`

	// Namespace is the tenant's namespace.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="is immutable"
	Namespace string `json:"namespace"`

	// Match picks the VMs and services that match any of its entries.
	// +listType=atomic
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=256
	Match []Match `json:"match"`

	// Enforcement decides what happens to the rules that a VM already has:
	// Observe writes nothing, Additive adds to them, Exclusive replaces them.
	Enforcement Enforcement `json:"enforcement"`

	// DefaultDeny lists directions in which VMs are isolated even with no policy.
	// +optional
	// +listType=set
	// +kubebuilder:validation:MaxItems=2
	DefaultDeny []PolicyType `json:"defaultDeny,omitempty"`

	// ReleaseDelay is how long a NIC keeps its rules in a direction after the
	// last policy for that direction goes, so that a rename opens nothing.
	// +optional
	// +kubebuilder:default="10s"
	// +kubebuilder:validation:XValidation:rule="duration(self) >= duration('0s')",message="must be a duration that is not negative"
	ReleaseDelay *metav1.Duration `json:"releaseDelay,omitempty"`

	// DetachReferenced lets Exclusive detach a group that another group's
	// rules refer to, after which those rules no longer match the VM.
	// +optional
	DetachReferenced bool `json:"detachReferenced,omitempty"`

	// MaxClasses is this tenant's share of the account's quotas: the number of
	// different rule sets that the grant's NICs may have.
	// +optional
	// +kubebuilder:default=250
	// +kubebuilder:validation:Minimum=1
	MaxClasses int32 `json:"maxClasses,omitempty"`

	// Baseline is what the platform allows on every VM, in each direction in
	// which the VM is isolated.
	// +optional
	Baseline *Rules `json:"baseline,omitempty"`

	// VLANs lists the VLANs that the tenant may claim for its vSphere VMs. The
	// default is none.
	// +optional
	// +listType=set
	// +kubebuilder:validation:MaxItems=256
	VLANs []VLANRange `json:"vlans,omitempty"`
}

// A Match picks the VMs and services for which all of its fields hold. To
// pick a whole account, set name to "*".
//
// +kubebuilder:validation:MinProperties=1
type Match struct {
	// Network is the ID or the name of the network that the primary NIC is in.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=1024
	Network string `json:"network,omitempty"`

	// ID is the cloud's ID.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=1024
	ID string `json:"id,omitempty"`

	// Name is the name in the cloud, where * stands for any text.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=256
	Name string `json:"name,omitempty"`

	// Region is one of the account's regions.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Region string `json:"region,omitempty"`

	// Tags lists tags that must have exactly these values.
	// +optional
	// +kubebuilder:validation:MinProperties=1
	// +kubebuilder:validation:MaxProperties=64
	Tags map[string]string `json:"tags,omitempty"`
}

// Enforcement is how far Selvage goes on a grant's VMs.
//
// +kubebuilder:validation:Enum=Observe;Additive;Exclusive
type Enforcement string

// The modes, mildest first.
const (
	EnforcementObserve   Enforcement = "Observe"
	EnforcementAdditive  Enforcement = "Additive"
	EnforcementExclusive Enforcement = "Exclusive"
)

// OutcomeStatus is the observed state of a grant or a security group.
type OutcomeStatus struct {
	xpv2.ConditionedStatus `json:",inline"`

	// AtProvider is what became of it in the cloud.
	// +optional
	AtProvider Outcome `json:"atProvider"`
}

// CloudEntitySelectorList is a list of grants.
//
// +kubebuilder:object:root=true
type CloudEntitySelectorList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []CloudEntitySelector `json:"items"`
}
