package gcp

import (
	"testing"

	"google.golang.org/api/compute/v1"
)

func TestARuleWithNoPeersMatchesEveryAddress(t *testing.T) {
	for want, f := range map[string]compute.Firewall{
		"0.0.0.0/0": {Direction: "INGRESS"},
		"::/0":      {Direction: "EGRESS", SourceRanges: []string{"fd20:1::/64"}},
		"":          {Direction: "INGRESS", SourceTags: []string{"web"}},
	} {
		f.Allowed = []*compute.FirewallAllowed{{IPProtocol: "tcp"}}
		if got := abridge(ruleOf(&f).peers); got != want {
			t.Errorf("The peers of %+v are %q, want %q.", f, got, want)
		}
	}
}
