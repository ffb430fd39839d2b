package vsphere_test

import (
	"encoding/pem"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"github.com/google/go-cmp/cmp"
	"github.com/vmware/govmomi/vim25/soap"

	configv1 "github.com/selvage-project/selvage/apis/config/v1alpha1"
	"github.com/selvage-project/selvage/internal/cloud"
	"github.com/selvage-project/selvage/internal/cloud/vsphere"
	"github.com/selvage-project/selvage/internal/policy"
	"github.com/selvage-project/selvage/test/sim/datacenter"
)

func start(t *testing.T) *datacenter.Datacenter {
	d, err := datacenter.Start(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(d.Close)
	return d
}

func configFor(endpoint, credentials string) cloud.Config {
	return cloud.Config{
		Provider:    configv1.ProviderConfigSpec{Endpoint: endpoint, Credentials: configv1.Credentials{Source: xpv2.CredentialsSourceSecret}},
		Credentials: []byte(credentials),
	}
}

func TestConnect(t *testing.T) {
	d := start(t)
	certificate := d.SecureVCenter.Certificate()
	for name, tc := range map[string]struct {
		credentials, thumbprint string
		caBundle                []byte
		refusal                 string
	}{
		"CABundle":        {caBundle: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate.Raw})},
		"SHA1":            {thumbprint: soap.ThumbprintSHA1(certificate)},
		"SavedOnWindows":  {thumbprint: soap.ThumbprintSHA256(certificate), credentials: "\ufeff{\r\n\"UserName\": \"example\",\r\n\"PASSWORD\": \"example\"}\r\n"},
		"Untrusted":       {refusal: "not trusted"},
		"OtherThumbprint": {thumbprint: strings.Repeat("ab", 32), refusal: "thumbprint"},
		"BundleIsNotPEM":  {caBundle: []byte("x"), refusal: "no PEM"},
		"WrongPassword":   {thumbprint: soap.ThumbprintSHA1(certificate), credentials: `{"username": "example", "password": "hunter2"}`, refusal: "refuses the user name"},
		"NotJSON":         {credentials: `password: hunter2`, refusal: "not JSON"},
		"NoUser":          {credentials: `{"password": "hunter2"}`, refusal: "lacks the username"},
	} {
		t.Run(name, func(t *testing.T) {
			config := configFor(d.SecureVCenter.URL, datacenter.Credentials)
			if tc.credentials != "" {
				config.Credentials = []byte(tc.credentials)
			}
			config.Provider.CABundle, config.Provider.VSphere = tc.caBundle, &configv1.VSphereConfig{Thumbprint: tc.thumbprint}
			session, err := new(vsphere.Plugin).Connect(t.Context(), config)
			if err == nil {
				defer session.Close()
				_, err = session.Services[0].List(t.Context())
			}
			if (err == nil) != (tc.refusal == "") || err != nil && (!strings.Contains(err.Error(), tc.refusal) || strings.Contains(err.Error(), "hunter2")) {
				t.Errorf("want a refusal with %q, got: %v", tc.refusal, err)
			}
		})
	}
}

func TestListingIsFromTheMirror(t *testing.T) {
	d, ctx := start(t), t.Context()
	if err := errors.Join(d.OpenShop(ctx), d.TagVM(ctx, "stock", "Cost Centre", "b 2"), d.TagVM(ctx, "stock", "Cost Centre", "a")); err != nil {
		t.Fatal(err)
	}
	config := configFor(d.SecureVCenter.URL, datacenter.Credentials)
	config.Provider.VSphere = &configv1.VSphereConfig{Thumbprint: soap.ThumbprintSHA256(d.SecureVCenter.Certificate())}
	session, err := new(vsphere.Plugin).Connect(ctx, config)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	stock := func() *policy.Entity {
		listing, err := session.Services[0].List(ctx)
		if err != nil {
			t.Fatal(err)
		}
		return listing.Entities[slices.IndexFunc(listing.Entities, func(e *policy.Entity) bool { return e.Name == "stock" })]
	}

	if diff := cmp.Diff(map[string]string{"team": "shop", "tier": "api", "Cost Centre": "a,b 2"}, stock().Tags); diff != "" {
		t.Error(diff)
	}
	if nics := stock().NICs; len(nics) != 1 || len(nics[0].Addresses) != 1 || nics[0].Addresses[0].String() != "192.168.110.10" {
		t.Errorf("The NICs are %v", nics)
	}
	before := d.VCenterCalls.Load()
	for range 10 {
		stock()
	}
	if calls := d.VCenterCalls.Load() - before; calls > 1 { // The wait for updates may have begun meanwhile.
		t.Errorf("Ten listings took %d calls", calls)
	}

	if err := d.TagVM(ctx, "stock", "env", "prod"); err != nil {
		t.Fatal(err)
	}
	for stock().Tags["env"] != "prod" {
		<-session.Changed
	}
}

// vcsim sends at most 100 objects at a time.
func TestFirstListingHasEveryPage(t *testing.T) {
	d, ctx := start(t), t.Context()
	const groups = 120
	for vlan := range int32(groups) {
		if err := d.AddPortGroup(ctx, datacenter.Switch, fmt.Sprint("pg", vlan), datacenter.Tag(vlan+1)); err != nil {
			t.Fatal(err)
		}
	}
	session, err := new(vsphere.Plugin).Connect(ctx, configFor(d.VCenter.URL, datacenter.Credentials))
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	listing, err := session.Services[1].List(ctx)
	if err != nil {
		t.Fatal(err)
	}
	maps.DeleteFunc(listing.Placement.PortGroups, func(_ string, g cloud.PortGroup) bool { return g.Switch != datacenter.Switch || g.VLAN == 0 })
	if got := len(listing.Placement.PortGroups); got != groups {
		t.Errorf("The first listing has %d of %d port groups", got, groups)
	}
}
