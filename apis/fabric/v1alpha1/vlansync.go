package v1alpha1

import (
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	cloudv1 "github.com/selvage-project/selvage/apis/cloud/v1alpha1"
)

// A VLANSync keeps the VLANs of a vSphere account's VMs on the switch ports that
// their hosts are cabled to. A deleted one goes on working while claims need it
// or, with source AllPortGroups, until its account is deleted too.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Cluster,categories={crossplane,managed,selvage}
// +kubebuilder:printcolumn:name="SYNCED",type=string,JSONPath=".status.conditions[?(@.type=='Synced')].status"
// +kubebuilder:printcolumn:name="READY",type=string,JSONPath=".status.conditions[?(@.type=='Ready')].status"
// +kubebuilder:printcolumn:name="FABRIC",type=string,JSONPath=".spec.forProvider.fabric"
// +kubebuilder:printcolumn:name="ENFORCEMENT",type=string,JSONPath=".spec.forProvider.enforcement"
// +kubebuilder:printcolumn:name="VLANS",type=string,JSONPath=".status.atProvider.vlans"
// +kubebuilder:printcolumn:name="REASON",type=string,JSONPath=".status.conditions[?(@.type=='Ready')].reason"
// +kubebuilder:printcolumn:name="AGE",type=date,JSONPath=".metadata.creationTimestamp"
type VLANSync struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
	cloudv1.Merged    `json:"-"`

	Spec VLANSyncSpec `json:"spec"`
	// +optional
	Status Status `json:"status,omitzero"`
}

// VLANSyncSpec is the desired state of a VLANSync.
type VLANSyncSpec struct {
	// ProviderConfigReference names Contrail's endpoint and credentials.
	// +kubebuilder:validation:XValidation:rule="self.kind == 'ClusterProviderConfig'",fieldPath=".kind",message="must be ClusterProviderConfig"
	ProviderConfigReference xpv2.ProviderConfigReference `json:"providerConfigRef"`

	// ForProvider says which VLANs go where.
	ForProvider SyncParameters `json:"forProvider"`
}

// SyncParameters say which VLANs go on which switch ports.
type SyncParameters struct {
	// Account names a vSphere CloudProviderAccount.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="is immutable"
	Account string `json:"account"`

	// Fabric is the fabric's name in Contrail.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=256
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="is immutable"
	Fabric string `json:"fabric"`

	// Source says whose VLANs count. Claims counts the VMs that a SwitchPortVLAN
	// selects, within their grant's vlans. AllPortGroups counts every VM.
	Source Source `json:"source"`

	// Enforcement is Enforce, or Observe to write nothing and show the plan.
	Enforcement Enforcement `json:"enforcement"`

	// Placement is Host to put a VLAN where its VMs are, or Cluster to put it
	// on every host of their cluster that has the distributed switch.
	// +optional
	// +kubebuilder:default=Host
	Placement Placement `json:"placement,omitempty"`

	// IncludePoweredOff also counts suspended and powered-off VMs, and templates.
	// +optional
	IncludePoweredOff bool `json:"includePoweredOff,omitempty"`

	// Uplinks is Bundled if a host's uplinks on one distributed switch form an
	// LACP bundle, and otherwise Independent. Ports that already carry VLANs
	// are not regrouped.
	// +optional
	// +kubebuilder:default=Bundled
	Uplinks Uplinks `json:"uplinks,omitempty"`

	// RemovalDelay is how long a VLAN stays on a port after nothing needs it.
	// +optional
	// +kubebuilder:default="2m"
	// +kubebuilder:validation:XValidation:rule="duration(self) >= duration('0s')",message="must be a duration that is not negative"
	RemovalDelay *metav1.Duration `json:"removalDelay,omitempty"`

	// PollInterval is the time between reads of the fabric, which find changed
	// cables and drift, 5s at least. Changes in vSphere do not wait for it.
	// +optional
	// +kubebuilder:default="60s"
	// +kubebuilder:validation:XValidation:rule="duration(self) >= duration('5s')",message="must be a duration of at least 5s"
	PollInterval *metav1.Duration `json:"pollInterval,omitempty"`

	// Adopt lists programs whose objects on this account's hosts are taken
	// over in place. Stop them first.
	// +optional
	// +listType=set
	// +kubebuilder:validation:MaxItems=1
	Adopt []Predecessor `json:"adopt,omitempty"`
}

// A Source says whose VLANs count.
//
// +kubebuilder:validation:Enum=Claims;AllPortGroups
type Source string

// The sources.
const (
	SourceClaims        Source = "Claims"
	SourceAllPortGroups Source = "AllPortGroups"
)

// Enforcement says whether Selvage writes to the fabric.
//
// +kubebuilder:validation:Enum=Observe;Enforce
type Enforcement string

// The modes.
const (
	EnforcementObserve Enforcement = "Observe"
	EnforcementEnforce Enforcement = "Enforce"
)

// Placement says which hosts get a VM's VLANs.
//
// +kubebuilder:validation:Enum=Host;Cluster
type Placement string

// The placements.
const (
	PlacementHost    Placement = "Host"
	PlacementCluster Placement = "Cluster"
)

// Uplinks says how a host's uplinks are teamed.
//
// +kubebuilder:validation:Enum=Bundled;Independent
type Uplinks string

// The ways to team uplinks.
const (
	UplinksBundled     Uplinks = "Bundled"
	UplinksIndependent Uplinks = "Independent"
)

// A Predecessor is a program that did Selvage's job before it.
//
// +kubebuilder:validation:Enum=CVFM
type Predecessor string

// CVFM is Juniper's Contrail vCenter Fabric Manager.
const CVFM Predecessor = "CVFM"

// GetCondition returns the condition of the given type.
func (s *VLANSync) GetCondition(t xpv2.ConditionType) xpv2.Condition { return s.Status.GetCondition(t) }

// SetConditions sets the given conditions.
func (s *VLANSync) SetConditions(c ...xpv2.Condition) { s.Status.SetConditions(c...) }

// VLANSyncList is a list of VLANSyncs.
//
// +kubebuilder:object:root=true
type VLANSyncList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []VLANSync `json:"items"`
}
