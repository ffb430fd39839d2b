package admission

import "testing"

const (
	syncOwners = "account: admission, fabric: dc1"
	validSync  = syncOwners + ", source: Claims, enforcement: Observe"
	badRange   = "spec.forProvider.vlans[0]: ... must be a VLAN from 1 to 4094"
)

func vlanSync(spec string) string {
	return manifest("fabric.selvage.crossplane.io", "VLANSync", "providerConfigRef: {kind: ClusterProviderConfig, name: admission}, forProvider: {"+spec+"}")
}

var fabricCases = map[string]struct{ manifest, refusal string }{
	"Sync":              {vlanSync(validSync + ", placement: Cluster, uplinks: Independent, removalDelay: 0s, adopt: [CVFM]"), accepted},
	"SyncNoSource":      {vlanSync(syncOwners + ", enforcement: Observe"), "spec.forProvider.source: Required value"},
	"SyncNoEnforcement": {vlanSync(syncOwners + ", source: Claims"), "spec.forProvider.enforcement: Required value"},
	"SyncNegativeDelay": {vlanSync(validSync + ", removalDelay: -1s"), "spec.forProvider.removalDelay: Invalid value"},
	"SyncPollsTooOften": {vlanSync(validSync + ", pollInterval: 1s"), "spec.forProvider.pollInterval: Invalid value"},
	"SyncAdoptsAnother": {vlanSync(validSync + ", adopt: [Apstra]"), "spec.forProvider.adopt[0]: Unsupported value"},
	"Claim":             {manifest("fabric.selvage.crossplane.io", "SwitchPortVLAN", "forProvider: {vmSelector: {}}"), accepted},

	"Account":        {account("provider: vSphere"), accepted},
	"AccountRegions": {account("provider: vSphere, regions: [dc1]"), "spec.forProvider.regions: ... has no regions"},
	"SecurityGroup":  {securityGroup("provider: vSphere"), "spec.forProvider.provider: ... use a SwitchPortVLAN"},

	"Grant":             {grant(validGrant + ", vlans: ['1', '100-4094']"), accepted},
	"GrantVLANZero":     {grant(validGrant + ", vlans: ['0']"), badRange},
	"GrantVLANTooHigh":  {grant(validGrant + ", vlans: ['1-4095']"), badRange},
	"GrantFallingRange": {grant(validGrant + ", vlans: ['200-100']"), badRange},

	"ConfigNoAuth":         {providerConfig("credentials: {source: None}, endpoint: 'http://127.0.0.1:8082'"), accepted},
	"ConfigNoAuthNowhere":  {providerConfig("credentials: {source: None}"), "spec.endpoint: ... is required"},
	"ConfigKeystoneNotURL": {providerConfig(podIdentity + ", contrail: {keystone: {url: keystone}}"), "spec.contrail.keystone.url: Invalid value"},
	"ConfigBadThumbprint":  {providerConfig(podIdentity + ", vSphere: {thumbprint: 'AB:CD'}"), "spec.vSphere.thumbprint: Invalid value"},
}

func (k kubectl) testFabric(t *testing.T) {
	for name, tc := range fabricCases {
		t.Run(name, func(t *testing.T) { expect(t, k.try(t, tc.manifest), tc.refusal) })
	}
}
