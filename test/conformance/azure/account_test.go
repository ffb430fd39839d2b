package azure

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"math/big"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	cloudv1 "github.com/selvage-project/selvage/apis/cloud/v1alpha1"
	"github.com/selvage-project/selvage/internal/cloud"
	"github.com/selvage-project/selvage/test/conformance"
	"github.com/selvage-project/selvage/test/sim/azuresim"
	"github.com/selvage-project/selvage/test/sim/pipenet"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newCertificate returns a certificate, and the PEM of it and its key.
func newCertificate(t *testing.T) (*x509.Certificate, string) {
	t.Helper()
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	check(t, err)
	template := &x509.Certificate{SerialNumber: big.NewInt(1)}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	check(t, err)
	certificate, err := x509.ParseCertificate(der)
	check(t, err)
	return certificate, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})) +
		string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)}))
}

func TestCredentials(t *testing.T) {
	e := newEstate(t, conformance.Setup{CIDR: netip.MustParsePrefix("10.1.0.0/16")}).(*estate)
	certificate, bundle := newCertificate(t)
	_, untrusted := newCertificate(t)
	p := e.AddPrincipal(azuresim.Principal{Certificate: certificate, FederatedToken: "token-of-the-service-account"})
	file := string(p.CredentialsFile())
	withCertificate := func(text string) string {
		return strings.Replace(file, fmt.Sprintf(`"clientSecret": %q`, p.Secret), fmt.Sprintf(`"clientCertificate": %q`, text), 1)
	}
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(file)
	check(t, err)
	tokenFile := filepath.Join(t.TempDir(), "token")
	check(t, os.WriteFile(tokenFile, []byte(p.FederatedToken), 0o600))
	named := &cloudv1.AzureAccount{SubscriptionID: strings.ToUpper(p.Subscription)}

	for name, c := range map[string]struct {
		file, endpoint, tokenFile string
		account                   *cloudv1.AzureAccount
		// refusal is a part of the message, or empty if signing in works.
		refusal string
	}{
		"Secret":               {file: file},
		"FromNotepad":          {file: "\uFEFF" + strings.ReplaceAll(file, ", ", ",\r\n") + "\r\n"},
		"FromPowerShell":       {file: utf16},
		"OtherCase":            {file: strings.NewReplacer("clientId", "ClientID", azuresim.Tenant, strings.ToUpper(azuresim.Tenant)).Replace(file)},
		"FromTheCLI":           {file: fmt.Sprintf(`{"appId": %q, "password": %q, "tenant": %q}`, p.ClientID, p.Secret, azuresim.Tenant), account: named},
		"Certificate":          {file: withCertificate(strings.ReplaceAll(bundle, "\n", "\r\n"))},
		"CertificateInBase64":  {file: withCertificate(base64.StdEncoding.EncodeToString([]byte(bundle)))},
		"WorkloadIdentity":     {tokenFile: tokenFile, account: named},
		"NoWorkloadIdentity":   {tokenFile: tokenFile + ".absent", account: named, refusal: "no Azure workload identity"},
		"NotJSON":              {file: "secret=" + p.Secret, refusal: "needs a JSON object"},
		"NoSecret":             {file: strings.Replace(file, p.Secret, "", 1), refusal: "either clientSecret or clientCertificate"},
		"WrongSecret":          {file: strings.Replace(file, p.Secret, p.Secret+"x", 1), refusal: "secret is wrong"},
		"WrongTenant":          {file: strings.Replace(file, azuresim.Tenant, "other.example", 1), refusal: "no tenant"},
		"UntrustedCertificate": {file: withCertificate(untrusted), refusal: "does not trust"},
		"NotACertificate":      {file: withCertificate(p.Secret), refusal: "must hold a certificate"},
		"SubscriptionAsAPath":  {file: strings.Replace(file, p.Subscription, "../x", 1), refusal: "subscriptionID"},
		"PlainHTTP":            {file: file, endpoint: pipenet.URL, refusal: "https"},
	} {
		t.Run(name, func(t *testing.T) {
			config := cloud.Config{Provider: e.account.Provider, Credentials: []byte(c.file), Account: cloudv1.AccountParameters{Azure: c.account}}
			if c.endpoint != "" {
				config.Provider.Endpoint = c.endpoint
			}
			if c.tokenFile != "" {
				config.Provider.Credentials.Source = xpv2.CredentialsSourceInjectedIdentity
				t.Setenv("AZURE_TENANT_ID", azuresim.Tenant)
				t.Setenv("AZURE_CLIENT_ID", p.ClientID)
				t.Setenv("AZURE_FEDERATED_TOKEN_FILE", c.tokenFile)
			}
			session, err := e.plugin.Connect(t.Context(), config)
			if c.refusal == "" {
				if check(t, err); session.AccountID != p.Subscription {
					t.Errorf("Got subscription %s, want %s.", session.AccountID, p.Subscription)
				}
				return
			}
			_, again := e.plugin.Connect(t.Context(), config)
			if err == nil || again == nil {
				t.Fatal("Signing in worked.")
			}
			got := cloud.Explain(err)
			if got.Reason != cloudv1.ReasonInvalidCredentials || !strings.Contains(got.Message, c.refusal) || strings.Contains(got.Message, p.Secret) || again.Error() != got.Message {
				t.Errorf("Got %v and then %v. Want the same refusal twice, with %q and no secret.", got.Finding, again, c.refusal)
			}
		})
	}
}

func TestTokensAreRenewed(t *testing.T) {
	tell(t, func(w *conformance.World, e *estate) {
		p := e.AddPrincipal(azuresim.Principal{})
		w.SetConfig(accountOf(p))
		w.EnforceDB(exclusive)
		time.Sleep(2 * azuresim.TokenLifetime)
		w.ExpectNoWrite()
		w.ExpectReason("The inventory is not current", w.Report().Status.NotCurrent, "")

		e.RemovePrincipal(p)
		time.Sleep(2 * azuresim.TokenLifetime)
		w.ExpectNoWrite()
		expectFinding(w, w.Report().Status.NotReady, cloudv1.ReasonInvalidCredentials, "AADSTS700016")
	})
}

func TestInventory(t *testing.T) {
	tell(t, func(w *conformance.World, e *estate) {
		e.Configure(func(s *azuresim.Settings) { s.PageSize = 2 })
		w.EditAccount(func(a *cloudv1.CloudProviderAccount) { a.Spec.ForProvider.Regions = []string{azuresim.Location} })
		team, none := map[string]string{"team": "a"}, azuresim.Subnet{}
		web := w.Launch("a", "web")
		w.AddNIC(web)
		e.EditVM(web.ID, func(vm *azuresim.VM) { vm.Power = "deallocated" })
		e.AddVM(azuresim.VMSpec{Name: "Node", Tags: map[string]string{"team": "a", "aks-managed-poolName": "p"}, Subnet: e.subnet})
		e.AddVM(azuresim.VMSpec{Name: "far", Tags: team, Subnet: e.AddNetworkIn("eastus", "far", netip.MustParsePrefix("10.9.0.0/16"))})
		e.AddLoadBalancer("internal", team, e.subnet)
		e.AddLoadBalancer("public", team, none)
		e.AddPrivateEndpoint("orders", e.AddDatabase(azuresim.SQL, "orders", team, none).ID, "Approved", e.subnet)
		e.AddPrivateEndpoint("asking", e.AddDatabase(azuresim.SQL, "asking", team, none).ID, "Pending", e.subnet)
		e.AddPrivateEndpoint("linked", e.AddDatabase(azuresim.PostgreSQL, "linked", team, none).ID, "Approved", e.subnet)
		e.AddDatabase(azuresim.PostgreSQL, "injected", team, e.subnet)
		w.Grant("a", observe)
		want := []string{
			"Database asking ready [] left out", "Database injected ready [] left out", "Database linked ready [10.1.0.10]", "Database orders ready [10.1.0.8]",
			"LoadBalancer internal succeeded [10.1.0.7]", "LoadBalancer public succeeded [] left out",
			"VM Node running [10.1.0.6] skipped", "VM vm-1 deallocated [10.1.0.4 10.1.0.5]",
		}
		expect := func(when string) {
			w.Settle()
			var got []string
			for _, h := range w.Report().Holdings {
				addresses := []netip.Addr{}
				for _, nic := range h.NICs {
					addresses = append(addresses, nic.Addresses...)
				}
				note := map[[2]bool]string{{true, false}: " left out", {false, true}: " skipped"}[[2]bool{h.Unaddressed != "", h.Skip != ""}]
				got = append(got, fmt.Sprintf("%s %s %s %v%s", h.Kind, h.Name, h.State, addresses, note))
			}
			if diff := cmp.Diff(want, slices.Sorted(slices.Values(got))); diff != "" {
				t.Errorf("%s (-want +got):\n%s", when, diff)
			}
		}
		expect("At first")

		e.inject(func(call azuresim.Call) (none azuresim.Fault) {
			if call.Page == 2 {
				return azuresim.Throttle()
			}
			return none
		})
		expect("While second pages are throttled")
		w.ExpectReason("The inventory is not current", w.Report().Status.NotCurrent, cloudv1.ReasonThrottled)
	})
}
