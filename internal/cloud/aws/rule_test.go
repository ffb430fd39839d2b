package aws

import (
	"net/netip"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/selvage-project/selvage/internal/policy"
)

// A rule that reads back as another would be rewritten at every poll.
func TestARuleReadsBackAsItself(t *testing.T) {
	for _, ports := range []policy.Ports{
		policy.AllOf(policy.AnyProtocol), policy.AllOf(policy.TCP), policy.AllOf(policy.SCTP), policy.AllOf(50), policy.AllOf(policy.ICMP),
		{Protocol: policy.UDP, From: 53, To: 54}, policy.ICMPType(policy.ICMP, 0), policy.ICMPType(policy.ICMPv6, 255), policy.ICMPCode(policy.ICMP, 3, 0),
	} {
		for _, other := range []peer{
			{prefix: netip.MustParsePrefix("10.0.0.0/8")}, {prefix: netip.MustParsePrefix("::/0")},
			{group: "sg-1"}, {group: "sg-2", account: "222222222222"}, {prefixList: "pl-1"},
		} {
			want := rule{policy.Egress, ports, other}
			got, err := rulesOf(types.SecurityGroup{IpPermissionsEgress: []types.IpPermission{want.permission(new("why"))}})
			if err != nil || len(got) != 1 || got[want] != "why" {
				t.Errorf("%s reads back as %v, %v.", want, got, err)
			}
		}
	}
}

func TestADescriptionFitsHoweverManyPolicies(t *testing.T) {
	for _, name := range []string{"a", strings.Repeat("a", 63), strings.Repeat("a", 253)} {
		if got := describe(slices.Repeat([]string{name}, 500)); len(got) > maxDescription || !strings.HasSuffix(got, " more") {
			t.Errorf("Got %d characters: %q.", len(got), got)
		}
	}
}

func TestSixteenOriginalsAreRecordedWhole(t *testing.T) {
	var originals idSet
	for i := range 16 {
		originals = append(originals, "sg-0123456789abcdef"+"0123456789abcdef"[i:i+1])
	}
	n := nic{tags: recordTags("owner", "namespace", "grant", originals)}
	for key, value := range n.tags {
		if len(value) > 256 {
			t.Errorf("%s has %d characters.", key, len(value))
		}
	}
	if got := n.recordedOriginals(); !slices.Equal(got, originals) {
		t.Errorf("Got %v, want %v.", got, originals)
	}
}
