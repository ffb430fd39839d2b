package e2e

import (
	"fmt"
	"slices"
	"time"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	cloudv1 "github.com/selvage-project/selvage/apis/cloud/v1alpha1"
	configv1 "github.com/selvage-project/selvage/apis/config/v1alpha1"
	tenantv1 "github.com/selvage-project/selvage/apis/tenant/v1alpha1"
)

// teamTag is the tag by which a grant finds its VMs, unless it is told otherwise.
// Its value is the grant's namespace.
const teamTag = "team"

// decode reads fields, written in YAML's flow style, over those that into has.
func decode[T any](s *story, fields string, into *T) {
	s.Helper()
	s.check(yaml.UnmarshalStrict([]byte("{"+fields+"}"), into))
}

// namespace creates a tenant's namespace, and returns its full name.
func (s *story) namespace(name string) string {
	s.Helper()
	s.create(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: s.named(name)}})
	return s.named(name)
}

// A connection is the three objects that let Selvage into a cloud account.
type connection struct {
	secret  *corev1.Secret
	config  *configv1.ClusterProviderConfig
	account *cloudv1.CloudProviderAccount
}

const credentialsKey = "credentials"

// newConnection returns objects that are yet to be created. They poll as often
// as an account may.
func (s *story) newConnection(name, endpoint, credentials string, account cloudv1.AccountParameters) connection {
	const system = "crossplane-system"
	name = s.named(name)
	account.PollInterval = &metav1.Duration{Duration: 5 * time.Second}
	return connection{
		&corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: system, Name: name}, StringData: map[string]string{credentialsKey: credentials}},
		&configv1.ClusterProviderConfig{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: configv1.ProviderConfigSpec{
			Endpoint: endpoint,
			Credentials: configv1.Credentials{Source: xpv2.CredentialsSourceSecret, SecretRef: &xpv2.SecretKeySelector{
				SecretReference: xpv2.SecretReference{Namespace: system, Name: name}, Key: credentialsKey,
			}},
		}},
		&cloudv1.CloudProviderAccount{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: cloudv1.CloudProviderAccountSpec{
			ProviderConfigReference: xpv2.ProviderConfigReference{Kind: "ClusterProviderConfig", Name: name}, ForProvider: account,
		}},
	}
}

func (c connection) objects() []client.Object { return []client.Object{c.secret, c.config, c.account} }

func (s *story) setCredentials(c connection, credentials string) {
	s.Helper()
	s.edit(c.secret, func() { c.secret.Data[credentialsKey] = []byte(credentials) })
}

// grant gives a namespace the VMs of its team, exclusively and with a short
// release delay, unless the terms say otherwise.
func (s *story) grant(account *cloudv1.CloudProviderAccount, namespace, terms string) *cloudv1.CloudEntitySelector {
	s.Helper()
	g := &cloudv1.CloudEntitySelector{ObjectMeta: metav1.ObjectMeta{Name: s.named(fmt.Sprint("grant", len(s.manifests)))}}
	g.Spec.ForProvider = cloudv1.GrantParameters{
		Account: account.Name, Namespace: namespace,
		Enforcement: cloudv1.EnforcementExclusive, ReleaseDelay: &metav1.Duration{Duration: time.Second},
	}
	if decode(s, terms, &g.Spec.ForProvider); g.Spec.ForProvider.Match == nil {
		g.Spec.ForProvider.Match = []cloudv1.Match{{Tags: map[string]string{teamTag: namespace}}}
	}
	s.create(g)
	return g
}

func (s *story) setEnforcement(g *cloudv1.CloudEntitySelector, mode cloudv1.Enforcement) {
	s.Helper()
	s.edit(g, func() { g.Spec.ForProvider.Enforcement = mode })
}

func (s *story) policy(namespace, name, spec string) *tenantv1.TenantNetworkPolicy {
	s.Helper()
	p := &tenantv1.TenantNetworkPolicy{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}}
	decode(s, spec, &p.Spec)
	s.create(p)
	return p
}

// rewrite replaces a policy's spec.
func (s *story) rewrite(p *tenantv1.TenantNetworkPolicy, spec string) {
	s.Helper()
	s.edit(p, func() {
		p.Spec = cloudv1.PolicySpec{}
		decode(s, spec, &p.Spec)
	})
}

// groupOf returns the SecurityGroup of a policy that is enforced on one cloud.
func (s *story) groupOf(p *tenantv1.TenantNetworkPolicy) *cloudv1.SecurityGroup {
	s.Helper()
	var groups cloudv1.SecurityGroupList
	s.check(s.kube.List(s.ctx, &groups, client.InNamespace(p.Namespace), client.MatchingLabels{"crossplane.io/composite": p.Name}))
	if len(groups.Items) != 1 {
		s.Fatalf("Policy %s has %d security groups.", p.Name, len(groups.Items))
	}
	return &groups.Items[0]
}

// awaitVM waits until a tenant sees its VM of some name in some state.
func (s *story) awaitVM(namespace, name, state string, holds func(cloudv1.VirtualMachineStatus) bool) {
	s.Helper()
	s.await("VM "+name+" to be "+state, func() error {
		var vms cloudv1.VirtualMachineList
		if err := s.kube.List(s.ctx, &vms, client.InNamespace(namespace), client.MatchingLabels{cloudv1.KeyName: name}); err != nil {
			return err
		}
		if len(vms.Items) != 1 {
			return fmt.Errorf("%d VMs have that name", len(vms.Items))
		}
		if status := vms.Items[0].Status; !holds(status) {
			return fmt.Errorf("it has %+v", status)
		}
		return nil
	})
}

func isolated(vm cloudv1.VirtualMachineStatus) bool { return vm.Enforced && vm.Isolated }

// finds returns a test for a finding whose message mentions some things.
func finds(reason cloudv1.Reason, mentions ...string) func(cloudv1.Finding) bool {
	return func(f cloudv1.Finding) bool { return f.Reason == reason && containsAll(f.Message, mentions...) }
}

func marked(reason cloudv1.Reason) func(cloudv1.VirtualMachineStatus) bool {
	return func(vm cloudv1.VirtualMachineStatus) bool { return slices.ContainsFunc(vm.Findings, finds(reason)) }
}
