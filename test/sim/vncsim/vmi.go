package vncsim

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"
)

const (
	propBindings   = "virtual_machine_interface_bindings"
	propProperties = "virtual_machine_interface_properties"
)

type tagged struct {
	Tag int `json:"sub_interface_vlan_tag"`
}

// vlanOf returns a VMI's VLAN, and whether it is the port's untagged one.
func vlanOf(vmi *object) (vlan int, untagged bool) {
	if tag := decode[tagged](vmi.properties[propProperties]).Tag; tag != 0 {
		return tag, false
	}
	vlan, _ = strconv.Atoi(vmi.lookup(propBindings, "tor_port_vlan_id"))
	return vlan, true
}

// A binding is where a VMI's bindings put it.
type binding struct {
	fabric *object
	// vpg is nil if the server is to make one.
	vpg *object
	pis []*object
}

// bindingOf returns nil for a VMI that is on no switch port.
func (s *Sim) bindingOf(vmi *object) (*binding, *refusal) {
	profile, name := vmi.lookup(propBindings, "profile"), vmi.lookup(propBindings, "vpg")
	if vmi.lookup(propBindings, "vnic_type") != "baremetal" || profile == "" && name == "" {
		return nil, nil
	}
	if profile == "" {
		vpgs := vmi.targets(typeVPG)
		if len(vpgs) == 0 || vpgs[0].leaf() != name {
			return nil, refuse(http.StatusNotFound, "Virtual port group %s is not found", name)
		}
		if internal(vpgs[0]) || len(vpgs[0].targets(typePI)) == 0 {
			return nil, refuse(http.StatusInternalServerError, "Exception in the hook of the VMI: no physical interface")
		}
		return &binding{vpgs[0].parent, vpgs[0], vpgs[0].targets(typePI)}, nil
	}

	links := decode[struct {
		Links []map[string]string `json:"local_link_information"`
	}](json.RawMessage(profile)).Links
	if len(links) == 0 {
		return nil, invalid("The profile has no local_link_information")
	}
	b := &binding{fabric: s.named(typeFabric, globalConfig, links[0]["fabric"])}
	for _, link := range links {
		if link["fabric"] != links[0]["fabric"] {
			return nil, invalid("Physical interfaces in the same vpg should belong to the same fabric")
		}
		pi := s.named(typePI, globalConfig, link["switch_info"], strings.ReplaceAll(link["port_id"], ":", "_"))
		if pi == nil || b.fabric == nil {
			return nil, refuse(http.StatusNotFound, "Physical interface %s of %s is not found", link["port_id"], link["switch_info"])
		}
		b.pis = append(b.pis, pi)
	}
	if b.vpg = s.named(typeVPG, globalConfig, b.fabric.leaf(), name); b.vpg == nil && name != "" {
		return nil, refuse(http.StatusNotFound, "Virtual port group %s is not found", name)
	}
	return b, s.checkPIs(b.vpg, b.pis)
}

func checkVMI(vmi *object) *refusal {
	if len(vmi.targets(typeVN)) == 0 {
		return refuse(http.StatusInternalServerError, "Exception in the hook of the VMI: no virtual network")
	}
	if vlan, _ := vlanOf(vmi); vlan < 0 || vlan > 4094 {
		return invalid("Invalid sub-interface VLAN tag ID: %d", vlan)
	}
	return nil
}

func (s *Sim) createVMI(vmi *object) *refusal {
	if no := checkVMI(vmi); no != nil {
		return no
	}
	b, no := s.bindingOf(vmi)
	if no == nil && b != nil {
		no = s.checkUnique(vmi, b)
	}
	if no != nil {
		return no
	}

	mac := fmt.Sprintf("02:00:00:00:%02x:%02x", len(s.objects)>>8&0xff, len(s.objects)&0xff)
	if b != nil && vmi.lookup(propBindings, "profile") == "" {
		mac = "00:00:00:00:00:00"
	}
	vmi.properties["virtual_machine_interface_mac_addresses"] = encode(map[string][]string{"mac_address": {mac}})
	vmi.assign(propBindings, "vif_type", "vrouter")
	s.insert(vmi)
	for instance := range vmi.targets(typeVN)[0].children {
		s.link(vmi, ref{to: instance})
	}
	if b != nil {
		s.bind(vmi, b, true)
	}
	return nil
}

// bind puts a VMI on its VPG, whose interfaces become those of the binding.
func (s *Sim) bind(vmi *object, b *binding, reserve bool) {
	if b.vpg == nil {
		b.vpg = s.seed(typeVPG, globalConfig, b.fabric.leaf(), fmt.Sprintf("%s-%d", internalPrefix, s.serial))
		vmi.assign(propBindings, "vpg", b.vpg.leaf())
	}
	s.setPIs(b.vpg, b.pis)
	if s.skipHooks {
		return
	}
	vlan := 0
	if reserve {
		s.reserve(vmi, b.vpg)
		vlan, _ = vlanOf(vmi)
	}
	s.link(b.vpg, ref{to: vmi, relaxed: true})
	if s.options.Dialect != R2011 {
		s.link(vmi, ref{to: b.vpg, attr: encode(map[string]int{"vlan_tag": vlan})})
	}
}

func (s *Sim) updateVMI(vmi, next *object, body fields) *refusal {
	if no := checkVMI(next); no != nil {
		return no
	}
	var b *binding
	if _, given := body[propBindings]; given {
		var no *refusal
		if b, no = s.bindingOf(next); no != nil {
			return no
		}
	}
	if b == nil {
		s.replace(vmi, next)
		return nil
	}

	_, hasTag := body[propProperties]
	checked := hasTag || s.options.Dialect == R2011
	before, _ := vlanOf(vmi)
	after, _ := vlanOf(next)
	if s.options.Dialect != R2011 && hasTag && before != after {
		s.release(vmi)
	}
	if checked {
		if no := s.checkUnique(next, b); no != nil {
			return no
		}
		s.release(vmi)
	}
	s.replace(vmi, next)
	s.bind(vmi, b, checked)
	return nil
}

func (s *Sim) deleteVMI(vmi *object) {
	vpgs := s.sources(vmi, typeVPG)
	if !s.skipHooks {
		s.release(vmi)
	}
	s.erase(vmi)
	for _, vpg := range vpgs {
		if internal(vpg) && len(vpg.targets(typeVMI)) == 0 && !s.skipHooks {
			s.erase(vpg)
		}
	}
}
