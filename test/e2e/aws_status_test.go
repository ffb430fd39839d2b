package e2e

import (
	"fmt"
	"testing"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	cloudv1 "github.com/selvage-project/selvage/apis/cloud/v1alpha1"
	tenantv1 "github.com/selvage-project/selvage/apis/tenant/v1alpha1"
)

// An edit can land while Crossplane is still at work on the spec before it.
// What was true of that spec must not be said of the new one, even for a moment.
func TestReadyIsNeverClaimedForAnEditThatIsNotInForce(t *testing.T) {
	s := begin(t)
	aws := s.onSimulator()
	shop := aws.openShop("")
	var policies []*tenantv1.TenantNetworkPolicy
	for i := range 10 {
		policies = append(policies, s.policy(shop.namespace, fmt.Sprint("db-", i), dbFromWeb(5432)))
	}
	for _, p := range policies {
		s.awaitReady(p)
	}
	aws.user.Deny("ec2:AuthorizeSecurityGroupIngress")

	for _, p := range policies {
		// The annotation sets Crossplane to work, and the edit follows close behind.
		s.edit(p, func() { meta.AddAnnotations(p, map[string]string{"e2e/nudge": "1"}) })
		s.rewrite(p, dbFromWeb(6432))
		s.eachVersion(p, func(p *tenantv1.TenantNetworkPolicy) (more bool) {
			ready := p.GetCondition(xpv2.TypeReady)
			if ready.ObservedGeneration == p.Generation && ready.Status == corev1.ConditionTrue {
				t.Errorf("Policy %s is Ready at generation %d.", p.Name, p.Generation)
			}
			return p.GetCondition(cloudv1.TypeEnforced).Status == corev1.ConditionTrue
		})
	}
	aws.wantFlows(blocked(shop.web, shop.db, tcp(6432)))
}

// eachVersion shows a function every later version of a policy, for as long as
// it asks for more.
func (s *story) eachVersion(p *tenantv1.TenantNetworkPolicy, see func(*tenantv1.TenantNetworkPolicy) (more bool)) {
	s.Helper()
	versions, err := s.kube.Watch(s.ctx, &tenantv1.TenantNetworkPolicyList{}, client.InNamespace(p.Namespace), client.MatchingFields{"metadata.name": p.Name},
		&client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: p.ResourceVersion, TimeoutSeconds: new(int64(patience / time.Second))}})
	s.check(err)
	defer versions.Stop()
	for event := range versions.ResultChan() {
		if version, ok := event.Object.(*tenantv1.TenantNetworkPolicy); ok && !see(version) {
			return
		}
	}
	s.Fatalf("Gave up watching policy %s.", p.Name)
}
