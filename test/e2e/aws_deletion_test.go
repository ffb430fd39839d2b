package e2e

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	cloudv1 "github.com/selvage-project/selvage/apis/cloud/v1alpha1"
)

// The old name goes first, which is the order that could open a VM.
func TestRenamedPolicyOpensNothing(t *testing.T) {
	s := begin(t)
	aws := s.onSimulator()
	shop := aws.openShop("releaseDelay: 10m")
	db := shop.protect()
	aws.afterEveryWrite(shop.protected()...)

	old := s.groupOf(db)
	s.delete(db)
	s.awaitDeletionHeld(old, "release delay")
	aws.reconcile(1)

	s.awaitReady(s.policy(shop.namespace, "database", dbFromWeb(5432)))
	s.awaitGone(old)
	s.awaitVM(shop.namespace, "db", "under the new name only", func(vm cloudv1.VirtualMachineStatus) bool {
		return isolated(vm) && len(vm.Policies) == 1 && vm.Policies[0] == "database"
	})
	aws.wantQuiet()
}

func TestRenamedGrantOpensNothing(t *testing.T) {
	s := begin(t)
	aws := s.onSimulator()
	shop := aws.openShop("releaseDelay: 0s")
	db := shop.protect()
	aws.afterEveryWrite(shop.protected()...)

	s.delete(shop.grant)
	s.awaitDeletionHeld(shop.grant, "goes on enforcing")
	renamed := s.grant(aws.account, shop.namespace, "releaseDelay: 0s")
	s.awaitGone(shop.grant)
	s.awaitReady(renamed, db)
	aws.wantQuiet()

	aws.afterEveryWrite()
	s.delete(db)
	aws.awaitLayout(shop.untouched)
}

func TestDeletedGrantKeepsEnforcing(t *testing.T) {
	s := begin(t)
	aws := s.onSimulator()
	shop := aws.openShop("")
	db := shop.protect()
	aws.afterEveryWrite(blocked(internet, shop.db, tcp(5432)), blocked(shop.web, shop.db, tcp(22)))

	s.delete(shop.grant, aws.account)
	s.awaitDeletionHeld(shop.grant, shop.namespace, "goes on enforcing", "enforcement: Observe")
	s.awaitDeletionHeld(aws.account, shop.grant.Name)
	s.rewrite(db, dbFromWeb(6432))
	s.awaitReady(db)
	aws.wantFlows(passes(shop.web, shop.db, tcp(6432)), blocked(shop.web, shop.db, tcp(5432)))

	aws.afterEveryWrite()
	s.delete(db)
	s.awaitGone(shop.grant, aws.account)
	aws.wantLayout(shop.untouched)
	s.awaitTable([]string{"get", "inventory,sg", "-n", shop.namespace})
}

func TestNamespaceIsDeletedWithPoliciesInIt(t *testing.T) {
	s := begin(t)
	aws := s.onSimulator()
	shop := aws.openShop("")
	shop.protect()
	s.awaitReady(s.policy(shop.namespace, "web", `vmSelector: {matchLabels: {app: web}}, ingress: [{ports: [{port: 443}]}]`))
	aws.afterEveryWrite(passes(shop.web, shop.db, tcp(5432)), passes(internet, shop.web, tcp(443)))

	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: shop.namespace}}
	s.delete(namespace)
	s.awaitGone(namespace)
	aws.wantLayout(shop.untouched)
	s.awaitReady(shop.grant)
}

func TestEverythingIsDeletedAtOnce(t *testing.T) {
	s := begin(t)
	aws := s.onSimulator()
	data := s.namespace("data")
	etl := aws.launch(data, "etl")
	shop := aws.openShop("")
	db := shop.protect()
	locked := s.grant(aws.account, data, "defaultDeny: [Ingress]")
	s.awaitReady(locked)
	aws.wantFlows(blocked(internet, etl, tcp(22)))
	aws.afterEveryWrite(passes(shop.web, shop.db, tcp(5432)), passes(etl, internet, tcp(443)))
	group := s.groupOf(db)

	// What the others depend on goes first.
	s.delete(aws.config, aws.account, shop.grant, locked, db)
	s.awaitGone(aws.config)
	aws.wantLayout(shop.untouched)
	s.awaitGone(aws.account, shop.grant, locked, db, group)
	for _, namespace := range []string{shop.namespace, data} {
		s.awaitTable([]string{"get", "inventory", "-n", namespace})
	}
}

func TestDeletionWithoutCredentialsWaits(t *testing.T) {
	s := begin(t)
	aws := s.onSimulator()
	shop := aws.openShop("")
	db := shop.protect()
	group := s.groupOf(db)

	aws.wantNoWrites(func() {
		s.delete(aws.secret)
		s.awaitFalse(aws.account, cloudv1.TypeInventoryCurrent, cloudv1.ReasonInvalidCredentials)
		s.delete(db, shop.grant)
		s.awaitDeletionHeld(group, "Secret", aws.secret.Name, "does not exist")
		s.awaitDeletionHeld(shop.grant, "Secret", aws.secret.Name, "does not exist")
	})
	aws.wantFlows(shop.protected()...)

	secret := blank(aws.secret).(*corev1.Secret)
	secret.Data = aws.secret.Data
	s.create(secret)
	s.awaitGone(group, shop.grant)
	aws.wantLayout(shop.untouched)
}

func TestDeletionUnderObserveLeavesTheCloudAsItIs(t *testing.T) {
	s := begin(t)
	aws := s.onSimulator()
	shop := aws.openShop("releaseDelay: 10m")
	db := shop.protect()
	group, enforced := s.groupOf(db), aws.layout()

	aws.wantNoWrites(func() {
		s.setEnforcement(shop.grant, cloudv1.EnforcementObserve)
		s.awaitReady(shop.grant)
		s.delete(db)
		s.awaitGone(group)
		aws.reconcile(1)

		// Nor does the rest need a cloud that answers.
		aws.sim.RevokeKey(aws.key.AccessKeyID)
		s.delete(shop.grant, aws.account, aws.config)
		s.awaitGone(shop.grant, aws.account, aws.config)
	})
	aws.wantLayout(enforced)
}
