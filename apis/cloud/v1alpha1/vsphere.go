package v1alpha1

import (
	"strconv"
	"strings"
)

// ProviderVSphere is a vCenter. Its VMs reach the network through a VLANSync.
const ProviderVSphere Provider = "vSphere"

// ReasonNoFirewall says that nothing filters a VM's traffic.
const ReasonNoFirewall Reason = "NoFirewall"

// HasFirewall reports whether Selvage can filter the traffic of a cloud's VMs.
func (p Provider) HasFirewall() bool { return p != ProviderVSphere }

// A VLANRange is a VLAN from 1 to 4094, such as "100", or a range, such as "100-199".
//
// +kubebuilder:validation:MaxLength=9
// +kubebuilder:validation:XValidation:rule="self.matches('^[1-9][0-9]{0,3}(-[1-9][0-9]{0,3})?$') && self.split('-', 2).all(n, int(n) <= 4094 && int(n) >= int(self.split('-', 2)[0]))",message="must be a VLAN from 1 to 4094, or a rising range such as 100-199"
type VLANRange string

// Contains reports whether a VLAN is in the range. A malformed range is empty.
func (r VLANRange) Contains(vlan int) bool {
	from, to, isRange := strings.Cut(string(r), "-")
	if !isRange {
		to = from
	}
	first, errFirst := strconv.Atoi(from)
	last, errLast := strconv.Atoi(to)
	return errFirst == nil && errLast == nil && first <= vlan && vlan <= last
}
