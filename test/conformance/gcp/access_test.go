package gcp

import (
	"bytes"
	"encoding/base64"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"golang.org/x/text/encoding/unicode"

	cloudv1 "github.com/selvage-project/selvage/apis/cloud/v1alpha1"
	configv1 "github.com/selvage-project/selvage/apis/config/v1alpha1"
	"github.com/selvage-project/selvage/internal/cloud"
	gcpplugin "github.com/selvage-project/selvage/internal/cloud/gcp"
	"github.com/selvage-project/selvage/test/conformance"
	"github.com/selvage-project/selvage/test/sim/gcpsim"
)

// Every other test runs with just the role to enforce, so none needs more.
func TestRolesHoldExactlyWhatIsUsed(t *testing.T) {
	for name, mode := range map[string]cloudv1.Enforcement{"observe": cloudv1.EnforcementObserve, "enforce": exclusive} {
		t.Run(name, func(t *testing.T) {
			tell(t, conformance.Setup{}, func(w *conformance.World, p *project) {
				w.SetConfig(configFor(p.AddAccount("least", role(w.T, name)...)))
				w.EnforceDB(mode)
				w.Apply("a", "db", admit("db", 80))
				w.Converge()
				w.DeleteAll()
				w.Settle()
				expect(w.T, "Permissions", p.sim.Calls().Permissions(), role(w.T, name))
			})
		})
	}
}

func TestAMissingPermissionIsNamed(t *testing.T) {
	tell(t, conformance.Setup{}, func(w *conformance.World, p *project) {
		w.SetConfig(configFor(p.AddAccount("reader", role(w.T, "observe")...)))
		w.Launch("a", "db")
		w.Grant("a", exclusive)
		w.Apply("a", "db", admit("db", 80))
		w.Settle()
		expectFinding(w.T, w.Outcome("a", "db").NotReady, cloudv1.ReasonAccessDenied, "compute.firewalls.create")
	})
}

func TestTokensAreReusedAndRenewed(t *testing.T) {
	tell(t, conformance.Setup{}, func(w *conformance.World, p *project) {
		w.EnforceDB(exclusive)
		expect(w.T, "Tokens at first", p.identity.TokensIssued(), 1)
		time.Sleep(2 * time.Hour)
		w.Poll()
		expectFinding(w.T, w.Report().Status.NotCurrent, "", "")

		p.identity.SetDisabled(true)
		w.ExpectNoWrite()
		expectFinding(w.T, w.Report().Status.NotReady, cloudv1.ReasonInvalidCredentials, "invalid_grant")
		p.identity.SetDisabled(false)
		w.ExpectNoWrite()
		expectFinding(w.T, w.Report().Status.NotReady, "", "")
	})
}

// onLoopback serves a project, and returns a way to connect to it.
func onLoopback(t *testing.T) (*gcpsim.Account, func(cloud.Config) (*cloud.Session, error)) {
	sim := gcpsim.New()
	sim.Project("other-project")
	server := httptest.NewServer(sim)
	t.Cleanup(server.Close)
	return sim.Project("shop-prod").AddAccount("selvage"), func(config cloud.Config) (*cloud.Session, error) {
		config.Provider.Endpoint = server.URL + "/"
		return gcpplugin.Plugin{}.Connect(t.Context(), config)
	}
}

func TestKeysAsPeopleSaveThem(t *testing.T) {
	identity, connect := onLoopback(t)
	key := identity.Key()
	edit := func(old, to string) []byte { return bytes.ReplaceAll(key, []byte(old), []byte(to)) }
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(key)
	if err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct {
		key              []byte
		project, refusal string
	}{
		"AsIssued":      {key: key},
		"BOMAndCRLF":    {key: append([]byte("\ufeff"), edit("\n", "\r\n")...)},
		"UTF16":         {key: utf16},
		"OtherCase":     {key: edit(`"client_email"`, `"Client_Email"`)},
		"NamedProject":  {key: edit(`"project_id"`, `"unused"`), project: "shop-prod"},
		"NoProject":     {key: edit(`"project_id"`, `"unused"`), refusal: "spec.forProvider.gcp.project"},
		"OtherProject":  {key: key, project: "other-project", refusal: "compute.projects.get"},
		"Empty":         {refusal: "does not hold JSON"},
		"EncodedTwice":  {key: []byte(base64.StdEncoding.EncodeToString(key)), refusal: "encoded a second time"},
		"EscapedTwice":  {key: edit(`\n`, `\\n`), refusal: "line breaks"},
		"Damaged":       {key: edit(`KEY-----\nMII`, `KEY-----\nAAA`), refusal: "damaged"},
		"AnotherType":   {key: edit("service_account", "external_account"), refusal: "InjectedIdentity"},
		"NoEmail":       {key: edit(`"client_email"`, `"unused"`), refusal: "client_email"},
		"DeletedKey":    {key: edit(`"private_key_id": "`, `"private_key_id": "0`), refusal: "invalid_grant"},
		"UnknownSigner": {key: edit("selvage@", "nobody@"), refusal: "invalid_grant"},
	} {
		t.Run(name, func(t *testing.T) {
			session, err := connect(cloud.Config{Credentials: c.key, Account: cloudv1.AccountParameters{GCP: &cloudv1.GCPAccount{Project: c.project}}})
			switch {
			case c.refusal == "" && (err != nil || session.AccountID != "shop-prod"):
				t.Errorf("Got %v and the error %v, want a session for shop-prod.", session, err)
			case c.refusal != "" && (err == nil || !strings.Contains(err.Error(), c.refusal) || strings.Contains(err.Error(), "MII")):
				t.Errorf("Got the error %v, want one that mentions %q and does not quote the key.", err, c.refusal)
			}
		})
	}
}

func TestIdentityOfThePod(t *testing.T) {
	identity, connect := onLoopback(t)
	pod := cloud.Config{Provider: configv1.ProviderConfigSpec{Credentials: configv1.Credentials{Source: xpv2.CredentialsSourceInjectedIdentity}}}
	useMetadata := func(h http.Handler) {
		server := httptest.NewServer(h)
		t.Cleanup(server.Close)
		t.Setenv("GCE_METADATA_HOST", server.Listener.Addr().String())
	}
	t.Setenv("HOME", t.TempDir())
	t.Setenv("GOOGLE_APPLICATION_CREDENTIALS", "")

	useMetadata(identity.MetadataServer())
	if session, err := connect(pod); err != nil || session.AccountID != "shop-prod" || identity.TokensIssued() != 1 {
		t.Errorf("Got %v and the error %v after %d tokens, want a session for the pod's project.", session, err, identity.TokensIssued())
	}

	useMetadata(http.NotFoundHandler())
	pod.Account.GCP = &cloudv1.GCPAccount{Project: "shop-prod"}
	_, err := connect(pod)
	if err == nil {
		t.Fatal("A pod with no identity was let in.")
	}
	expectFinding(t, &cloud.Explain(err).Finding, cloudv1.ReasonInvalidCredentials, "Workload Identity")
}
