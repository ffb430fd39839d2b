package e2e

import (
	"os"
	"slices"
	"strings"
	"testing"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"

	cloudv1 "github.com/selvage-project/selvage/apis/cloud/v1alpha1"
	configv1 "github.com/selvage-project/selvage/apis/config/v1alpha1"
	"github.com/selvage-project/selvage/test/sandbox"
	"github.com/selvage-project/selvage/test/sim/awssim"
)

// wantOnlyAs checks who made Selvage's calls to EC2.
func (a *awsAccount) wantOnlyAs(p *awssim.Principal) {
	a.Helper()
	for _, call := range a.sim.Calls().Product() {
		if call.Service == "ec2" && call.Principal != p.ARN() {
			a.Fatalf("%s was called by %s, not %s.", call.Action, call.Principal, p.ARN())
		}
	}
}

func assuming(role *awssim.Principal, externalID string) *configv1.AWSConfig {
	return &configv1.AWSConfig{AssumeRole: &configv1.AssumeRole{RoleARN: role.ARN(), ExternalID: externalID}}
}

func TestStaticKeys(t *testing.T) {
	aws := begin(t).onSimulator()
	aws.openShop("").protect()
	aws.wantOnlyAs(aws.user)
}

func TestAssumedRoleWithExternalID(t *testing.T) {
	s := begin(t)
	aws := s.onSimulator()
	role := aws.sim.AddRole(aws.number, "selvage", awssim.Trust{ExternalID: "agreed"})
	aws.secret.StringData[credentialsKey] = credentialsFile(aws.sim.AddUser(nextAccountNumber(), "hub").NewKey())
	aws.config.Spec.AWS = assuming(role, "agreed")

	aws.openShop("").protect()
	aws.reconcile(3)
	aws.wantOnlyAs(role)
	if n := aws.sim.Calls().ByAction()["AssumeRole"]; n != 1 {
		t.Errorf("The role was assumed %d times within one session.", n)
	}

	s.edit(aws.config, func() { aws.config.Spec.AWS = assuming(role, "guessed") })
	s.awaitFalse(aws.account, xpv2.TypeReady, cloudv1.ReasonInvalidCredentials, "external ID")
}

func TestIdentityOfThePod(t *testing.T) {
	aws := begin(t).onSimulator()
	aws.sim.AddRole(podAccount, podRole, awssim.Trust{WebIdentityToken: podToken})
	role := aws.sim.AddRole(aws.number, "selvage", awssim.Trust{})
	aws.config.Spec.Credentials = configv1.Credentials{Source: xpv2.CredentialsSourceInjectedIdentity}
	aws.config.Spec.AWS = assuming(role, "")

	aws.openShop("").protect()
	aws.wantOnlyAs(role)
	if calls := aws.sim.Calls().Product(); calls.ByAction()["AssumeRoleWithWebIdentity"] != 1 || calls.ByKey()[aws.key.AccessKeyID] > 0 {
		t.Errorf("Want one sign-in with the pod's token and no use of the Secret, got %v by %v", calls.ByAction(), calls.ByKey())
	}
}

func TestBadCredentialsAreReportedAndNotShown(t *testing.T) {
	const secret = "hunter2hunter2hunter2"
	s := begin(t)
	aws := s.onSimulator()
	shop := aws.openShop("")
	db := shop.protect()

	var shown strings.Builder
	aws.wantNoWrites(func() {
		for _, c := range []struct{ file, mentions string }{
			{"[default]\naws_access_key_id = AKIAUNKNOWN\naws_secret_access_key = " + secret + "\naws_session_token = " + secret, "InvalidClientTokenId"},
			{"[default]\n" + secret, "credentials file"},
			{"[default]\naws_secret_access_key = " + secret, "lacks aws_access_key_id"},
		} {
			s.setCredentials(aws.connection, c.file)
			s.awaitFalse(aws.account, xpv2.TypeReady, cloudv1.ReasonInvalidCredentials, c.mentions)
			s.awaitEvent("default", "CannotObserveExternalResource", c.mentions)
			s.awaitFalse(db, cloudv1.TypeIsolated, cloudv1.ReasonStale, c.mentions)
			shown.WriteString(s.kubectl("get", "selvage", "-n", shop.namespace, "-o", "json"))
		}
	})
	aws.wantFlows(shop.protected()...)
	s.setCredentials(aws.connection, credentialsFile(aws.key))
	s.awaitReady(aws.account)
	s.awaitTrue(db, cloudv1.TypeIsolated)

	log, err := os.ReadFile(s.box.Log(sandbox.Provider))
	s.check(err)
	for place, text := range map[string]string{"status": shown.String(), "events": s.kubectl("get", "events", "-A", "-o", "json"), "log": string(log)} {
		if !strings.Contains(text, aws.account.Name) {
			t.Errorf("The %s never name the account, so this shows nothing.", place)
		}
		if strings.Contains(text, secret) || strings.Contains(text, aws.key.SecretAccessKey) {
			t.Errorf("A secret is in the %s.", place)
		}
	}
}

func TestCredentialsForAnotherAccountStopIt(t *testing.T) {
	s := begin(t)
	aws := s.onSimulator()
	shop := aws.openShop("")
	shop.protect()

	other := nextAccountNumber()
	aws.wantNoWrites(func() {
		s.setCredentials(aws.connection, credentialsFile(aws.sim.AddUser(other, "stranger").NewKey()))
		s.awaitFalse(aws.account, xpv2.TypeReady, cloudv1.ReasonAccountChanged, aws.number, other)
	})
	s.awaitTable([]string{"get", "vm", "-n", shop.namespace}, []string{shop.web.vm}, []string{shop.db.vm})
}

func TestDeniedServiceStopsNoOther(t *testing.T) {
	s := begin(t)
	aws := s.onSimulator()
	aws.user.Deny("rds:*")
	_, err := aws.sim.Region(aws.number, homeRegion).AddLoadBalancer(awssim.LoadBalancer{
		Name: "front", Subnets: []string{aws.network.Subnet}, Tags: map[string]string{teamTag: s.named("shop")},
	})
	s.check(err)

	shop := aws.openShop("")
	shop.protect()
	s.awaitTable([]string{"get", "nsvc", "-n", shop.namespace}, []string{"front", "LoadBalancer"})
	s.awaitFalse(aws.account, cloudv1.TypeInventoryCurrent, cloudv1.ReasonAccessDenied, "rds:DescribeDBInstances")
	if findings := aws.account.Status.AtProvider.Findings; !slices.ContainsFunc(findings, finds(cloudv1.ReasonAccessDenied, "RDS in "+homeRegion)) {
		t.Errorf("The findings leave out RDS: %v", findings)
	}

	aws.user.Deny()
	s.awaitTrue(aws.account, cloudv1.TypeInventoryCurrent)
}
