package vncsim

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"

	"github.com/google/uuid"
)

// A Port is a switch and one of its interfaces, with a space between: "leaf1 xe-0/0/1".
type Port string

func (p Port) parts() (router, name string) {
	router, name, _ = strings.Cut(string(p), " ")
	return router, name
}

// A Style is how a fabric relates VLANs to networks.
type Style string

// The styles. Unchecked is Enterprise with disable_vlan_vn_uniqueness_check.
const (
	Enterprise      Style = "Enterprise"
	ServiceProvider Style = "ServiceProvider"
	Unchecked       Style = "Unchecked"
)

// AddFabric adds a fabric and its switches.
func (s *Sim) AddFabric(name string, style Style, switches ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	fabric := s.seed(typeFabric, globalConfig, name)
	if style != ServiceProvider {
		fabric.properties["fabric_enterprise_style"] = encode(true)
		fabric.properties["disable_vlan_vn_uniqueness_check"] = encode(style == Unchecked)
	}
	for _, router := range switches {
		s.link(s.seed(typeRouter, globalConfig, router), ref{to: fabric})
	}
}

// Cable records that a host's NIC is an uplink of a distributed switch and leads
// to a port, in place of whatever either led to. An empty port unplugs the NIC.
func (s *Sim) Cable(host, nic, distributedSwitch string, to Port) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.seed(typeNode, globalConfig, host).properties["esxi_info"] = encode(map[string]string{"password": "esxi-secret"})
	port := s.seed(typePort, globalConfig, host, nic)
	port.properties["esxi_port_info"] = encode(map[string]string{"dvs_name": distributedSwitch})
	for _, pi := range s.sources(port, typePI) {
		s.unlink(pi, port)
	}
	if to != "" {
		pi := s.pi(to)
		for _, old := range pi.targets(typePort) {
			s.unlink(pi, old)
		}
		s.link(pi, ref{to: port})
	}
}

func (s *Sim) pi(p Port) *object {
	router, name := p.parts()
	return s.seed(typePI, globalConfig, router, strings.ReplaceAll(name, ":", "_"))
}

// Do makes a call as an administrator. It is not counted, and has no fault.
func (s *Sim) Do(method, path string, body []byte) (status int, answer string) {
	w := httptest.NewRecorder()
	s.ServeHTTP(w, httptest.NewRequestWithContext(context.WithValue(context.Background(), ownCall{}, true), method, path, bytes.NewReader(body)))
	return w.Code, w.Body.String()
}

// A VLAN is one that somebody other than Selvage configures.
type VLAN struct {
	Fabric string
	Ports  []Port
	// Group names the VPG. If it is empty, the server makes one.
	Group   string
	Network string
	Tag     int
	Native  bool

	// PortGroupKey, if set, has it made as CVFM does: with CVFM's creator and
	// UUIDs, and with a VMI that is created bare, attached and then bound.
	PortGroupKey string
	// Steps, if set, stops CVFM after that many of those three steps.
	Steps int
}

// Configure adds a VLAN through the API, with whatever else it needs.
func (s *Sim) Configure(v VLAN) error {
	c := &configuration{Sim: s, VLAN: v}
	network := c.create(typeVN, v.PortGroupKey, fields{}, "default-domain", "admin", v.Network)
	bindings, links, group := []pair{{"vnic_type", "baremetal"}}, []map[string]string{}, ""
	if v.Group != "" {
		group = c.create(typeVPG, v.Group, fields{}, globalConfig, v.Fabric, v.Group)
		bindings = append(bindings, pair{"vpg", v.Group})
	}
	for _, p := range v.Ports {
		s.mu.Lock()
		pi := s.pi(p)
		s.mu.Unlock()
		router, name := p.parts()
		links = append(links, map[string]string{"fabric": v.Fabric, "switch_info": router, "switch_id": name, "port_id": name})
		if group != "" {
			c.refer(group, typePI, pi.uuid)
		}
	}
	bindings = append(bindings, pair{"profile", string(encode(map[string][]map[string]string{"local_link_information": links}))})

	body := fields{"virtual_network_refs": encode([]wireRef{{UUID: network}}), propProperties: encode(tagged{v.Tag})}
	if v.Native {
		delete(body, propProperties)
		bindings = append(bindings, pair{"tor_port_vlan_id", fmt.Sprint(v.Tag)})
	}
	if v.PortGroupKey == "" {
		body[propBindings] = encode(pairs{bindings})
		c.create(typeVMI, "", body, "default-domain", "admin", "manual-"+uuid.NewString())
		return c.err
	}
	_, portGroup, _ := strings.Cut(v.Network, "_")
	name := v.Group + "_" + portGroup
	vmi := c.create(typeVMI, name, body, "default-domain", "admin", name)
	if v.Steps != 1 {
		c.refer(group, typeVMI, vmi)
	}
	if v.Steps == 0 {
		c.do(http.MethodPut, "/"+typeVMI+"/"+vmi, encode(map[string]fields{typeVMI: {propBindings: encode(pairs{bindings})}}))
	}
	return c.err
}

// A configuration is a series of calls that stops at the first failure.
type configuration struct {
	*Sim
	VLAN
	err error
}

func (c *configuration) do(method, path string, body json.RawMessage) {
	if c.err != nil {
		return
	}
	if status, answer := c.Do(method, path, body); status != http.StatusOK {
		c.err = fmt.Errorf("%s %s: %d %s", method, path, status, strings.TrimSpace(answer))
	}
}

// create returns the UUID of an object, which it makes if it is missing.
func (c *configuration) create(kind, seed string, body fields, name ...string) string {
	c.mu.Lock()
	o := c.named(kind, name...)
	c.mu.Unlock()
	if o != nil {
		return o.uuid
	}
	id := uuid.NewString()
	if c.PortGroupKey != "" {
		id = uuid.NewMD5(uuid.NameSpaceDNS, []byte(seed)).String()
		body["id_perms"] = encode(map[string]string{"creator": "vcenter-fabric-manager"})
	}
	body["uuid"], body["fq_name"], body["parent_type"] = encode(id), encode(name), encode(schemas[kind].parent)
	c.do(http.MethodPost, "/"+kind+"s", encode(map[string]fields{kind: body}))
	return id
}

func (c *configuration) refer(vpg, kind, target string) {
	c.do(http.MethodPost, "/ref-update", fmt.Appendf(nil,
		`{"type":%q,"uuid":%q,"ref-type":%q,"ref-uuid":%q,"operation":"ADD","attr":null}`, typeVPG, vpg, kind, target))
}

// Ports holds the sorted VLANs of each port that has any.
type Ports map[Port][]int

// Ports returns what the switches would be configured with.
func (s *Sim) Ports() Ports {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.ports()
}

func (s *Sim) ports() Ports {
	ports := Ports{}
	for _, vpg := range s.all(typeVPG) {
		for _, pi := range vpg.targets(typePI) {
			port := Port(pi.parent.leaf() + " " + pi.leaf())
			for _, vmi := range vpg.targets(typeVMI) {
				vlan, _ := vlanOf(vmi)
				ports[port] = append(ports[port], vlan)
			}
			slices.Sort(ports[port])
		}
	}
	return ports
}

// An Object is a VPG, a VMI or a virtual network, in brief.
type Object struct {
	Type, Name, UUID string
	// Network is the name of a VMI's virtual network.
	Network string
}

// Objects returns every VPG, VMI and virtual network, by type and name.
func (s *Sim) Objects() (objects []Object) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, o := range slices.Concat(s.all(typeVMI), s.all(typeVN), s.all(typeVPG)) {
		brief := Object{Type: o.kind, Name: o.leaf(), UUID: o.uuid}
		for _, network := range o.targets(typeVN) {
			brief.Network = network.leaf()
		}
		objects = append(objects, brief)
	}
	slices.SortFunc(objects, func(a, b Object) int { return cmp.Or(cmp.Compare(a.Type, b.Type), cmp.Compare(a.Name, b.Name)) })
	return objects
}
