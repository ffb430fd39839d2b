package policy

import cloudv1 "github.com/selvage-project/selvage/apis/cloud/v1alpha1"

// unfiltered tells whoever expects something of a VM that its cloud has no firewall.
func unfiltered(h *Holding, cloud cloudv1.Provider) (findings []Finding) {
	var policies []string
	for _, p := range h.Policies {
		policies = append(policies, p.Name)
	}
	if len(policies) > 0 {
		findings = append(findings, Findingf(cloudv1.ReasonNoFirewall,
			"VMs on %s are not isolated: Selvage gives them their VLANs, and a VLAN filters no traffic.", cloud).For(policies...))
	}
	for _, g := range h.Grants {
		if g.DeniesByDefault() {
			findings = append(findings, Findingf(cloudv1.ReasonUnsupported,
				"Grant %q sets defaultDeny, but %s has no firewall to enforce it. Remove it.", g.Name, cloud).For(Baseline))
		}
	}
	return findings
}
