package e2e

import (
	"net/netip"
	"slices"
	"strings"
	"testing"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"github.com/google/go-cmp/cmp"

	cloudv1 "github.com/selvage-project/selvage/apis/cloud/v1alpha1"
	"github.com/selvage-project/selvage/test/sim/awsestate"
)

func TestExclusiveGivesBackWhatItFound(t *testing.T) {
	onBoth(t, func(s *story, aws *awsAccount) {
		office := netip.MustParsePrefix("10.9.0.0/16")
		ssh := aws.group(awsestate.GroupSpec{Name: "ssh", Ingress: []awsestate.Rule{awsestate.TCP(22, office)}})
		replica := aws.launchTagged("replica", map[string]string{teamTag: s.named("shop"), "app": "db"}, aws.wideOpen, ssh)
		// The neighbour shares the VPC, a group and a tag with the shop's databases.
		neighbours := s.namespace("neighbours")
		neighbour := aws.launch(neighbours, "db")
		shop := aws.openShop("")
		s.awaitReady(s.grant(aws.account, neighbours, ""))

		writes := aws.writesDuring(func() {
			db := shop.protect()
			everyone := s.policy(shop.namespace, "everyone", `vmSelector: {}, ingress: [{ports: [{port: 9100}]}]`)
			s.awaitReady(everyone)
			aws.wantFlows(blocked(outsider("10.9.0.1"), replica, tcp(22)), passes(internet, replica, tcp(9100)), passes(internet, neighbour, tcp(22)))
			if diff := cmp.Diff(shop.untouched[neighbour.ID], aws.layout()[neighbour.ID]); diff != "" {
				s.Errorf("The neighbour's NIC changed:\n%s", diff)
			}

			first, last := s.groupOf(everyone), s.groupOf(db)
			s.delete(everyone)
			s.awaitGone(first)
			aws.wantFlows(append(shop.protected(), blocked(internet, replica, tcp(9100)), passes(internet, shop.web, tcp(22)))...)

			s.delete(db)
			s.awaitGone(last)
			aws.wantLayout(shop.untouched)
		})
		for _, write := range writes {
			if strings.Contains(write, neighbour.ID) || strings.Contains(write, neighbour.vm) {
				s.Errorf("A write names the neighbour: %s", write)
			}
		}
	})
}

func TestObserveShowsAPlanAndWritesNothing(t *testing.T) {
	s := begin(t)
	aws := s.onMoto()
	shop := aws.openShop("enforcement: Observe")
	db := s.policy(shop.namespace, "db", dbFromWeb(5432))

	s.awaitFalse(db, cloudv1.TypeEnforced, cloudv1.ReasonObserveMode, shop.db.vm, shop.grant.Name)
	s.awaitFalse(db, cloudv1.TypeIsolated, cloudv1.ReasonObserveMode)
	plan := strings.Join(db.Status.Plan, "\n")
	if t.Log("The plan:\n" + plan); !containsAll(plan, "5432", shop.web.Address.String(), shop.db.ID) {
		t.Error("The plan leaves out the rule or the NIC.")
	}
	aws.reconcile(2)
	if _, writes := aws.calls.read(); len(writes) > 0 {
		t.Errorf("Want no write, got %q", writes)
	}
	aws.wantLayout(shop.untouched)

	s.setEnforcement(shop.grant, cloudv1.EnforcementExclusive)
	s.awaitReady(db)
	aws.wantFlows(shop.protected()...)
	if len(db.Status.Plan) > 0 {
		t.Errorf("A plan is left: %q", db.Status.Plan)
	}
}

func TestAdditiveKeepsWhatWasAllowed(t *testing.T) {
	s := begin(t)
	aws := s.onMoto()
	office := outsider("10.9.0.1")
	s.check(aws.estate.Revoke(s.ctx, aws.wideOpen, awsestate.Ingress, awsestate.Rule{CIDR: everyIPv4}))
	s.check(aws.estate.Authorize(s.ctx, aws.wideOpen, awsestate.Ingress, awsestate.TCP(22, netip.MustParsePrefix("10.9.0.0/16"))))
	shop := aws.openShop("enforcement: Additive")
	aws.wantFlows(blocked(shop.web, shop.db, tcp(5432)), passes(office, shop.db, tcp(22)))

	db := s.policy(shop.namespace, "db", dbFromWeb(5432))
	s.awaitReady(db)
	aws.wantFlows(append(shop.protected(), passes(office, shop.db, tcp(22)))...)
	s.awaitFalse(db, cloudv1.TypeIsolated, cloudv1.ReasonAdditiveMode, shop.db.vm, "enforcement: Exclusive")

	s.setEnforcement(shop.grant, cloudv1.EnforcementExclusive)
	s.awaitTrue(db, cloudv1.TypeIsolated)
	aws.wantFlows(append(shop.protected(), blocked(office, shop.db, tcp(22)))...)

	s.setEnforcement(shop.grant, cloudv1.EnforcementAdditive)
	aws.awaitFlows(append(shop.protected(), passes(office, shop.db, tcp(22)))...)

	s.delete(db)
	aws.awaitLayout(shop.untouched)
}

func TestDefaultDenyAndBaseline(t *testing.T) {
	s := begin(t)
	aws := s.onMoto()
	bastion := outsider("10.0.255.1")
	shop := aws.openShop(`
		defaultDeny: [Ingress],
		baseline: {ingress: [{from: [{ipBlock: {cidr: 10.0.255.0/24}}], ports: [{port: 22}]}]}`)
	denied := []flow{
		blocked(internet, shop.web, tcp(443)), blocked(bastion, shop.db, tcp(23)),
		passes(bastion, shop.web, tcp(22)), passes(bastion, shop.db, tcp(22)), passes(shop.web, internet, tcp(443)),
	}
	s.awaitReady(shop.grant)
	aws.wantFlows(append(denied, blocked(shop.web, shop.db, tcp(5432)))...)
	s.awaitVM(shop.namespace, "web", "isolated", isolated)

	db := s.policy(shop.namespace, "db", dbFromWeb(5432))
	s.awaitReady(db)
	aws.wantFlows(slices.Concat(denied, shop.protected())...)

	group := s.groupOf(db)
	s.delete(db)
	s.awaitGone(group)
	aws.wantFlows(append(denied, blocked(shop.web, shop.db, tcp(5432)))...)
}

func TestPolicyWaitsForAGrant(t *testing.T) {
	s := begin(t)
	aws := s.onMoto()
	namespace := s.namespace("shop")
	web, vm := aws.launch(namespace, "web"), aws.launch(namespace, "db")

	db := s.policy(namespace, "db", dbFromWeb(5432))
	s.awaitFalse(db, cloudv1.TypeEnforced, cloudv1.ReasonNoGrant, namespace, "CloudEntitySelector")
	s.awaitFalse(db, xpv2.TypeReady, xpv2.ReasonCreating)

	grant := s.grant(aws.account, namespace, "")
	s.awaitFalse(grant, xpv2.TypeReady, cloudv1.ReasonNoAccount, aws.account.Name)
	s.awaitFalse(db, cloudv1.TypeEnforced, cloudv1.ReasonNoAccount, aws.account.Name)

	aws.connect()
	s.awaitReady(db)
	aws.wantFlows(passes(web, vm, tcp(5432)), blocked(web, vm, tcp(22)))

	typo := s.policy(namespace, "typo", `vmSelector: {matchLabels: {app: bd}}`)
	s.awaitFalse(typo, cloudv1.TypeIsolated, cloudv1.ReasonNoMembers, "vmSelector")
}
