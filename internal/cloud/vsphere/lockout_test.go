package vsphere

import (
	"net/url"
	"testing"
	"testing/synctest"
	"time"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"github.com/vmware/govmomi/vim25/soap"
	"github.com/vmware/govmomi/vim25/types"

	configv1 "github.com/selvage-project/selvage/apis/config/v1alpha1"
	"github.com/selvage-project/selvage/internal/cloud"
	"github.com/selvage-project/selvage/test/sim/datacenter"
)

func TestRefusedPasswordIsTriedOnceInAPause(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var l lockout
		tries := 0
		try := func(password string, want int) {
			t.Helper()
			err := l.try(&server{url: &url.URL{}, login: url.UserPassword("u", password)}, func() error {
				tries++
				return soap.WrapVimFault(&types.InvalidLogin{})
			})
			if err == nil || tries != want {
				t.Errorf("There were %d tries, not %d: %v", tries, want, err)
			}
		}
		try("a", 1)
		try("a", 1)
		try("b", 2)
		time.Sleep(lockoutPause)
		try("a", 3)
	})
}

func TestConnectAndTagsShareThePause(t *testing.T) {
	d, err := datacenter.Start(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer d.Close()
	config := cloud.Config{
		Provider:    configv1.ProviderConfigSpec{Endpoint: d.VCenter.URL, Credentials: configv1.Credentials{Source: xpv2.CredentialsSourceSecret}},
		Credentials: []byte(`{"username": "example", "password": "wrong"}`),
	}
	var p Plugin
	s, err := newServer(config, &p.lockout)
	if err != nil {
		t.Fatal(err)
	}
	connect := func() error { _, err := p.Connect(t.Context(), config); return err }
	calls := func(signIn func() error) int64 {
		before := d.VCenterCalls.Load()
		if signIn() == nil {
			t.Fatal("A wrong password was accepted")
		}
		return d.VCenterCalls.Load() - before
	}
	if first, second := calls(connect), calls(connect); second != first-1 {
		t.Errorf("Connecting took %d calls and then %d", first, second)
	}
	if n := calls(func() error { return (&tagger{server: s}).fetch(t.Context(), nil) }); n != 0 {
		t.Errorf("The tag login took %d calls", n)
	}
}
