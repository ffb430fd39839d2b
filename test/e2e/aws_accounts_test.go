package e2e

import (
	"fmt"
	"testing"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"

	cloudv1 "github.com/selvage-project/selvage/apis/cloud/v1alpha1"
)

func TestSeveralAccountsAndRegions(t *testing.T) {
	s := begin(t)
	shop, data := s.namespace("shop"), s.namespace("data")
	first, second := s.onMoto(), s.onMoto()
	ireland, virginia := first.addRegion("eu-west-1", "10.1.0.0/16"), second.addRegion("us-east-1", "10.2.0.0/16")
	dbs := map[*vpc]host{first.vpc: first.launch(shop, "db"), ireland: ireland.launch(shop, "db"), virginia: virginia.launch(shop, "db")}
	web, etl, notebook := ireland.launch(shop, "web"), virginia.launch(data, "etl"), virginia.launch(data, "notebook")
	first.connect()
	second.connect()
	s.awaitReady(s.grant(first.account, shop, ""), s.grant(second.account, shop, ""), s.grant(second.account, data, ""))

	db := s.policy(shop, "db", fmt.Sprintf(`
		vmSelector: {matchLabels: {app: db}},
		ingress: [{ports: [{port: 5432}], from: [
			{vmSelector: {matchLabels: {app: web}}},
			{vmSelector: {matchLabels: {app: etl}}, namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %s}}}]}]`, data))
	s.awaitReady(db)
	if db.Status.VMs != 3 {
		t.Errorf("The policy counts %d VMs, not 3.", db.Status.VMs)
	}
	for network, vm := range dbs {
		network.wantFlows(passes(web.fromAfar(), vm, tcp(5432)), passes(etl.fromAfar(), vm, tcp(5432)), blocked(notebook.fromAfar(), vm, tcp(5432)))
	}

	// A change in one account reaches the rules in the other.
	s.check(virginia.estate.Tag(s.ctx, notebook.vm, map[string]string{"app": "etl"}))
	s.check(virginia.estate.Untag(s.ctx, etl.vm, "app"))
	for network, vm := range dbs {
		network.awaitFlows(blocked(etl.fromAfar(), vm, tcp(5432)), passes(notebook.fromAfar(), vm, tcp(5432)))
	}
}

func TestDuplicateAccountIsRefused(t *testing.T) {
	s := begin(t)
	aws := s.onMoto()
	shop := aws.openShop("")
	shop.protect()

	aws.wantNoWrites(func() {
		// Its name sorts first, and it may be no younger by the API server's clock.
		twin := s.newConnection("0-twin", aws.config.Spec.Endpoint, credentialsFile(aws.key), aws.account.Spec.ForProvider)
		s.create(twin.objects()...)
		grant := s.grant(twin.account, s.namespace("rivals"), `match: [{name: "*"}], defaultDeny: [Ingress, Egress]`)
		s.awaitFalse(twin.account, xpv2.TypeReady, cloudv1.ReasonDuplicateAccount, aws.account.Name)
		s.awaitFalse(grant, xpv2.TypeReady, cloudv1.ReasonDuplicateAccount)

		s.delete(grant, twin.account)
		s.awaitGone(grant, twin.account)
	})
	s.awaitReady(aws.account)
	aws.wantFlows(shop.protected()...)
}

func TestPausedAccountIsNotWrittenTo(t *testing.T) {
	s := begin(t)
	aws := s.onMoto()
	shop := aws.openShop("")
	db := shop.protect()

	aws.wantNoWrites(func() {
		s.edit(aws.account, func() {
			meta.AddAnnotations(aws.account, map[string]string{meta.AnnotationKeyReconciliationPaused: "true"})
		})
		s.awaitFalse(aws.account, xpv2.TypeSynced, xpv2.ReasonReconcilePaused)
		s.rewrite(db, dbFromWeb(6432))
		s.awaitFalse(db, cloudv1.TypeEnforced, cloudv1.ReasonPaused, aws.account.Name, meta.AnnotationKeyReconciliationPaused)
		aws.reconcile(1)
	})
	aws.wantFlows(shop.protected()...)

	s.edit(aws.account, func() { meta.RemoveAnnotations(aws.account, meta.AnnotationKeyReconciliationPaused) })
	s.awaitReady(db)
	aws.wantFlows(passes(shop.web, shop.db, tcp(6432)), blocked(shop.web, shop.db, tcp(5432)))
}
