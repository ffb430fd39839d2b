package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Entity is what every inventory object says about itself.
type Entity struct {
	// ID is the cloud's ID.
	ID string `json:"id"`

	// Name is the name in the cloud.
	// +optional
	Name string `json:"name,omitempty"`

	// Cloud is the cloud that it runs in.
	Cloud Provider `json:"cloud"`

	// Account names the CloudProviderAccount.
	Account string `json:"account"`

	// Region is the cloud's region.
	// +optional
	Region string `json:"region,omitempty"`

	// Network is the ID of its network.
	// +optional
	Network string `json:"network,omitempty"`

	// State is the cloud's own word for it, such as running.
	// +optional
	State string `json:"state,omitempty"`

	// Addresses are its private addresses, by which it is admitted as a peer.
	// +optional
	// +listType=atomic
	Addresses []string `json:"addresses,omitempty"`

	// Tags are the cloud's tags, as selectors read them.
	// +optional
	Tags map[string]string `json:"tags,omitempty"`
}

// A VirtualMachine shows a tenant one of its VMs. Selvage writes it and never
// acts on it.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:shortName=vm,categories={selvage,inventory}
// +kubebuilder:printcolumn:name="VM",type=string,JSONPath=".status.name"
// +kubebuilder:printcolumn:name="CLOUD",type=string,JSONPath=".status.cloud"
// +kubebuilder:printcolumn:name="STATE",type=string,JSONPath=".status.state"
// +kubebuilder:printcolumn:name="ADDRESS",type=string,JSONPath=".status.addresses[0]"
// +kubebuilder:printcolumn:name="ENFORCED",type=boolean,JSONPath=".status.enforced"
// +kubebuilder:printcolumn:name="ISOLATED",type=boolean,JSONPath=".status.isolated"
// +kubebuilder:printcolumn:name="POLICIES",type=string,JSONPath=".status.policies"
// +kubebuilder:printcolumn:name="ACCOUNT",type=string,JSONPath=".status.account",priority=1
// +kubebuilder:printcolumn:name="REGION",type=string,JSONPath=".status.region",priority=1
// +kubebuilder:printcolumn:name="NETWORK",type=string,JSONPath=".status.network",priority=1
// +kubebuilder:printcolumn:name="REASON",type=string,JSONPath=".status.findings[0].reason",priority=1
// +kubebuilder:printcolumn:name="AGE",type=date,JSONPath=".metadata.creationTimestamp"
type VirtualMachine struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Status VirtualMachineStatus `json:"status"`
}

// VirtualMachineStatus describes a VM.
type VirtualMachineStatus struct {
	Entity `json:",inline"`

	// Policies names the first 100 policies that select the VM.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=100
	Policies []string `json:"policies,omitempty"`

	// Enforced is true if the VM has a policy or a default deny, and every one
	// of its NICs has those rules.
	Enforced bool `json:"enforced"`

	// Isolated is true if those rules are all that the VM admits, in the
	// directions that they cover.
	Isolated bool `json:"isolated"`

	// Findings says why the VM is not enforced or not isolated.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=20
	Findings []Finding `json:"findings,omitempty"`
}

// A NetworkInterface shows a tenant one NIC of a VM or a service.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:shortName=nic,categories={selvage,inventory}
// +kubebuilder:printcolumn:name="CLOUD",type=string,JSONPath=".status.cloud"
// +kubebuilder:printcolumn:name="ADDRESS",type=string,JSONPath=".status.addresses[0]"
// +kubebuilder:printcolumn:name="NETWORK",type=string,JSONPath=".status.network"
// +kubebuilder:printcolumn:name="ATTACHED-TO",type=string,JSONPath=".status.attachedTo.name"
// +kubebuilder:printcolumn:name="ACCOUNT",type=string,JSONPath=".status.account",priority=1
// +kubebuilder:printcolumn:name="REGION",type=string,JSONPath=".status.region",priority=1
// +kubebuilder:printcolumn:name="AGE",type=date,JSONPath=".metadata.creationTimestamp"
type NetworkInterface struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Status NetworkInterfaceStatus `json:"status"`
}

// NetworkInterfaceStatus describes a NIC.
type NetworkInterfaceStatus struct {
	Entity `json:",inline"`

	// AttachedTo is the inventory object that the NIC belongs to.
	AttachedTo Attachment `json:"attachedTo"`
}

// An Attachment names an inventory object in the same namespace.
type Attachment struct {
	// Kind is VirtualMachine or NativeService.
	Kind string `json:"kind"`

	// Name is the object's name.
	Name string `json:"name"`
}

// A NativeService shows a tenant one of its load balancers or databases.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:shortName=nsvc,categories={selvage,inventory}
// +kubebuilder:printcolumn:name="SERVICE",type=string,JSONPath=".status.name"
// +kubebuilder:printcolumn:name="TYPE",type=string,JSONPath=".status.type"
// +kubebuilder:printcolumn:name="CLOUD",type=string,JSONPath=".status.cloud"
// +kubebuilder:printcolumn:name="STATE",type=string,JSONPath=".status.state"
// +kubebuilder:printcolumn:name="ADDRESSES",type=string,JSONPath=".status.addresses"
// +kubebuilder:printcolumn:name="ACCOUNT",type=string,JSONPath=".status.account",priority=1
// +kubebuilder:printcolumn:name="REGION",type=string,JSONPath=".status.region",priority=1
// +kubebuilder:printcolumn:name="NETWORK",type=string,JSONPath=".status.network",priority=1
// +kubebuilder:printcolumn:name="AGE",type=date,JSONPath=".metadata.creationTimestamp"
type NativeService struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Status NativeServiceStatus `json:"status"`
}

// NativeServiceStatus describes a service.
type NativeServiceStatus struct {
	Entity `json:",inline"`

	// Type is LoadBalancer or Database.
	Type string `json:"type"`
}

// VirtualMachineList is a list of VMs.
//
// +kubebuilder:object:root=true
type VirtualMachineList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []VirtualMachine `json:"items"`
}

// NetworkInterfaceList is a list of NICs.
//
// +kubebuilder:object:root=true
type NetworkInterfaceList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []NetworkInterface `json:"items"`
}

// NativeServiceList is a list of services.
//
// +kubebuilder:object:root=true
type NativeServiceList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []NativeService `json:"items"`
}
