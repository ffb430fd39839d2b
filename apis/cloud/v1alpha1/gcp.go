package v1alpha1

// GCPAccount holds the settings of an account that only GCP has.
type GCPAccount struct{}
