package e2e

import (
	"fmt"

	cloudv1 "github.com/selvage-project/selvage/apis/cloud/v1alpha1"
	tenantv1 "github.com/selvage-project/selvage/apis/tenant/v1alpha1"
)

// A shop is where most stories start: a tenant with two wide open VMs.
type shop struct {
	aws       *awsAccount
	namespace string
	web, db   host
	grant     *cloudv1.CloudEntitySelector
	// untouched is the cloud before Selvage was let in.
	untouched layout
}

// openShop launches the VMs, connects the account, and grants them on some terms.
func (a *awsAccount) openShop(terms string) *shop {
	a.Helper()
	s := &shop{aws: a, namespace: a.namespace("shop")}
	s.web, s.db = a.launch(s.namespace, "web"), a.launch(s.namespace, "db")
	s.untouched = a.layout()
	a.connect()
	s.grant = a.grant(a.account, s.namespace, terms)
	return s
}

// dbFromWeb is a policy that lets web, and nothing else, reach one port of db.
func dbFromWeb(port int) string {
	return fmt.Sprintf(`
		vmSelector: {matchLabels: {app: db}},
		ingress: [{from: [{vmSelector: {matchLabels: {app: web}}}], ports: [{port: %d}]}]`, port)
}

// protected holds under dbFromWeb(5432), and unprotected before it.
func (s *shop) protected() []flow {
	return []flow{passes(s.web, s.db, tcp(5432)), blocked(s.web, s.db, tcp(22)), blocked(internet, s.db, tcp(5432)), passes(s.db, internet, tcp(443))}
}

func (s *shop) unprotected() []flow {
	return []flow{passes(s.web, s.db, tcp(22)), passes(internet, s.db, tcp(5432))}
}

// protect applies dbFromWeb(5432), and checks that it is in force once it is Ready.
func (s *shop) protect() *tenantv1.TenantNetworkPolicy {
	s.aws.Helper()
	s.aws.wantFlows(s.unprotected()...)
	p := s.aws.policy(s.namespace, "db", dbFromWeb(5432))
	s.aws.awaitReady(p)
	s.aws.wantFlows(s.protected()...)
	return p
}
