package netpol

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Names reports whether a policy names a protocol, with or without ports.
func Names(policy networkingv1.NetworkPolicy, protocol corev1.Protocol) bool {
	return slices.ContainsFunc(portsOf(policy), func(p networkingv1.NetworkPolicyPort) bool { return rangeOf(p).protocol == protocol })
}

// RenameLabels changes the keys of the workloads' labels, and of the selectors
// that read them, for a cloud whose tags cannot have every name that a label can.
func (c *Case) RenameLabels(rename func(key string) string) {
	renamed := func(labels map[string]string) map[string]string {
		out := make(map[string]string, len(labels))
		for key, value := range labels {
			out[rename(key)] = value
		}
		return out
	}
	for _, w := range c.Workloads {
		w.Labels = renamed(w.Labels)
	}
	var selectors []*metav1.LabelSelector
	for i := range c.Policies {
		selectors = append(selectors, &c.Policies[i].Spec.PodSelector)
	}
	for _, peer := range c.peers() {
		if peer.PodSelector != nil {
			selectors = append(selectors, peer.PodSelector)
		}
	}
	for _, s := range selectors {
		s.MatchLabels = renamed(s.MatchLabels)
		for i := range s.MatchExpressions {
			s.MatchExpressions[i].Key = rename(s.MatchExpressions[i].Key)
		}
	}
}
