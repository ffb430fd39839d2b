package v1alpha1

import (
	"errors"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	utilerrors "k8s.io/apimachinery/pkg/util/errors"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

func TestValidate(t *testing.T) {
	cases := map[string]struct {
		block IPBlock
		want  []string // The fields at fault.
	}{
		"HostBits":          {IPBlock{"10.1.2.3/16", []CIDR{"10.1.9.9/24"}}, nil},
		"IPv6":              {IPBlock{"::/0", []CIDR{"2001:db8::/32"}}, nil},
		"NoLength":          {IPBlock{"10.0.0.1", nil}, []string{"cidr"}},
		"LeadingZero":       {IPBlock{"010.0.0.0/8", []CIDR{"10.1.0.0/16"}}, []string{"cidr"}},
		"Mapped":            {IPBlock{"::ffff:10.0.0.0/104", nil}, []string{"cidr"}},
		"ExceptMalformed":   {IPBlock{"10.0.0.0/8", []CIDR{"10.1.0.0/16", "10.2.0.0/016"}}, []string{"except[1]"}},
		"ExceptMapped":      {IPBlock{"::/0", []CIDR{"::ffff:10.0.0.0/104"}}, []string{"except[0]"}},
		"ExceptOutside":     {IPBlock{"10.0.0.0/8", []CIDR{"11.0.0.0/16"}}, []string{"except[0]"}},
		"ExceptWholeBlock":  {IPBlock{"10.0.0.0/8", []CIDR{"10.9.9.9/8"}}, []string{"except[0]"}},
		"ExceptWider":       {IPBlock{"10.0.0.0/16", []CIDR{"10.0.0.0/8"}}, []string{"except[0]"}},
		"ExceptOtherFamily": {IPBlock{"::/0", []CIDR{"10.0.0.0/8"}}, []string{"except[0]"}},
		"OnlyTheFirstFive": {
			IPBlock{"10.0.0.0/8", slices.Repeat([]CIDR{"11.0.0.0/16"}, 64)},
			[]string{"except[0]", "except[1]", "except[2]", "except[3]", "except[4]"},
		},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			peers := []Peer{{VMSelector: &Selector{}}, {IPBlock: &tc.block}}
			for prefix, err := range map[string]error{
				"ingress[0].from[1].ipBlock.":       PolicySpec{Rules: Rules{Ingress: []IngressRule{{From: peers}}}}.Validate(),
				"baseline.egress[1].to[1].ipBlock.": Rules{Egress: []EgressRule{{}, {To: peers}}}.Validate(field.NewPath("baseline")),
			} {
				var want []string
				for _, f := range tc.want {
					want = append(want, prefix+f)
				}
				if diff := cmp.Diff(want, fieldsAtFault(t, err)); diff != "" {
					t.Errorf("fields at fault (-want +got):\n%s", diff)
				}
			}
		})
	}
}

func fieldsAtFault(t *testing.T, err error) []string {
	t.Helper()
	if err == nil {
		return nil
	}
	all, ok := errors.AsType[utilerrors.Aggregate](err)
	if !ok {
		t.Fatalf("got a %T, want an aggregate", err)
	}
	var fields []string
	for _, err := range all.Errors() {
		if f, ok := errors.AsType[*field.Error](err); ok {
			fields = append(fields, f.Field)
		}
	}
	return fields
}
