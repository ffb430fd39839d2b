package v1alpha1

// KeyPrefix starts every label, annotation and tag that Selvage defines.
const KeyPrefix = "selvage.crossplane.io/"

// Selectors can match these keys on every VM and service. No tag can set them.
const (
	KeyCloud   = KeyPrefix + "cloud"
	KeyAccount = KeyPrefix + "account"
	KeyRegion  = KeyPrefix + "region"
	KeyNetwork = KeyPrefix + "network"
	KeyName    = KeyPrefix + "name"
)

// KeyNamespace is the label by which the function finds a namespace's grants.
// The provider puts it on each CloudEntitySelector, together with KeyCloud
// once the grant's account exists.
const KeyNamespace = KeyPrefix + "namespace"

// AnnotationTakeOver, on an account or a VLANSync, lists the UIDs of earlier
// ones whose objects it may take as its own, separated by commas.
const AnnotationTakeOver = KeyPrefix + "take-over"
