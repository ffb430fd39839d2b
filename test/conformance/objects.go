package conformance

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	cloudv1 "github.com/selvage-project/selvage/apis/cloud/v1alpha1"
	"github.com/selvage-project/selvage/internal/account"
)

// Grant gives a namespace the site's VMs whose team tag names it, or changes the
// grant of that name. The grant is named after the account and the namespace.
func (s *Site) Grant(namespace string, mode cloudv1.Enforcement, options ...func(*cloudv1.GrantParameters)) (name string) {
	name = s.Name + "-" + namespace
	s.NamedGrant(name, namespace, mode, options...)
	return name
}

// NamedGrant is Grant with a name of the caller's choice.
func (s *Site) NamedGrant(name, namespace string, mode cloudv1.Enforcement, options ...func(*cloudv1.GrantParameters)) {
	p := cloudv1.GrantParameters{
		Account: s.Name, Namespace: namespace, Enforcement: mode, MaxClasses: 250,
		Match: []cloudv1.Match{{Tags: map[string]string{"team": namespace}}}, ReleaseDelay: &metav1.Duration{Duration: s.world.releaseDelay},
	}
	for _, option := range options {
		option(&p)
	}
	s.world.edit(func(c *cluster) {
		c.ensureNamespace(namespace)
		i := slices.IndexFunc(c.objects.Grants, func(g cloudv1.CloudEntitySelector) bool { return g.Name == name })
		if i < 0 {
			i, c.objects.Grants = len(c.objects.Grants), append(c.objects.Grants, cloudv1.CloudEntitySelector{ObjectMeta: c.newMeta("", name)})
		}
		c.objects.Grants[i].Spec.ForProvider = p
		c.objects.Grants[i].Generation++
	})
}

// DeleteGrant asks for a grant's deletion.
func (w *World) DeleteGrant(name string) {
	w.edit(func(c *cluster) {
		for i := range c.objects.Grants {
			if c.objects.Grants[i].Name == name {
				markDeleted(&c.objects.Grants[i].ObjectMeta)
			}
		}
	})
}

// Apply creates or changes a policy, with a security group for each cloud.
func (w *World) Apply(namespace, name string, spec cloudv1.PolicySpec) {
	w.edit(func(c *cluster) {
		for _, config := range c.configs {
			p := cloudv1.SecurityGroupParameters{Provider: config.Parameters.Provider, PolicySpec: spec}
			i := slices.IndexFunc(c.objects.Groups, func(g cloudv1.SecurityGroup) bool {
				return g.Namespace == namespace && g.Name == name && g.Spec.ForProvider.Provider == p.Provider && g.DeletionTimestamp == nil
			})
			if i < 0 {
				i, c.objects.Groups = len(c.objects.Groups), append(c.objects.Groups, cloudv1.SecurityGroup{ObjectMeta: c.newMeta(namespace, name)})
			}
			c.objects.Groups[i].Spec.ForProvider = p
			c.objects.Groups[i].Generation++
		}
	})
}

// Delete asks for a policy's deletion.
func (w *World) Delete(namespace, name string) {
	w.edit(func(c *cluster) {
		for i := range c.objects.Groups {
			if g := &c.objects.Groups[i]; g.Namespace == namespace && g.Name == name {
				markDeleted(&g.ObjectMeta)
			}
		}
	})
}

// DeleteAll asks for the deletion of every policy and grant at once.
func (w *World) DeleteAll() {
	w.edit(func(c *cluster) {
		for i := range c.objects.Groups {
			markDeleted(&c.objects.Groups[i].ObjectMeta)
		}
		for i := range c.objects.Grants {
			markDeleted(&c.objects.Grants[i].ObjectMeta)
		}
	})
}

// Remaining counts the policies and grants that still exist.
func (w *World) Remaining() (n int) {
	w.edit(func(c *cluster) { n = len(c.objects.Grants) + len(c.objects.Groups) })
	return n
}

// EditAccount changes the site's account object.
func (s *Site) EditAccount(change func(*cloudv1.CloudProviderAccount)) {
	s.world.EditNamedAccount(s.Name, change)
}

// EditNamedAccount changes an account object.
func (w *World) EditNamedAccount(name string, change func(*cloudv1.CloudProviderAccount)) {
	w.edit(func(c *cluster) {
		for i := range c.objects.Accounts {
			if a := c.objects.Accounts[i].DeepCopy(); a.Name == name {
				change(a)
				c.objects.Accounts[i] = *a
			}
		}
	})
}

// SetConfig changes the site's provider config and Secret.
func (s *Site) SetConfig(config Account) {
	s.world.edit(func(c *cluster) { c.configs[s.Name] = config })
}

// Report returns the site's latest report.
func (s *Site) Report() *account.Report { return s.world.ReportOf(s.Name) }

// ReportOf returns an account's latest report.
func (w *World) ReportOf(name string) (r *account.Report) {
	w.edit(func(c *cluster) { r = c.reports[name] })
	return r
}

// Outcome returns what the site last reported of a policy or, if the namespace
// is empty, of a grant.
func (s *Site) Outcome(namespace, name string) *account.Outcome {
	s.world.T.Helper()
	outcomes := s.Report().Policies
	if namespace == "" {
		outcomes = s.Report().Grants
	}
	for _, o := range outcomes {
		if o.Key.Namespace == namespace && o.Key.Name == name {
			return o
		}
	}
	s.world.T.Fatalf("%s reports nothing of %s/%s.", s.Name, namespace, name)
	return nil
}

// Reason returns a finding's reason, or nothing for no finding.
func Reason(f *cloudv1.Finding) cloudv1.Reason {
	if f == nil {
		return ""
	}
	return f.Reason
}

// App selects the VMs with one value of the app tag.
func App(app string) cloudv1.Selector {
	return cloudv1.Selector{MatchLabels: map[string]string{"app": app}}
}

// FromApp is the peer for the namespace's VMs of one app.
func FromApp(app string) cloudv1.Peer { return cloudv1.Peer{VMSelector: new(App(app))} }

// FromBlock is the peer for a CIDR.
func FromBlock(cidr string) cloudv1.Peer {
	return cloudv1.Peer{IPBlock: &cloudv1.IPBlock{CIDR: cloudv1.CIDR(cidr)}}
}

// Admit returns a policy that lets peers reach an app on one TCP port.
func Admit(app string, port int32, from ...cloudv1.Peer) cloudv1.PolicySpec {
	rule := cloudv1.IngressRule{From: from, Ports: []cloudv1.Port{{Protocol: cloudv1.ProtocolTCP, Port: &port}}}
	return cloudv1.PolicySpec{VMSelector: App(app), Rules: cloudv1.Rules{Ingress: []cloudv1.IngressRule{rule}}}
}
