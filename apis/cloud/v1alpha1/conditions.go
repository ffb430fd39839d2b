package v1alpha1

import xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"

// Selvage's own condition types.
const (
	// TypeIsolated is true only if policies and the baseline are all that
	// every selected VM admits.
	TypeIsolated xpv2.ConditionType = "Isolated"
	// TypeEnforced, on a TenantNetworkPolicy, carries the reason and message
	// that Crossplane's own Ready condition has no room for.
	TypeEnforced xpv2.ConditionType = "Enforced"
	// TypeInventoryCurrent is true if an account's last poll read every service.
	TypeInventoryCurrent xpv2.ConditionType = "InventoryCurrent"
)

// A Reason says why a condition has its status.
type Reason = xpv2.ConditionReason

// Reasons for true conditions.
const (
	ReasonEnforced Reason = "Enforced"
	ReasonIsolated Reason = "Isolated"
	ReasonCurrent  Reason = "Current"
)

// Reasons that concern an account.
const (
	ReasonInvalidCredentials Reason = "InvalidCredentials"
	ReasonAccountChanged     Reason = "AccountChanged"
	ReasonDuplicateAccount   Reason = "DuplicateAccount"
	ReasonNoAccount          Reason = "NoAccount"
	ReasonPaused             Reason = "Paused"
	ReasonStale              Reason = "Stale"
	ReasonOtherOwner         Reason = "OtherOwner"
)

// Reasons that concern a call to the cloud.
const (
	ReasonAccessDenied Reason = "AccessDenied"
	ReasonThrottled    Reason = "Throttled"
	ReasonCloudError   Reason = "CloudError"
)

// Reasons that concern a policy or the VMs that it selects.
const (
	ReasonPending         Reason = "Pending"
	ReasonNoGrant         Reason = "NoGrant"
	ReasonNoMembers       Reason = "NoMembers"
	ReasonInvalid         Reason = "Invalid"
	ReasonObserveMode     Reason = "ObserveMode"
	ReasonAdditiveMode    Reason = "AdditiveMode"
	ReasonUnsupported     Reason = "Unsupported"
	ReasonQuotaExceeded   Reason = "QuotaExceeded"
	ReasonPeersUnknown    Reason = "PeersUnknown"
	ReasonPeerLeftOut     Reason = "PeerLeftOut"
	ReasonSkipped         Reason = "Skipped"
	ReasonContested       Reason = "Contested"
	ReasonReleasing       Reason = "Releasing"
	ReasonGroupReferenced Reason = "GroupReferenced"
	ReasonSelfReference   Reason = "SelfReference"
	ReasonOriginalsLost   Reason = "OriginalsLost"
)

// A Finding is something that a person should know, and how to deal with it.
type Finding struct {
	// Reason is one of the reasons that conditions use.
	Reason xpv2.ConditionReason `json:"reason"`

	// Message names the object, the cause and the way out.
	Message string `json:"message"`
}

// MaxListed bounds every list in a status.
const MaxListed = 20

// Outcome is what became of a policy or a grant.
type Outcome struct {
	// VMs counts the VMs that are selected.
	// +optional
	VMs int32 `json:"vms"`

	// Findings lists the first 20 things that need attention.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=20
	Findings []Finding `json:"findings,omitempty"`

	// Plan lists the first 20 writes that Selvage would make but may not: the
	// grant or VLANSync only observes, or there is another owner.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=20
	Plan []string `json:"plan,omitempty"`
}
