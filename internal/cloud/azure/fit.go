package azure

import (
	"fmt"
	"slices"

	"github.com/selvage-project/selvage/internal/policy"
)

// A place is a priority in a direction, which only one rule of a group may have.
type place struct {
	direction policy.Direction
	priority  int32
}

func placesOf(rules []*rule) map[place]bool {
	places := map[place]bool{}
	for _, r := range rules {
		places[place{r.direction, r.priority}] = true
	}
	return places
}

// fit gives allow rules priorities in the band, beside rules that have theirs.
// A rule of the same name as a present one keeps its number. The others take the
// lowest that are free, and those of the shunned rules last.
//
// It returns all of the group's rules or else, to follow the name of a VM, why
// the group cannot hold them. What is over a quota already may stay so.
func (l limits) fit(allows, fixed, present, shunned []*rule) (rules []*rule, overflow string) {
	taken, numbers := placesOf(fixed), map[string]int32{}
	for _, r := range present {
		numbers[r.name] = r.priority
	}
	rules = slices.Clone(fixed)
	var unnumbered [2][]*rule
	for _, a := range allows {
		r := *a
		r.priority, rules = numbers[r.name], append(rules, &r)
		if at := (place{r.direction, r.priority}); r.priority >= l.band.First && r.priority <= l.band.Last && !taken[at] {
			taken[at] = true
		} else {
			unnumbered[r.direction] = append(unnumbered[r.direction], &r)
		}
	}
	for _, d := range policy.Both {
		waiting := unnumbered[d]
		for _, avoid := range []map[place]bool{placesOf(shunned), nil} {
			for at := (place{d, l.band.First}); at.priority <= l.band.Last && len(waiting) > 0; at.priority++ {
				if !taken[at] && !avoid[at] {
					taken[at], waiting[0].priority, waiting = true, at.priority, waiting[1:]
				}
			}
		}
		if len(waiting) > 0 {
			return nil, fmt.Sprintf("needs %d more %s priorities than are free from %d to %d. Nothing was added. "+
				"Give more ports the same peers, or widen spec.forProvider.azure.priorities on the account.", len(waiting), d, l.band.First, l.band.Last)
		}
	}

	const over = "needs a security group with %d %s, and one holds %d. Nothing was added. %s, or raise the quota and set spec.forProvider.azure.%s on the account."
	if len(rules) > max(l.rulesPerGroup, len(present)) {
		return nil, fmt.Sprintf(over, len(rules), "rules", l.rulesPerGroup, "Give more ports the same peers", "rulesPerGroup")
	}
	if n := addressCount(rules); n > max(l.addressesPerGroup, addressCount(present)) {
		return nil, fmt.Sprintf(over, n, "sources or destinations", l.addressesPerGroup, "Use wider blocks", "addressesPerGroup")
	}
	return rules, ""
}

// addressCount returns how many sources the rules list, or how many
// destinations if that is more.
func addressCount(rules []*rule) int {
	var sources, destinations int
	for _, r := range rules {
		source, destination := r.sides()
		sources, destinations = sources+len(source.addresses), destinations+len(destination.addresses)
	}
	return max(sources, destinations)
}
