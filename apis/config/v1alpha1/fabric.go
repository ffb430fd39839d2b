package v1alpha1

// VSphereConfig holds the settings that only vSphere has.
type VSphereConfig struct {
	// Thumbprint is the SHA-256 or SHA-1 fingerprint of vCenter's certificate, in
	// hexadecimal. If it is set, that certificate is trusted and no other.
	// +optional
	// +kubebuilder:validation:Pattern=`^([0-9A-Fa-f]{2}:?){19}(([0-9A-Fa-f]{2}:?){12})?[0-9A-Fa-f]{2}$`
	Thumbprint string `json:"thumbprint,omitempty"`
}

// ContrailConfig holds the settings that only Contrail has.
type ContrailConfig struct {
	// FallbackEndpoints are further API servers of the same Contrail, to use
	// when the one at endpoint does not answer.
	// +optional
	// +listType=set
	// +kubebuilder:validation:MaxItems=8
	FallbackEndpoints []URL `json:"fallbackEndpoints,omitempty"`

	// Keystone says where to sign in. Leave it out, and set credentials.source
	// to None, for a Contrail that has no authentication.
	// +optional
	Keystone *Keystone `json:"keystone,omitempty"`
}

// Keystone is an OpenStack identity service, version 3.
type Keystone struct {
	// URL is the service's address, with or without /v3.
	URL URL `json:"url"`

	// Domain is the domain of the user and the project.
	// +optional
	// +kubebuilder:default=Default
	// +kubebuilder:validation:MaxLength=256
	Domain string `json:"domain,omitempty"`

	// Project is the project in which the user has the admin role.
	// +optional
	// +kubebuilder:default=admin
	// +kubebuilder:validation:MaxLength=256
	Project string `json:"project,omitempty"`
}

// A URL is an http or https address.
//
// +kubebuilder:validation:MaxLength=2048
// +kubebuilder:validation:XValidation:rule="isURL(self) && url(self).getScheme() in ['http', 'https'] && size(url(self).getHost()) > 0 && !self.contains('@')",message="must be an http or https URL with no user name or password"
type URL string
