package e2e

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	cloudv1 "github.com/selvage-project/selvage/apis/cloud/v1alpha1"
	"github.com/selvage-project/selvage/test/sim/awsestate"
)

func TestDriftIsRepairedWithAnEvent(t *testing.T) {
	s := begin(t)
	aws := s.onMoto()
	shop := aws.openShop("")
	shop.protect()
	enforced := aws.layout()

	s.check(aws.estate.Authorize(s.ctx, *aws.groupsOf(shop.db)[0].GroupId, awsestate.Ingress, awsestate.TCP(3389, everyIPv4)))
	aws.awaitLayout(enforced)
	s.awaitEvent(shop.namespace, "DriftRepaired", "3389")

	s.check(aws.estate.SetGroups(s.ctx, shop.db.ID, aws.wideOpen))
	aws.awaitFlows(shop.protected()...)
	s.awaitEvent(shop.namespace, "DriftRepaired", shop.db.ID)
}

// versions lists every Selvage object that a tenant's namespace can see, and the
// events in it, each with its resource version.
func (s *story) versions(namespace string) []string {
	s.Helper()
	return strings.Split(s.kubectl("get", "selvage,events", "-n", namespace, "--no-headers",
		"-o", "custom-columns=KIND:.kind,NAME:.metadata.name,VERSION:.metadata.resourceVersion"), "\n")
}

// It runs alone because it restarts the provider.
func TestQuietAtRestAndAcrossARestart(t *testing.T) {
	s := beginAlone(t)
	// The policy has a peer in a second account, which a restart may read later.
	aws, remote := s.onMoto(), s.onSimulator()
	shop := aws.openShop("")
	faraway := remote.addRegion("eu-west-1", "10.1.0.0/16").launch(shop.namespace, "web")
	remote.connect()
	s.awaitReady(s.grant(remote.account, shop.namespace, ""))
	db := shop.protect()
	s.awaitTrue(db, cloudv1.TypeIsolated)
	s.awaitVM(shop.namespace, "db", "isolated", isolated)
	aws.wantFlows(passes(faraway.fromAfar(), shop.db, tcp(5432)))
	aws.awaitPolls(0)

	before := s.versions(shop.namespace)
	aws.wantNoWrites(func() {
		aws.awaitPolls(1)
		if diff := cmp.Diff(before, s.versions(shop.namespace)); diff != "" {
			t.Fatalf("Objects changed at rest:\n%s", diff)
		}

		s.box.KillProvider()
		s.check(s.box.StartProvider(s.ctx))
		aws.awaitPolls(2)
		if diff := cmp.Diff(before, s.versions(shop.namespace)); diff != "" {
			t.Errorf("Objects changed across a restart:\n%s", diff)
		}
	})
}
