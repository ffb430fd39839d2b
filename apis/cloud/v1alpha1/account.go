package v1alpha1

import (
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// A CloudProviderAccount is an account that Selvage reads once per poll and
// enforces policies in. Its deletion waits for its grants and VLANSyncs.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Cluster,shortName=cpa,categories={crossplane,managed,selvage}
// +kubebuilder:validation:XValidation:rule="size(self.metadata.name) <= 63",message="metadata.name must be at most 63 characters, because it becomes a label"
// +kubebuilder:printcolumn:name="SYNCED",type=string,JSONPath=".status.conditions[?(@.type=='Synced')].status"
// +kubebuilder:printcolumn:name="READY",type=string,JSONPath=".status.conditions[?(@.type=='Ready')].status"
// +kubebuilder:printcolumn:name="CLOUD",type=string,JSONPath=".spec.forProvider.provider"
// +kubebuilder:printcolumn:name="ID",type=string,JSONPath=".status.atProvider.accountID"
// +kubebuilder:printcolumn:name="VMS",type=integer,JSONPath=".status.atProvider.vms"
// +kubebuilder:printcolumn:name="INVENTORY",type=string,JSONPath=".status.conditions[?(@.type=='InventoryCurrent')].reason"
// +kubebuilder:printcolumn:name="AGE",type=date,JSONPath=".metadata.creationTimestamp"
type CloudProviderAccount struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
	Merged            `json:"-"`

	Spec CloudProviderAccountSpec `json:"spec"`
	// +optional
	Status CloudProviderAccountStatus `json:"status,omitzero"`
}

// CloudProviderAccountSpec is the desired state of an account.
type CloudProviderAccountSpec struct {
	// ProviderConfigReference names the credentials to use.
	// +optional
	// +kubebuilder:default={kind: ClusterProviderConfig, name: default}
	// +kubebuilder:validation:XValidation:rule="self.kind == 'ClusterProviderConfig'",fieldPath=".kind",message="must be ClusterProviderConfig"
	ProviderConfigReference xpv2.ProviderConfigReference `json:"providerConfigRef,omitzero"`

	// ForProvider describes the account.
	ForProvider AccountParameters `json:"forProvider"`
}

// A Provider is a cloud that Selvage has a plugin for.
//
// +kubebuilder:validation:Enum=AWS;vSphere
type Provider string

// The clouds.
const (
	ProviderAWS Provider = "AWS"
)

// AccountParameters describe an account.
//
// +kubebuilder:validation:XValidation:rule="self.provider != 'AWS' || (has(self.regions) && size(self.regions) > 0)",fieldPath=".regions",message="an AWS account needs at least one region"
// +kubebuilder:validation:XValidation:rule="self.provider != 'vSphere' || !has(self.regions)",fieldPath=".regions",message="a vSphere account is a whole vCenter, and has no regions"
type AccountParameters struct {
	// Provider is the cloud.
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="is immutable"
	Provider Provider `json:"provider"`

	// Regions lists the regions to read and enforce in. Taking one off the
	// list leaves its firewalls as they are.
	// +optional
	// +listType=set
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MaxLength=63
	// +kubebuilder:validation:items:Pattern=`^[a-z][a-z0-9-]*[a-z0-9]$`
	Regions []string `json:"regions,omitempty"`

	// PollInterval is the time between reads of the account, 5s at least.
	// +optional
	// +kubebuilder:default="60s"
	// +kubebuilder:validation:XValidation:rule="duration(self) >= duration('5s')",message="must be a duration of at least 5s"
	PollInterval *metav1.Duration `json:"pollInterval,omitempty"`

	// AWS holds the account's quotas, where they differ from AWS's defaults.
	// +optional
	AWS *AWSQuotas `json:"aws,omitempty"`
}

// AWSQuotas are the VPC quotas that Selvage plans within.
type AWSQuotas struct {
	// RulesPerGroup is the quota of rules in a security group, for each
	// direction and address family. The default is 60.
	// +optional
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=1000
	RulesPerGroup int32 `json:"rulesPerGroup,omitempty"`

	// GroupsPerInterface is the quota of security groups on a network
	// interface. The default is 5.
	// +optional
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=16
	GroupsPerInterface int32 `json:"groupsPerInterface,omitempty"`

	// GroupsPerRegion is the quota of security groups in a region. The default
	// is 2500.
	// +optional
	// +kubebuilder:validation:Minimum=1
	GroupsPerRegion int32 `json:"groupsPerRegion,omitempty"`
}

// CloudProviderAccountStatus is the observed state of an account.
type CloudProviderAccountStatus struct {
	xpv2.ConditionedStatus `json:",inline"`

	// AtProvider is what Selvage found in the cloud.
	// +optional
	AtProvider AccountObservation `json:"atProvider,omitzero"`
}

// AccountObservation is what Selvage found in an account.
type AccountObservation struct {
	// AccountID is the cloud's ID for the account. Once it is set, credentials
	// for any other account are refused.
	// +optional
	AccountID string `json:"accountID,omitempty"`

	// Endpoint is where the account was found, if not at the cloud's public one.
	// +optional
	Endpoint string `json:"endpoint,omitempty"`

	// Regions lists the regions that the account holds. No other account with
	// the same ID and endpoint may name one of them.
	// +optional
	// +listType=atomic
	Regions []string `json:"regions,omitempty"`

	// Services lists the services that have ever been read. One that has not, and
	// that the credentials may not read, counts as empty.
	// +optional
	// +listType=atomic
	Services []string `json:"services,omitempty"`

	// VMs counts the account's VMs, whether or not a grant covers them.
	// +optional
	VMs int32 `json:"vms"`

	// Findings lists the first 20 things that need attention.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=20
	Findings []Finding `json:"findings,omitempty"`
}

// CloudProviderAccountList is a list of accounts.
//
// +kubebuilder:object:root=true
type CloudProviderAccountList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []CloudProviderAccount `json:"items"`
}
