package admission

import (
	"context"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

const dryRun = "--dry-run=server"

var badException = block("10.0.0.0/8", "11.0.0.0/16")

func (k kubectl) testEdits(t *testing.T) {
	aGrant, aPolicy := grant(validGrant), policy(block("10.0.0.0/8", "10.1.0.0/16"))
	k.create(t, aGrant)
	k.create(t, aPolicy)

	for name, tc := range map[string]struct{ manifest, spec, refusal string }{
		"GrantEnforcement": {aGrant, "forProvider: {enforcement: Exclusive}", accepted},
		"GrantAccount":     {aGrant, "forProvider: {account: other}", `spec.forProvider.account: ... is immutable`},
		"GrantNamespace":   {aGrant, "forProvider: {namespace: other}", `spec.forProvider.namespace: ... is immutable`},
		"GrantBaseline":    {aGrant, "forProvider: {baseline: {" + badException + "}}", "spec.forProvider.baseline." + peer0 + ".ipBlock.except[0]"},
		"PolicyPorts":      {aPolicy, ports("{port: 22}"), accepted},
		"PolicyException":  {aPolicy, badException, "spec." + peer0 + ".ipBlock.except[0]"},
	} {
		t.Run(name, func(t *testing.T) { expect(t, k.patch(t, tc.manifest, "spec: {"+tc.spec+"}", dryRun), tc.refusal) })
	}
}

// An object that got in before the admission policy did must still take
// finalizers, status and edits to anything but its rules.
func (k kubectl) testOlderThanThePolicy(t *testing.T) {
	const exempt = "  labels: {admission-test: exempt}\n"
	k.setObjectSelector(t, "{matchExpressions: [{key: admission-test, operator: DoesNotExist}]}")
	t.Cleanup(func() { k.setObjectSelector(t, "null") })

	for kind, h := range holders {
		t.Run(kind, func(t *testing.T) {
			old := h.manifest(badException) + exempt
			if err := wait.PollUntilContextTimeout(t.Context(), 100*time.Millisecond, 30*time.Second, true,
				func(context.Context) (bool, error) { return k.try(t, old) == nil, nil }); err != nil {
				t.Fatalf("the exemption never took effect: %v", err)
			}
			k.create(t, old)
			expect(t, k.patch(t, old, "metadata: {labels: {admission-test: null}}"), accepted)

			expect(t, k.patch(t, old, "metadata: {finalizers: [example.org/test]}", dryRun), accepted)
			expect(t, k.patch(t, old, "status: {conditions: []}", dryRun, "--subresource=status"), accepted)
			expect(t, k.patch(t, old, "spec: {"+otherEdit[kind]+"}", dryRun), accepted)
			expect(t, k.try(t, strings.Replace(h.manifest(badException), "11.0.0.0", "12.0.0.0", 1)), h.path+peer0+".ipBlock.except[0]")
		})
	}
}

// otherEdit changes a spec but not its rules.
var otherEdit = map[string]string{
	"TenantNetworkPolicy": "crossplane: {compositionUpdatePolicy: Manual}",
	"SecurityGroup":       "forProvider: {policyTypes: [Ingress]}",
	"CloudEntitySelector": "forProvider: {enforcement: Additive}",
}

func (k kubectl) setObjectSelector(t *testing.T, selector string) {
	t.Helper()
	_, err := k.KubectlWithInput(context.WithoutCancel(t.Context()), "",
		"patch", "validatingadmissionpolicybinding", "ipblock-exceptions.selvage.crossplane.io",
		"--type=merge", "--patch=spec: {matchResources: {objectSelector: "+selector+"}}")
	expect(t, err, accepted)
}
