package fabricsync_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/logging"
	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"

	cloudv1 "github.com/selvage-project/selvage/apis/cloud/v1alpha1"
	configv1 "github.com/selvage-project/selvage/apis/config/v1alpha1"
	fabricv1 "github.com/selvage-project/selvage/apis/fabric/v1alpha1"
	"github.com/selvage-project/selvage/internal/account"
	"github.com/selvage-project/selvage/internal/cloud"
	"github.com/selvage-project/selvage/internal/cloud/vsphere"
	"github.com/selvage-project/selvage/internal/fabricsync"
	"github.com/selvage-project/selvage/test/sim/datacenter"
	"github.com/selvage-project/selvage/test/sim/vncsim"
)

// A site is the provider, without Kubernetes, between vcsim and the VNC
// simulator. It starts as the examples' shop, with source AllPortGroups.
type site struct {
	*testing.T
	*datacenter.Datacenter
	ctx      context.Context
	accounts *account.Fleet
	syncs    *fabricsync.Fleet
	stop     func()
}

func newSite(t *testing.T) *site {
	t.Parallel()
	d, err := datacenter.Start(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(d.Close)
	s := &site{T: t, Datacenter: d, ctx: t.Context()}
	s.do(d.OpenShop(s.ctx))
	s.start()
	t.Cleanup(func() { s.stop() })
	s.expect("the start", vlans{1: {110}, 2: {200}})
	return s
}

func (s *site) start() {
	s.accounts = account.NewFleet(account.Options{Cluster: s, Plugins: cloud.Registry{cloudv1.ProviderVSphere: &vsphere.Plugin{}}, Log: logging.NewNopLogger()})
	s.syncs = fabricsync.NewFleet(s, s.accounts, logging.NewNopLogger())
	ctx, cancel := context.WithCancel(s.ctx)
	var running sync.WaitGroup
	running.Go(func() { _ = s.accounts.Start(ctx) })
	running.Go(func() { _ = s.syncs.Start(ctx) })
	s.stop = func() {
		cancel()
		running.Wait()
	}
}

func admitted(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Name: name, UID: types.UID(name), Generation: 1, Finalizers: []string{managed.FinalizerName}}
}

// Objects has an account that polls once an hour, so whatever it sees was pushed.
func (s *site) Objects(context.Context) (*account.Objects, error) {
	a := cloudv1.CloudProviderAccount{ObjectMeta: admitted("vcenter")}
	a.Spec.ProviderConfigReference.Name = "vcenter"
	a.Spec.ForProvider = cloudv1.AccountParameters{Provider: cloudv1.ProviderVSphere, PollInterval: &metav1.Duration{Duration: time.Hour}}
	return &account.Objects{Accounts: []cloudv1.CloudProviderAccount{a}}, nil
}

func (s *site) Syncs(context.Context) ([]fabricv1.VLANSync, error) {
	return []fabricv1.VLANSync{{ObjectMeta: admitted("dc1"), Spec: fabricv1.VLANSyncSpec{ForProvider: fabricv1.SyncParameters{
		Account: "vcenter", Fabric: datacenter.Fabric, Source: fabricv1.SourceAllPortGroups, Enforcement: fabricv1.EnforcementEnforce,
		RemovalDelay: &metav1.Duration{}, PollInterval: &metav1.Duration{Duration: 200 * time.Millisecond},
	}}}}, nil
}

func (s *site) Credentials(_ context.Context, name string) (configv1.ProviderConfigSpec, []byte, error) {
	config := configv1.ProviderConfigSpec{Endpoint: s.VCenter.URL, Credentials: configv1.Credentials{Source: xpv2.CredentialsSourceSecret}}
	if name != "vcenter" {
		config.Endpoint, config.Contrail = s.Contrail.URL, &configv1.ContrailConfig{Keystone: &configv1.Keystone{URL: configv1.URL(s.Contrail.URL)}}
	}
	return config, []byte(datacenter.Credentials), nil
}

func (s *site) do(errs ...error) {
	s.Helper()
	if err := errors.Join(errs...); err != nil {
		s.Fatal(err)
	}
}

func (s *site) await(what string, missing func() string) {
	s.Helper()
	if wait.PollUntilContextTimeout(s.ctx, 20*time.Millisecond, time.Minute, true, func(context.Context) (bool, error) { return missing() == "", nil }) != nil {
		s.Fatalf("Gave up waiting after %s: %s\nThe VLANSync finds: %v", what, missing(), s.findings())
	}
}

// vlans holds the VLANs of both leaves' ports, by number.
type vlans map[int][]int

func (v vlans) ports() vncsim.Ports {
	ports := vncsim.Ports{}
	for n, list := range v {
		ports[vncsim.Port(fmt.Sprintf("leaf1 xe-0/0/%d", n))], ports[vncsim.Port(fmt.Sprintf("leaf2 xe-0/0/%d", n))] = list, list
	}
	return ports
}

func (s *site) expect(after string, want vlans) {
	s.Helper()
	s.await(after, func() string { return cmp.Diff(want.ports(), s.VNC.Ports()) })
}

func (s *site) findings() []cloudv1.Finding {
	if report := s.syncs.Report("dc1"); report != nil {
		return report.Sync.Findings
	}
	return nil
}

func (s *site) awaitFinding(reason cloudv1.Reason, mention string) {
	s.Helper()
	s.await("a change that status should name", func() string {
		if slices.ContainsFunc(s.findings(), func(f cloudv1.Finding) bool { return f.Reason == reason && strings.Contains(f.Message, mention) }) {
			return ""
		}
		return fmt.Sprintf("no %s mentions %q", reason, mention)
	})
}

// forbidWrites fails the test on any write until the returned function is called.
func (s *site) forbidWrites() func() {
	s.VNC.AfterWrite(func(call vncsim.Call, _ vncsim.Ports) { s.Errorf("Unexpected write: %v", call) })
	return func() { s.VNC.AfterWrite(nil) }
}
