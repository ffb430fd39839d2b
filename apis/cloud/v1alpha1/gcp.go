package v1alpha1

// GCPAccount holds the settings of an account that only GCP has.
type GCPAccount struct {
	// Project is the ID of the project. The default is the project of the
	// credentials.
	// +optional
	// +kubebuilder:validation:MaxLength=128
	// +kubebuilder:validation:Pattern=`^([a-z0-9.-]+:)?[a-z][a-z0-9-]{4,28}[a-z0-9]$`
	Project string `json:"project,omitempty"`

	// Priority is the priority of Selvage's allow rules, and its deny rules have
	// the next. Rules with this number or a lower one come before Selvage's, and
	// are reported where they change the outcome. The default is 100.
	// +optional
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=65533
	Priority int32 `json:"priority,omitempty"`
}
