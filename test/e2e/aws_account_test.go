package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"

	cloudv1 "github.com/selvage-project/selvage/apis/cloud/v1alpha1"
	"github.com/selvage-project/selvage/test/netpol"
	"github.com/selvage-project/selvage/test/sim/awssim"
)

const homeRegion = "us-west-2"

// The identity that the shared cluster's provider has, as a pod on EKS would.
const (
	podAccount = "999900001111"
	podRole    = "selvage-pod"
	podToken   = "token-of-the-service-account"
)

func awsPodIdentity(dir string) (env []string, err error) {
	file := filepath.Join(dir, "aws-token")
	return []string{"AWS_WEB_IDENTITY_TOKEN_FILE=" + file, "AWS_ROLE_ARN=arn:aws:iam::" + podAccount + ":role/" + podRole},
		os.WriteFile(file, []byte(podToken), 0o600)
}

// An awsAccount is a story's own account on a local AWS. It starts with one VPC,
// and Selvage knows nothing of it until connect is called.
type awsAccount struct {
	*vpc
	connection
	number string
	calls  *callLog

	// The test's own way in, which calls does not record.
	endpoint string
	tester   aws.Credentials

	// Only an account on the simulator has these. Selvage signs in as user.
	sim  *awssim.Sim
	user *awssim.Principal
	key  aws.Credentials
}

var awsAccounts atomic.Int64

func nextAccountNumber() string { return fmt.Sprint(100000000000 + awsAccounts.Add(1)) }

// onMoto returns an account on moto, which nobody here wrote.
func (s *story) onMoto() *awsAccount {
	s.Helper()
	moto, err := url.Parse(s.box.MotoURL)
	s.check(err)
	key := aws.Credentials{AccessKeyID: "test", SecretAccessKey: "test"}
	a := &awsAccount{number: nextAccountNumber(), tester: key, key: key}
	a.open(s, &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(moto)
		r.Out.Header.Set("X-Moto-Account-Id", a.number)
	}})
	return a
}

// onSimulator returns an account on a strict simulator of its own.
func (s *story) onSimulator() *awsAccount {
	s.Helper()
	a := &awsAccount{number: nextAccountNumber(), sim: awssim.New(1)}
	a.tester, a.user = a.sim.AddTester(a.number), a.sim.AddUser(a.number, "selvage")
	a.key = a.user.NewKey()
	a.open(s, a.sim)
	return a
}

// onBoth tells a story twice: on moto and on the simulator.
func onBoth(t *testing.T, tell func(*story, *awsAccount)) {
	t.Parallel()
	t.Run("Moto", func(t *testing.T) { s := begin(t); tell(s, s.onMoto()) })
	t.Run("Simulator", func(t *testing.T) { s := begin(t); tell(s, s.onSimulator()) })
}

func (a *awsAccount) open(s *story, cloud http.Handler) {
	s.Helper()
	a.calls = &callLog{cloud: cloud}
	ours, theirs := httptest.NewServer(cloud), httptest.NewServer(a.calls)
	s.afterwards = append(s.afterwards, ours.Close, theirs.Close)
	a.endpoint = ours.URL
	a.connection = s.newConnection(a.number, theirs.URL, credentialsFile(a.key),
		cloudv1.AccountParameters{Provider: cloudv1.ProviderAWS, Regions: []string{homeRegion}})
	a.vpc = newVPC(s, a, homeRegion, netpol.Network)
}

// addRegion adds a region with a VPC to an account that is not yet connected.
func (a *awsAccount) addRegion(region, cidr string) *vpc {
	a.Helper()
	a.account.Spec.ForProvider.Regions = append(a.account.Spec.ForProvider.Regions, region)
	return newVPC(a.story, a, region, netip.MustParsePrefix(cidr))
}

// connect lets Selvage in.
func (a *awsAccount) connect() {
	a.Helper()
	a.create(a.objects()...)
	a.awaitReady(a.account)
}

func credentialsFile(key aws.Credentials) string {
	return fmt.Sprintf("[default]\naws_access_key_id = %s\naws_secret_access_key = %s\n", key.AccessKeyID, key.SecretAccessKey)
}
