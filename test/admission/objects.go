package admission

import (
	"strings"
	"testing"
)

const (
	validAccount = "provider: AWS, regions: [us-west-2]"
	grantOwners  = "account: admission, namespace: admission"
	validGrant   = grantOwners + ", match: [{name: '*'}], enforcement: Observe"
	podIdentity  = "credentials: {source: InjectedIdentity}"
)

func withLongName(manifest string) string {
	return strings.Replace(manifest, "name: admission\n", "name: "+strings.Repeat("a", 64)+"\n", 1)
}

var objectCases = map[string]struct{ manifest, refusal string }{
	"Policy":                 {policy("vmSelector: {}, policyTypes: [Ingress, Egress]"), accepted},
	"PolicyUnknownDirection": {policy("policyTypes: [Both]"), "spec.policyTypes[0]: Unsupported value"},
	"PolicyBadSelector":      {policy("vmSelector: {matchExpressions: [{key: a, operator: In}]}"), "spec.vmSelector.matchExpressions[0].values: Invalid value"},
	"PolicyPodSelector":      {policy("podSelector: {matchLabels: {app: db}}"), `unknown field "spec.podSelector"`},

	"SecurityGroupNoProvider":      {securityGroup("vmSelector: {}"), "spec.forProvider.provider: Required value"},
	"SecurityGroupUnknownProvider": {securityGroup("provider: aws"), "spec.forProvider.provider: Unsupported value"},

	"Account":                {account(validAccount + ", pollInterval: 5s"), accepted},
	"AccountPollsTooOften":   {account(validAccount + ", pollInterval: 4999ms"), `spec.forProvider.pollInterval: ... must be a duration of at least 5s`},
	"AccountPollHasNoUnit":   {account(validAccount + ", pollInterval: '60'"), "spec.forProvider.pollInterval: ... must be a duration of at least 5s"},
	"AccountPollInDays":      {account(validAccount + ", pollInterval: 1d"), "spec.forProvider.pollInterval: Invalid value"},
	"AccountNoRegions":       {account("provider: AWS"), "spec.forProvider.regions: ... an AWS account needs at least one region"},
	"AccountRegionTwice":     {account("provider: AWS, regions: [us-west-2, us-west-2]"), "spec.forProvider.regions[1]: Duplicate value"},
	"AccountMalformedRegion": {account("provider: AWS, regions: [US West]"), "spec.forProvider.regions[0]: Invalid value"},
	"AccountQuotaTooHigh":    {account(validAccount + ", aws: {groupsPerInterface: 17}"), "spec.forProvider.aws.groupsPerInterface: Invalid value"},
	"AccountLongName":        {withLongName(account(validAccount)), "metadata.name must be at most 63 characters"},
	"AccountNamespacedConfig": {
		manifest("cloud.selvage.crossplane.io", "CloudProviderAccount", "providerConfigRef: {kind: ProviderConfig, name: aws}, forProvider: {"+validAccount+"}"),
		"spec.providerConfigRef.kind: ... must be ClusterProviderConfig",
	},

	"Grant":                   {grant(validGrant + ", releaseDelay: 0s, defaultDeny: [Ingress]"), accepted},
	"GrantNoEnforcement":      {grant(grantOwners + ", match: [{name: '*'}]"), "spec.forProvider.enforcement: Required value"},
	"GrantNoMatch":            {grant(grantOwners + ", enforcement: Observe, match: []"), "spec.forProvider.match: Invalid value"},
	"GrantEmptyMatch":         {grant(grantOwners + ", enforcement: Observe, match: [{}]"), "spec.forProvider.match[0]: Invalid value"},
	"GrantEmptyTags":          {grant(grantOwners + ", enforcement: Observe, match: [{tags: {}}]"), "spec.forProvider.match[0].tags: Invalid value"},
	"GrantMalformedNamespace": {grant("account: a, namespace: Team_A, enforcement: Observe, match: [{name: '*'}]"), "spec.forProvider.namespace: Invalid value"},
	"GrantNegativeDelay":      {grant(validGrant + ", releaseDelay: -1s"), "spec.forProvider.releaseDelay: Invalid value"},
	"GrantNoClasses":          {grant(validGrant + ", maxClasses: 0"), "spec.forProvider.maxClasses: Invalid value"},
	"GrantLongName":           {withLongName(grant(validGrant)), "metadata.name must be at most 63 characters"},

	"Config":                  {providerConfig(podIdentity + ", endpoint: 'http://127.0.0.1:4566'"), accepted},
	"ConfigNoSecret":          {providerConfig("credentials: {source: Secret}"), "spec.credentials.secretRef: Invalid value"},
	"ConfigUnusedSecret":      {providerConfig("credentials: {source: InjectedIdentity, secretRef: {namespace: a, name: b, key: c}}"), "spec.credentials.secretRef: Invalid value"},
	"ConfigEndpointNoScheme":  {providerConfig(podIdentity + ", endpoint: '127.0.0.1:4566'"), "spec.endpoint: Invalid value"},
	"ConfigEndpointWithLogin": {providerConfig(podIdentity + ", endpoint: 'http://a:b@127.0.0.1'"), "spec.endpoint: Invalid value"},
	"ConfigMalformedRole":     {providerConfig(podIdentity + ", aws: {assumeRole: {roleARN: selvage}}"), "spec.aws.assumeRole.roleARN: Invalid value"},
}

func (k kubectl) testObjects(t *testing.T) {
	for name, tc := range objectCases {
		t.Run(name, func(t *testing.T) { expect(t, k.try(t, tc.manifest), tc.refusal) })
	}
}
