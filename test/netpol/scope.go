package netpol

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	tenantv1 "github.com/selvage-project/selvage/apis/tenant/v1alpha1"
)

// scopeLabel marks the namespaces of a scope.
const scopeLabel = "netpol.test/scope"

// A Scope is a name that keeps one run of a case apart from everything else in
// a cluster. Its namespaces get names of their own, and its policies' namespace
// selectors see no others.
type Scope string

// Namespace returns the name that one of a case's namespaces has in the cluster.
func (s Scope) Namespace(name string) string { return string(s) + "-" + name }

// Namespaces returns the namespaces to create for a case.
func (s Scope) Namespaces(c *Case) (namespaces []*corev1.Namespace) {
	for _, name := range slices.Sorted(maps.Keys(c.Namespaces)) {
		labels := maps.Clone(c.Namespaces[name])
		labels[scopeLabel], labels[corev1.LabelMetadataName] = string(s), s.Namespace(name)
		namespaces = append(namespaces, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: s.Namespace(name), Labels: labels}})
	}
	return namespaces
}

// These types are a TenantNetworkPolicy as a user would write it from a
// NetworkPolicy. Unlike the API's own types, they can hold a named port.
type (
	tenantPolicy struct {
		metav1.TypeMeta
		Metadata metav1.ObjectMeta `json:"metadata"`
		Spec     tenantSpec        `json:"spec"`
	}
	tenantSpec struct {
		VMSelector  metav1.LabelSelector      `json:"vmSelector"`
		PolicyTypes []networkingv1.PolicyType `json:"policyTypes,omitempty"`
		Ingress     []tenantRule              `json:"ingress,omitempty"`
		Egress      []tenantRule              `json:"egress,omitempty"`
	}
	tenantRule struct {
		From  []tenantPeer                     `json:"from,omitempty"`
		To    []tenantPeer                     `json:"to,omitempty"`
		Ports []networkingv1.NetworkPolicyPort `json:"ports,omitempty"`
	}
	tenantPeer struct {
		VMSelector        *metav1.LabelSelector `json:"vmSelector,omitempty"`
		NamespaceSelector *metav1.LabelSelector `json:"namespaceSelector,omitempty"`
		IPBlock           *networkingv1.IPBlock `json:"ipBlock,omitempty"`
	}
)

// Policies returns a case's policies as TenantNetworkPolicies, for kubectl.
func (s Scope) Policies(c *Case) (string, error) {
	var manifests strings.Builder
	for _, p := range c.Policies {
		spec := tenantSpec{VMSelector: p.Spec.PodSelector, PolicyTypes: p.Spec.PolicyTypes}
		for _, rule := range p.Spec.Ingress {
			spec.Ingress = append(spec.Ingress, tenantRule{From: s.peers(rule.From), Ports: rule.Ports})
		}
		for _, rule := range p.Spec.Egress {
			spec.Egress = append(spec.Egress, tenantRule{To: s.peers(rule.To), Ports: rule.Ports})
		}
		if err := json.NewEncoder(&manifests).Encode(tenantPolicy{
			TypeMeta: metav1.TypeMeta{APIVersion: tenantv1.GroupVersion.String(), Kind: "TenantNetworkPolicy"},
			Metadata: metav1.ObjectMeta{Namespace: s.Namespace(p.Namespace), Name: p.Name},
			Spec:     spec,
		}); err != nil {
			return "", fmt.Errorf("cannot write policy %s: %w", p.Name, err)
		}
	}
	return manifests.String(), nil
}

func (s Scope) peers(peers []networkingv1.NetworkPolicyPeer) (out []tenantPeer) {
	for _, p := range peers {
		out = append(out, tenantPeer{VMSelector: p.PodSelector, NamespaceSelector: s.confine(p.NamespaceSelector), IPBlock: p.IPBlock})
	}
	return out
}

// confine makes a namespace selector match within the scope, by the new names.
func (s Scope) confine(selector *metav1.LabelSelector) *metav1.LabelSelector {
	if selector == nil {
		return nil
	}
	out := selector.DeepCopy()
	if name, ok := out.MatchLabels[corev1.LabelMetadataName]; ok {
		out.MatchLabels[corev1.LabelMetadataName] = s.Namespace(name)
	}
	for _, e := range out.MatchExpressions {
		if e.Key == corev1.LabelMetadataName {
			for i, name := range e.Values {
				e.Values[i] = s.Namespace(name)
			}
		}
	}
	return metav1.AddLabelToSelector(out, scopeLabel, string(s))
}
