package policy

import (
	"slices"

	cloudv1 "github.com/selvage-project/selvage/apis/cloud/v1alpha1"
)

// matches applies a selector to the labels that get looks up. Kubernetes' own
// selectors will not do: they refuse text that tags may hold, such as spaces.
func matches(s *cloudv1.Selector, get func(key string) (string, bool)) bool {
	for key, want := range s.MatchLabels {
		if value, ok := get(key); !ok || value != want {
			return false
		}
	}
	for _, r := range s.MatchExpressions {
		value, ok := get(r.Key)
		if !satisfies(r, value, ok) {
			return false
		}
	}
	return true
}

func satisfies(r cloudv1.Requirement, value string, present bool) bool {
	switch r.Operator {
	case cloudv1.OperatorIn:
		return present && slices.Contains(r.Values, value)
	case cloudv1.OperatorNotIn:
		return !present || !slices.Contains(r.Values, value)
	case cloudv1.OperatorExists:
		return present
	case cloudv1.OperatorDoesNotExist:
		return !present
	}
	return false
}
