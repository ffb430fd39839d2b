package conformance

import (
	"net/netip"
	"reflect"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	cloudv1 "github.com/selvage-project/selvage/apis/cloud/v1alpha1"
)

// An oracle is the naive reading of the policies: it answers each probe by
// walking them, and shares no code with internal/policy. It knows only grants
// that match by the team tag.
type oracle struct {
	*Site
	// grants holds the site's grants by namespace, and granted those of all sites.
	grants   map[string]cloudv1.GrantParameters
	granted  map[[2]string]bool
	policies map[*Machine][]cloudv1.PolicySpec
	owners   map[netip.Addr]*Machine
	sites    map[*Machine]*Site
}

func (s *Site) oracle() *oracle {
	o := &oracle{
		Site: s, grants: map[string]cloudv1.GrantParameters{}, granted: map[[2]string]bool{},
		policies: map[*Machine][]cloudv1.PolicySpec{}, owners: map[netip.Addr]*Machine{}, sites: map[*Machine]*Site{},
	}
	s.world.edit(func(c *cluster) {
		for i := range c.objects.Grants {
			p := c.objects.Grants[i].Spec.ForProvider
			if o.granted[[2]string{p.Account, p.Namespace}] = true; p.Account == s.Name {
				o.grants[p.Namespace] = p
			}
		}
		for i := range c.objects.Groups {
			g := &c.objects.Groups[i]
			for _, m := range s.living() {
				p := g.Spec.ForProvider
				if g.DeletionTimestamp == nil && g.Namespace == m.Tags["team"] && p.Provider == c.configs[s.Name].Parameters.Provider && selects(&p.VMSelector, m.Tags) {
					o.policies[m] = append(o.policies[m], p.PolicySpec)
				}
			}
		}
	})
	for _, site := range s.world.sites {
		for _, m := range site.living() {
			for _, nic := range m.NICs {
				for _, address := range nic.Addresses {
					o.owners[address], o.sites[m] = m, site
				}
			}
		}
	}
	return o
}

// selects leaves the meaning of a selector to Kubernetes itself.
func selects(s *cloudv1.Selector, tags map[string]string) bool {
	if len(s.MatchExpressions) == 0 {
		return labels.ValidatedSetSelector(s.MatchLabels).Matches(labels.Set(tags))
	}
	spec := &metav1.LabelSelector{MatchLabels: s.MatchLabels}
	for _, r := range s.MatchExpressions {
		spec.MatchExpressions = append(spec.MatchExpressions, metav1.LabelSelectorRequirement{Key: r.Key, Operator: metav1.LabelSelectorOperator(r.Operator), Values: r.Values})
	}
	selector, err := metav1.LabelSelectorAsSelector(spec)
	return err == nil && selector.Matches(labels.Set(tags))
}

func (o *oracle) enforces(team string) bool {
	g, ok := o.grants[team]
	return ok && g.Enforcement != cloudv1.EnforcementObserve
}

// frozen reports whether Observe keeps a machine as it was.
func (o *oracle) frozen(m *Machine) bool {
	return !o.enforces(m.Tags["team"]) && m.lastTenant != "" && !o.enforces(m.lastTenant)
}

// admits says whether a NIC that is not frozen should admit a probe.
func (o *oracle) admits(p probe) bool {
	team := p.machine.Tags["team"]
	own := slices.ContainsFunc(o.rules[p.machine.Rules], func(r Rule) bool {
		return r.Outbound == p.outbound && r.Prefix.Contains(p.other) && (r.Port == 0 || p.traffic == TCP(r.Port))
	})
	if !o.enforces(team) {
		return own
	}
	grant, direction := o.grants[team], cloudv1.PolicyTypeIngress
	if p.outbound {
		direction = cloudv1.PolicyTypeEgress
	}
	isolated, allowed := slices.Contains(grant.DefaultDeny, direction), grant.Baseline != nil && o.allows(*grant.Baseline, p)
	for _, spec := range o.policies[p.machine] {
		if slices.Contains(spec.PolicyTypes, direction) || len(spec.PolicyTypes) == 0 && (!p.outbound || len(spec.Egress) > 0) {
			isolated, allowed = true, allowed || o.allows(spec.Rules, p)
		}
	}
	if !isolated {
		return own
	}
	return allowed || own && grant.Enforcement == cloudv1.EnforcementAdditive
}

func (o *oracle) allows(rules cloudv1.Rules, p probe) bool {
	test := func(peers []cloudv1.Peer, ports []cloudv1.Port) bool {
		return (len(ports) == 0 || slices.ContainsFunc(ports, func(port cloudv1.Port) bool { return o.hasPort(port, p.traffic) })) &&
			(len(peers) == 0 || slices.ContainsFunc(peers, func(peer cloudv1.Peer) bool { return o.hasPeer(peer, p) }))
	}
	if p.outbound {
		return slices.ContainsFunc(rules.Egress, func(r cloudv1.EgressRule) bool { return test(r.To, r.Ports) })
	}
	return slices.ContainsFunc(rules.Ingress, func(r cloudv1.IngressRule) bool { return test(r.From, r.Ports) })
}

func (o *oracle) hasPort(port cloudv1.Port, t Traffic) bool {
	switch {
	case port.Protocol != t.Protocol || slices.ContainsFunc(o.fixture.Inexpressible, func(p cloudv1.Port) bool { return reflect.DeepEqual(p, port) }):
		return false
	case port.ICMP != nil:
		return int(port.ICMP.Type) == t.Port
	case port.EndPort != nil:
		return int(*port.Port) <= t.Port && t.Port <= int(*port.EndPort)
	}
	return port.Port == nil || int(*port.Port) == t.Port
}

func (o *oracle) hasPeer(peer cloudv1.Peer, p probe) bool {
	if peer.IPBlock != nil {
		holds := func(cidr cloudv1.CIDR) bool { return netip.MustParsePrefix(string(cidr)).Contains(p.other) }
		return holds(peer.IPBlock.CIDR) && !slices.ContainsFunc(peer.IPBlock.Except, holds)
	}
	other := o.owners[p.other]
	if other == nil {
		return false
	}
	team := other.Tags["team"]
	inNamespace := team == p.machine.Tags["team"]
	if peer.NamespaceSelector != nil {
		inNamespace = selects(peer.NamespaceSelector, map[string]string{"team": team})
	}
	return inNamespace && o.granted[[2]string{o.sites[other].Name, team}] && (peer.VMSelector == nil || selects(peer.VMSelector, other.Tags))
}

// Mismatch returns a probe on which the cloud and the policies disagree, if
// there is one. A VM that is reported over its quota need only lie between what
// it admitted before the last change and what it should admit.
func (s *Site) Mismatch() (description string, overQuota int) {
	o, old, now, report := s.oracle(), s.history()[0], s.Cloud.Judge(), s.Report()
	full := map[*Machine]bool{}
	for _, m := range s.living() {
		if slices.ContainsFunc(report.Standings[m.ID].Findings, func(f cloudv1.Finding) bool { return f.Reason == cloudv1.ReasonQuotaExceeded }) {
			full[m] = true
		}
	}
	for p := range s.probes() {
		got := p.ask(now)
		if o.frozen(p.machine) && got != p.ask(old) {
			return p.String() + " changed under Observe", len(full)
		}
		if !o.frozen(p.machine) && got != o.admits(p) && (!full[p.machine] || got != p.ask(old)) {
			return p.String() + map[bool]string{true: " is admitted", false: " is refused"}[got], len(full)
		}
	}
	return "", len(full)
}

// ExpectPolicies fails the test unless the cloud admits exactly what the
// policies do, and returns how many VMs are reported over a quota.
func (s *Site) ExpectPolicies() (overQuota int) {
	s.world.T.Helper()
	mismatch, overQuota := s.Mismatch()
	if mismatch != "" {
		s.world.T.Fatalf("The cloud differs from the policies: %s.", mismatch)
	}
	if overQuota > 0 && !s.tight {
		s.world.T.Fatalf("%d VMs are reported over a quota that they are far from.", overQuota)
	}
	o := s.oracle()
	for _, m := range s.living() {
		if o.enforces(m.Tags["team"]) {
			m.lastTenant = m.Tags["team"]
		}
	}
	return overQuota
}
