package e2e

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	cloudv1 "github.com/selvage-project/selvage/apis/cloud/v1alpha1"
	"github.com/selvage-project/selvage/test/sim/awssim"
)

// killAtEveryWrite makes a change, and until the cloud has finished with it,
// kills the provider whenever a write is on its way. The write takes effect,
// and the provider never learns of it.
func (a *awsAccount) killAtEveryWrite(change func(), finished func() error) (kills int) {
	a.Helper()
	writing, killed, over := make(chan struct{}), make(chan struct{}), make(chan struct{})
	defer close(over)
	a.sim.BeforeCall(func(call awssim.Call) (none awssim.Fault) {
		if call.Write {
			select {
			case writing <- struct{}{}:
				<-killed
			case <-over:
			}
		}
		return none
	})
	change()
	for done := false; !done; {
		a.await("the next write, or the end", func() error {
			select {
			case <-writing:
				a.box.KillProvider()
				killed <- struct{}{}
				kills++
				a.check(a.box.StartProvider(a.ctx))
				return nil
			default:
				err := finished()
				done = err == nil
				return err
			}
		})
		if kills > 30 {
			a.Fatal("The change does not converge.")
		}
	}
	return kills
}

// It runs alone because it kills the provider.
func TestProviderKilledMidChange(t *testing.T) {
	s := beginAlone(t)
	aws := s.onSimulator()
	replica := aws.launchTagged("replica", map[string]string{teamTag: s.named("shop"), "app": "db", "role": "replica"})
	shop := aws.openShop("")
	db := shop.protect()

	// The edit moves db to another port, and releases the replica while it takes web.
	aws.afterEveryWrite(
		blocked(internet, shop.db, tcp(5432)), blocked(internet, shop.db, tcp(6432)), blocked(shop.web, shop.db, tcp(22)),
		passes(shop.web, replica, tcp(5432)), passes(shop.db, internet, tcp(443)), passes(shop.web, internet, tcp(443)),
	)
	want := []flow{
		passes(shop.web, shop.db, tcp(6432)), blocked(shop.web, shop.db, tcp(5432)),
		passes(internet, replica, tcp(22)), blocked(internet, shop.web, tcp(22)),
	}
	kills := aws.killAtEveryWrite(func() {
		s.rewrite(db, `
			vmSelector: {matchExpressions: [{key: role, operator: DoesNotExist}]},
			ingress: [{from: [{vmSelector: {matchLabels: {app: web}}}], ports: [{port: 6432}]}]`)
	}, func() error { return judge(aws.region(), want) })
	if t.Logf("The provider was killed %d times.", kills); kills < 3 {
		t.Error("That is too few to have been mid-change.")
	}
	s.awaitReady(db)
	aws.wantFlows(want...)

	aws.afterEveryWrite()
	group := s.groupOf(db)
	s.delete(db)
	s.awaitGone(group)
	aws.wantLayout(shop.untouched)
}

// It runs alone because two more control planes are a load of their own.
func TestClusterIsRebuilt(t *testing.T) {
	s := beginOn(t, ownCluster(t))
	aws := s.onSimulator()
	shop := aws.openShop(`releaseDelay: 0s, baseline: {ingress: [{from: [{ipBlock: {cidr: 10.0.255.0/24}}], ports: [{port: 22}]}]}`)
	web := s.policy(shop.namespace, "web", `vmSelector: {matchLabels: {app: web}}, ingress: [{ports: [{port: 443}]}]`)
	s.awaitReady(web)
	db := s.policy(shop.namespace, "db", dbFromWeb(5432))
	s.awaitReady(db)
	aws.afterEveryWrite(append(shop.protected(),
		passes(internet, shop.web, tcp(443)), blocked(internet, shop.web, tcp(22)), passes(outsider("10.0.255.1"), shop.db, tcp(22)))...)
	oldOwner := string(aws.account.UID)

	s.check(s.box.Stop())
	rebuilt := ownCluster(t)
	s.cluster = rebuilt
	t.Cleanup(func() { s.manifests = nil }) // They go with the cluster, which stops before the story ends.

	aws.wantNoWrites(func() {
		// One policy is held back. A control plane that acted on what it has so far
		// would open that policy's VM.
		manifests := slices.DeleteFunc(slices.Clone(s.manifests), func(o client.Object) bool { return o.GetName() == db.Name })
		s.createInAnyOrder(manifests)
		s.awaitFalse(aws.account, xpv2.TypeReady, cloudv1.ReasonOtherOwner, cloudv1.AnnotationTakeOver+"="+oldOwner)
		s.awaitFalse(web, cloudv1.TypeEnforced, cloudv1.ReasonOtherOwner, oldOwner)
		s.await("the plan to show what taking over now would do", func() error {
			if s.check(s.refresh(shop.grant)); !strings.Contains(strings.Join(shop.grant.Status.AtProvider.Plan, "\n"), shop.db.ID) {
				return fmt.Errorf("it is %q", shop.grant.Status.AtProvider.Plan)
			}
			return nil
		})
		aws.reconcile(2)

		db = s.policy(shop.namespace, "db", dbFromWeb(5432))
		s.awaitFalse(db, cloudv1.TypeEnforced, cloudv1.ReasonOtherOwner, oldOwner)
	})

	s.edit(aws.account, func() { meta.AddAnnotations(aws.account, map[string]string{cloudv1.AnnotationTakeOver: oldOwner}) })
	s.awaitReady(aws.account, shop.grant, web, db)
	s.await("every mark to be the new account's", func() error {
		if marks := fmt.Sprint(aws.layout()); strings.Contains(marks, oldOwner) || !strings.Contains(marks, string(aws.account.UID)) {
			return errors.New(marks)
		}
		return nil
	})
	aws.wantQuiet()

	// The way back has survived too.
	aws.afterEveryWrite()
	s.delete(web, db)
	aws.awaitLayout(shop.untouched)
}

// createInAnyOrder shuffles objects and creates them. Only a namespace comes
// before what is in it.
func (s *story) createInAnyOrder(manifests []client.Object) {
	s.Helper()
	rand.Shuffle(len(manifests), func(i, j int) { manifests[i], manifests[j] = manifests[j], manifests[i] })
	for _, namespaces := range []bool{true, false} {
		for _, manifest := range manifests {
			if _, isNamespace := manifest.(*corev1.Namespace); isNamespace == namespaces {
				s.Log("Creating", describe(manifest))
				s.check(s.kube.Create(s.ctx, manifest.DeepCopyObject().(client.Object)))
			}
		}
	}
}
