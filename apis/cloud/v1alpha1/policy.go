package v1alpha1

// PolicySpec means what a Kubernetes NetworkPolicy means, with VMs for pods.
type PolicySpec struct {
	// VMSelector picks the namespace's VMs that the policy applies to. An
	// empty selector picks them all.
	// +optional
	VMSelector Selector `json:"vmSelector"`

	// PolicyTypes lists the directions in which the selected VMs are isolated.
	// The default is Ingress, and Egress too if there are egress rules.
	// +optional
	// +listType=set
	// +kubebuilder:validation:MaxItems=2
	PolicyTypes []PolicyType `json:"policyTypes,omitempty"`

	Rules `json:",inline"`
}

// A PolicyType is a direction of traffic, as seen from a selected VM.
//
// +kubebuilder:validation:Enum=Ingress;Egress
type PolicyType string

// The directions.
const (
	PolicyTypeIngress PolicyType = "Ingress"
	PolicyTypeEgress  PolicyType = "Egress"
)

// Rules are the connections to allow. They add up.
type Rules struct {
	// Ingress lists the inbound connections to allow.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=256
	Ingress []IngressRule `json:"ingress,omitempty"`

	// Egress lists the outbound connections to allow.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=256
	Egress []EgressRule `json:"egress,omitempty"`
}

// An IngressRule allows connections from any of its peers to any of its ports.
type IngressRule struct {
	// From lists the sources. Empty means every address.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=256
	From []Peer `json:"from,omitempty"`

	// Ports lists the destination ports. Empty means every protocol and port.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=64
	Ports []Port `json:"ports,omitempty"`
}

// An EgressRule allows connections to any of its peers on any of its ports.
type EgressRule struct {
	// To lists the destinations. Empty means every address.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=256
	To []Peer `json:"to,omitempty"`

	// Ports lists the destination ports. Empty means every protocol and port.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=64
	Ports []Port `json:"ports,omitempty"`
}

// A Peer is the other end of a connection: VMs, services or an address block.
//
// +kubebuilder:validation:XValidation:rule="has(self.ipBlock) != (has(self.vmSelector) || has(self.serviceSelector) || has(self.namespaceSelector))",message="set either ipBlock or selectors (vmSelector, serviceSelector, namespaceSelector)"
// +kubebuilder:validation:XValidation:rule="!(has(self.vmSelector) && has(self.serviceSelector))",fieldPath=".serviceSelector",message="cannot share a peer with vmSelector; list two peers"
type Peer struct {
	// VMSelector picks VMs by their tags.
	// +optional
	VMSelector *Selector `json:"vmSelector,omitempty"`

	// ServiceSelector picks load balancers and databases by their tags.
	// +optional
	ServiceSelector *Selector `json:"serviceSelector,omitempty"`

	// NamespaceSelector picks, by their labels, the namespaces to look in. The
	// default is the policy's own. On its own it picks all of their VMs.
	// +optional
	NamespaceSelector *Selector `json:"namespaceSelector,omitempty"`

	// IPBlock picks addresses, whether or not VMs hold them.
	// +optional
	IPBlock *IPBlock `json:"ipBlock,omitempty"`
}

// An IPBlock is a range of addresses, less some exceptions.
type IPBlock struct {
	// CIDR is an IPv4 or IPv6 range. Host bits are cleared.
	// +kubebuilder:validation:XValidation:rule="isCIDR(self)",message="must be a CIDR with no leading zeros and no IPv4 inside IPv6"
	CIDR CIDR `json:"cidr"`

	// Except lists smaller ranges inside the block to leave out.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=64
	Except []CIDR `json:"except,omitempty"`
}

// A CIDR is an address range, such as 10.0.0.0/16 or 2001:db8::/64.
//
// +kubebuilder:validation:MaxLength=43
// +kubebuilder:validation:Format=cidr
type CIDR string

// A Port is a protocol and, optionally, a part of it.
//
// +kubebuilder:validation:XValidation:rule="!has(self.endPort) || (has(self.port) && self.endPort >= self.port)",fieldPath=".endPort",message="needs port, and must not be below it"
// +kubebuilder:validation:XValidation:rule="!has(self.port) || !self.protocol.startsWith('ICMP')",fieldPath=".port",message="ICMP has no ports; use icmp.type"
// +kubebuilder:validation:XValidation:rule="!has(self.icmp) || self.protocol.startsWith('ICMP')",fieldPath=".icmp",message="needs protocol ICMP or ICMPv6"
type Port struct {
	// Protocol is TCP unless set. ICMP with no type covers IPv4 and IPv6. The
	// families number their types differently, so with a type ICMP covers
	// IPv4 and ICMPv6 covers IPv6.
	// +optional
	// +kubebuilder:default=TCP
	Protocol Protocol `json:"protocol,omitempty"`

	// Port is a port number; VMs have no named ports. The default is every port.
	// +optional
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=65535
	Port *int32 `json:"port,omitempty"`

	// EndPort makes the entry a range from port to endPort, inclusive.
	// +optional
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=65535
	EndPort *int32 `json:"endPort,omitempty"`

	// ICMP narrows ICMP or ICMPv6 to one type of message.
	// +optional
	ICMP *ICMP `json:"icmp,omitempty"`
}

// A Protocol is an IP protocol.
//
// +kubebuilder:validation:Enum=TCP;UDP;SCTP;ICMP;ICMPv6
type Protocol string

// The protocols that a policy can name.
const (
	ProtocolTCP    Protocol = "TCP"
	ProtocolUDP    Protocol = "UDP"
	ProtocolSCTP   Protocol = "SCTP"
	ProtocolICMP   Protocol = "ICMP"
	ProtocolICMPv6 Protocol = "ICMPv6"
)

// ICMP is a type of ICMP message.
type ICMP struct {
	// Type is the message type, such as 8 for an IPv4 echo request.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=255
	Type int32 `json:"type"`

	// Code is the message code. The default is every code.
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=255
	Code *int32 `json:"code,omitempty"`
}

// A Selector is a Kubernetes label selector whose keys and values may be any
// text, as a cloud's tags are. All of its parts must match.
//
// +structType=atomic
type Selector struct {
	// MatchLabels lists tags that must have exactly these values.
	// +optional
	// +kubebuilder:validation:MaxProperties=64
	MatchLabels map[string]string `json:"matchLabels,omitempty"`

	// MatchExpressions lists further requirements.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=16
	MatchExpressions []Requirement `json:"matchExpressions,omitempty"`
}

// A Requirement tests one tag.
//
// ---
// The limits leave room for a million requirements in each place, so the API
// server allows this rule an estimated cost of only 9.
//
// +kubebuilder:validation:XValidation:rule="self.operator.endsWith('In') == (has(self.values) && size(self.values) > 0)",fieldPath=".values",message="In and NotIn need at least one value; Exists and DoesNotExist take none"
type Requirement struct {
	// Key is the tag's key.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=512
	Key string `json:"key"`

	// Operator is In, NotIn, Exists or DoesNotExist.
	Operator Operator `json:"operator"`

	// Values is required for In and NotIn, and forbidden otherwise.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=256
	Values []string `json:"values,omitempty"`
}

// An Operator relates a tag to a requirement's values.
//
// +kubebuilder:validation:Enum=In;NotIn;Exists;DoesNotExist
type Operator string

// The operators of a Kubernetes label selector.
const (
	OperatorIn           Operator = "In"
	OperatorNotIn        Operator = "NotIn"
	OperatorExists       Operator = "Exists"
	OperatorDoesNotExist Operator = "DoesNotExist"
)
