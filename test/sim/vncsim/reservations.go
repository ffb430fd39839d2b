package vncsim

import (
	"strconv"
)

// A reservation is the server's note that a VLAN or a network is taken, on a
// VPG or in a whole fabric. R2011 also shows a VPG's in its annotations, and
// forgets them if those are replaced.
type reservation struct {
	scope *object
	what  string
}

func (r reservation) annotation() string { return "validation:" + r.what }

func enterprise(fabric *object) bool {
	return decode[bool](fabric.properties["fabric_enterprise_style"])
}

// needs returns the reservations that a VMI needs, each with who may hold it.
func (s *Sim) needs(vmi, fabric, vpg *object) map[reservation]string {
	unchecked := decode[bool](fabric.properties["disable_vlan_vn_uniqueness_check"])
	if unchecked && s.options.Dialect != R2011 {
		return nil
	}
	number, untagged := vlanOf(vmi)
	vlan, network := "vlan:"+strconv.Itoa(number), "vn:"+vmi.targets(typeVN)[0].uuid

	needs := map[reservation]string{}
	if untagged {
		needs[reservation{vpg, "untagged"}] = vmi.uuid
	}
	if !enterprise(fabric) {
		needs[reservation{vpg, network + "/" + vlan}] = vmi.uuid
		return needs
	}
	needs[reservation{vpg, vlan}], needs[reservation{vpg, network}] = vmi.uuid, vmi.uuid
	if !unchecked {
		needs[reservation{fabric, vlan}], needs[reservation{fabric, network}] = network, vlan
	}
	return needs
}

func (s *Sim) holder(r reservation) string {
	if s.options.Dialect == R2011 && r.scope != nil && r.scope.kind == typeVPG {
		return r.scope.lookup("annotations", r.annotation())
	}
	return s.reservations[r]
}

func (s *Sim) hold(r reservation, holder string) {
	switch {
	case s.options.Dialect == R2011 && r.scope.kind == typeVPG:
		r.scope.assign("annotations", r.annotation(), holder)
	case holder == "":
		delete(s.reservations, r)
	default:
		s.reservations[r] = holder
	}
}

func (s *Sim) checkUnique(vmi *object, b *binding) *refusal {
	// In service-provider style, R21 does not recognise a VMI's own reservation.
	forgetful := s.options.Dialect != R2011 && !enterprise(b.fabric)
	for r, want := range s.needs(vmi, b.fabric, b.vpg) {
		holder := s.holder(r)
		if holder == "" || holder == want && !forgetful {
			continue
		}
		if r.scope == b.fabric && s.options.Dialect == R2011 && !s.othersNeed(vmi.uuid, r) {
			continue
		}
		vlan, _ := vlanOf(vmi)
		return invalid("VLAN %d or network %s is already in use in the %s", vlan, vmi.targets(typeVN)[0].leaf(), r.scope.kind)
	}
	return nil
}

// othersNeed reports whether any other VMI has a reservation in a whole fabric.
// R2011 works that out from the VPGs each time.
func (s *Sim) othersNeed(uuid string, r reservation) bool {
	for vpg := range r.scope.children {
		for _, vmi := range vpg.targets(typeVMI) {
			if _, needs := s.needs(vmi, r.scope, vpg)[r]; needs && vmi.uuid != uuid {
				return true
			}
		}
	}
	return false
}

func (s *Sim) reserve(vmi, vpg *object) {
	for r, holder := range s.needs(vmi, vpg.parent, vpg) {
		s.hold(r, holder)
	}
}

// release frees a VMI's reservations, which it finds through the VPG's
// reference: without that they leak. R21.4 frees those of the whole fabric even
// if other VMIs still need them.
func (s *Sim) release(vmi *object) {
	for _, vpg := range s.sources(vmi, typeVPG) {
		for r, holder := range s.needs(vmi, vpg.parent, vpg) {
			if s.holder(r) == holder && (r.scope == vpg || s.options.Dialect != R2011) {
				s.hold(r, "")
			}
		}
	}
}
