package vnc_test

import (
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"

	cloudv1 "github.com/selvage-project/selvage/apis/cloud/v1alpha1"
	configv1 "github.com/selvage-project/selvage/apis/config/v1alpha1"
	fabricv1 "github.com/selvage-project/selvage/apis/fabric/v1alpha1"
	"github.com/selvage-project/selvage/internal/cloud"
	"github.com/selvage-project/selvage/internal/fabric"
	"github.com/selvage-project/selvage/internal/fabric/vnc"
	"github.com/selvage-project/selvage/test/sim/vncsim"
)

// serve returns a Contrail behind TLS and Keystone, with five cables and pages of two.
func serve(t *testing.T) (*vncsim.Sim, configv1.ProviderConfigSpec) {
	sim := vncsim.New(vncsim.Options{MaxPage: 2, Users: []vncsim.User{
		{Name: "admin", Password: "hunter2", Admin: true}, {Name: "member", Password: "hunter2"},
		{Name: "blinkered", Password: "hunter2", Hidden: []string{"fabric"}},
	}})
	sim.AddFabric("dc1", vncsim.Enterprise, "leaf1")
	for n := range 5 {
		sim.Cable(fmt.Sprint("esx", n), "vmnic0", "dvs1", vncsim.Port(fmt.Sprint("leaf1 xe-0/0/0:", n)))
	}
	server := httptest.NewTLSServer(sim)
	t.Cleanup(server.Close)
	return sim, configv1.ProviderConfigSpec{
		Endpoint: server.URL, Credentials: configv1.Credentials{Source: xpv2.CredentialsSourceSecret},
		CABundle: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}),
		Contrail: &configv1.ContrailConfig{Keystone: &configv1.Keystone{URL: configv1.URL(server.URL + "/v3/")}},
	}
}

func connect(t *testing.T, config configv1.ProviderConfigSpec, user string) *vnc.Client {
	client, err := vnc.New("dc1", config, fmt.Appendf(nil, `{"username": %q, "password": "hunter2"}`, user))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(client.Close)
	return client
}

func TestReadFollowsPagesAndRenewsItsToken(t *testing.T) {
	sim, config := serve(t)
	client := connect(t, config, "admin")
	for range 2 {
		state, err := client.Read(t.Context())
		if err != nil || len(state.Cables) != 5 || !state.Unique || state.Cables[4].Port.String() != "leaf1 xe-0/0/0_4" {
			t.Fatalf("got %+v, %v", state, err)
		}
		sim.ExpireTokens()
	}
}

func TestCreateSurvivesFailingOver(t *testing.T) {
	sim, config := serve(t)
	second := httptest.NewServer(sim)
	defer second.Close()
	config.Contrail.FallbackEndpoints = []configv1.URL{configv1.URL(second.URL)}
	calls := 0
	sim.Intercept(func(vncsim.Call) vncsim.Fault {
		calls++
		return vncsim.Fault{HangUp: calls == 1}
	})
	create := fabric.Change{Op: fabric.CreateNetwork, Network: fabric.Object{UUID: "ebc0c857-b0f1-3acc-8d54-f4129be0cfbe", Name: "web", Owner: "us"}}
	client := connect(t, config, "admin")
	if err := client.Apply(t.Context(), create); err != nil || len(sim.Objects()) != 1 || len(sim.TakeCalls()) != 2 {
		t.Errorf("got %v, %v", sim.Objects(), err)
	}
	if err := client.Apply(t.Context(), create); err == nil || !cloud.Explain(err).Refused {
		t.Errorf("A conflict that is no replay gives %v", err)
	}
}

func TestFailuresNameTheirCause(t *testing.T) {
	for name, tc := range map[string]struct {
		user    string
		spoil   func(*vncsim.Sim, *configv1.ProviderConfigSpec)
		reason  cloudv1.Reason
		mention string
	}{
		"UnknownUser":  {user: "nobody", reason: cloudv1.ReasonInvalidCredentials, mention: "Keystone refuses"},
		"NotAdmin":     {user: "member", reason: cloudv1.ReasonAccessDenied, mention: "admin role"},
		"FabricHidden": {user: "blinkered", reason: fabricv1.ReasonNoFabric, mention: "admin role"},
		"Untrusted":    {"admin", func(_ *vncsim.Sim, c *configv1.ProviderConfigSpec) { c.CABundle = nil }, cloudv1.ReasonCloudError, "caBundle"},
		"NoKeystone": {"admin", func(_ *vncsim.Sim, c *configv1.ProviderConfigSpec) {
			c.Contrail, c.Credentials.Source = nil, xpv2.CredentialsSourceNone
		}, cloudv1.ReasonInvalidCredentials, "contrail.keystone"},
		"Unavailable": {"admin", func(s *vncsim.Sim, _ *configv1.ProviderConfigSpec) {
			s.Intercept(func(vncsim.Call) vncsim.Fault { return vncsim.Fault{Status: http.StatusServiceUnavailable} })
		}, cloudv1.ReasonCloudError, "unavailable"},
	} {
		t.Run(name, func(t *testing.T) {
			sim, config := serve(t)
			if tc.spoil != nil {
				tc.spoil(sim, &config)
			}
			_, err := connect(t, config, tc.user).Read(t.Context())
			if err == nil || cloud.Explain(err).Reason != tc.reason || !strings.Contains(err.Error(), tc.mention) || strings.Contains(err.Error(), "hunter2") {
				t.Errorf("want %s with %q, got: %v", tc.reason, tc.mention, err)
			}
		})
	}
}
