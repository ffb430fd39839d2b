package v1alpha1

import (
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"

	cloudv1 "github.com/selvage-project/selvage/apis/cloud/v1alpha1"
)

// Reasons that concern the fabric.
const (
	ReasonNoVLANSync    cloudv1.Reason = "NoVLANSync"
	ReasonDuplicateSync cloudv1.Reason = "DuplicateSync"
	ReasonNoFabric      cloudv1.Reason = "NoFabric"
	ReasonUncabled      cloudv1.Reason = "Uncabled"
	ReasonOutsideGrant  cloudv1.Reason = "OutsideGrant"
	ReasonClash         cloudv1.Reason = "Clash"
)

// MaxSwitchPorts bounds the switch ports in a status.
const MaxSwitchPorts = 256

// Status is the observed state of a VLANSync or a SwitchPortVLAN.
type Status struct {
	xpv2.ConditionedStatus `json:",inline"`

	// AtProvider is what became of it in the fabric.
	// +optional
	AtProvider Observation `json:"atProvider"`
}

// Observation is what the fabric holds for a VLANSync or a SwitchPortVLAN.
type Observation struct {
	cloudv1.Outcome `json:",inline"`

	// VLANs lists the VLANs that are needed and in place, such as "10,20-22".
	// +optional
	VLANs string `json:"vlans,omitempty"`

	// SwitchPorts lists the first 256 ports that carry them.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=256
	SwitchPorts []SwitchPort `json:"switchPorts,omitempty"`
}

// A SwitchPort is a port of a switch, and the needed VLANs that it carries.
type SwitchPort struct {
	// Host is the ESXi host that is cabled to the port.
	Host string `json:"host"`

	// Switch is the switch's name in Contrail.
	Switch string `json:"switch"`

	// Port is the port's name in Contrail.
	Port string `json:"port"`

	// VLANs lists the VLANs, such as "10,20-22".
	VLANs string `json:"vlans"`
}
