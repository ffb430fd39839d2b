package v1alpha1

// AzureAccount holds the settings of an account that only Azure has.
type AzureAccount struct {
	// SubscriptionID is the subscription. The default is the one that the
	// credentials file names.
	// +optional
	// +kubebuilder:validation:MaxLength=36
	// +kubebuilder:validation:Pattern=`^[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$`
	SubscriptionID string `json:"subscriptionID,omitempty"`

	// Priorities is the band that Selvage numbers its allow rules in. In a
	// group that it shares, rules with lower numbers outrank them. The default
	// is 2000 to 3999.
	// +optional
	Priorities *AzurePriorities `json:"priorities,omitempty"`

	// RulesPerGroup is the quota of rules in a network security group. The
	// default is 2000.
	// +optional
	// +kubebuilder:validation:Minimum=4
	RulesPerGroup int32 `json:"rulesPerGroup,omitempty"`

	// AddressesPerGroup is the quota of addresses and ranges in a network
	// security group, for sources and again for destinations. The default is 6000.
	// +optional
	// +kubebuilder:validation:Minimum=4
	AddressesPerGroup int32 `json:"addressesPerGroup,omitempty"`

	// GroupsPerRegion is the quota of network security groups in a region. The
	// default is 5000.
	// +optional
	// +kubebuilder:validation:Minimum=1
	GroupsPerRegion int32 `json:"groupsPerRegion,omitempty"`
}

// AzurePriorities is an inclusive range of rule priorities. Those above 4093 are
// kept for the rules that end a group of Selvage's own.
//
// +kubebuilder:validation:XValidation:rule="self.first <= self.last",fieldPath=".last",message="must not be less than first"
type AzurePriorities struct {
	// First is the lowest number.
	// +kubebuilder:validation:Minimum=100
	// +kubebuilder:validation:Maximum=4093
	First int32 `json:"first"`

	// Last is the highest number.
	// +kubebuilder:validation:Minimum=100
	// +kubebuilder:validation:Maximum=4093
	Last int32 `json:"last"`
}
