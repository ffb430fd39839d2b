package vncsim

import (
	"slices"
	"strings"
)

const (
	internalPrefix = "vpg-internal"
	maxAggregates  = 128
)

func internal(vpg *object) bool { return strings.HasPrefix(vpg.leaf(), internalPrefix) }

func (s *Sim) createVPG(o *object) *refusal {
	switch {
	case len(o.targets(typePI)) > 0:
		return invalid("API Infra do not support creating a VPG with physical interface refs")
	case strings.Contains(o.leaf(), internalPrefix):
		return invalid("Virtual port group name with %s is reserved", internalPrefix)
	}
	s.insert(o)
	return nil
}

type aggregate struct {
	Number *int `json:"ae_num"`
}

// aggregates returns the aggregate number of each VPG that has one on a switch.
func (s *Sim) aggregates(router *object) map[*object]int {
	numbers := map[*object]int{}
	for pi := range router.children {
		for _, vpg := range s.sources(pi, typeVPG) {
			for _, r := range vpg.refs {
				if n := decode[aggregate](r.attr).Number; r.to == pi && n != nil {
					numbers[vpg] = *n
				}
			}
		}
	}
	return numbers
}

// checkPIs says why a VPG, which may be nil, cannot have these interfaces.
func (s *Sim) checkPIs(vpg *object, pis []*object) *refusal {
	for _, pi := range pis {
		holders := s.sources(pi, typeVPG)
		if len(holders) > 0 && holders[0] != vpg {
			return invalid("PI %s already belongs to the VPG %s", pi.leaf(), holders[0].leaf())
		}
		if len(pis) > 1 && (len(holders) == 0 || len(vpg.targets(typePI)) < 2) {
			numbers := s.aggregates(pi.parent)
			if _, has := numbers[vpg]; !has && len(numbers) >= maxAggregates {
				return invalid("ResourceExhaustionError: no AE id is left on %s", pi.parent.leaf())
			}
		}
	}
	return nil
}

// setPIs gives a VPG exactly these interfaces. Two or more make an LACP bundle.
func (s *Sim) setPIs(vpg *object, pis []*object) {
	for _, old := range vpg.targets(typePI) {
		if !slices.Contains(pis, old) {
			s.unlink(vpg, old)
		}
	}
	for _, pi := range pis {
		r := ref{to: pi}
		if len(pis) > 1 {
			r.attr = encode(aggregate{new(s.aggregateFor(vpg, pi))})
		}
		s.link(vpg, r)
	}
}

func (s *Sim) aggregateFor(vpg, pi *object) int {
	for _, r := range vpg.refs {
		if n := decode[aggregate](r.attr).Number; r.to.parent == pi.parent && n != nil {
			return *n
		}
	}
	taken := map[int]bool{}
	for _, n := range s.aggregates(pi.parent) {
		taken[n] = true
	}
	n := 0
	for taken[n] {
		n++
	}
	return n
}
