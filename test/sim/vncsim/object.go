package vncsim

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
)

const globalConfig = "default-global-system-config"

const (
	typeFabric = "fabric"
	typeNode   = "node"
	typePort   = "port"
	typeRouter = "physical-router"
	typePI     = "physical-interface"
	typeVPG    = "virtual-port-group"
	typeVN     = "virtual-network"
	typeVMI    = "virtual-machine-interface"
	typeRI     = "routing-instance"
)

// A schema is what the server knows of a type.
type schema struct {
	parent     string
	properties []string
	// refs says, for each type that may be referred to, whether the reference
	// has an attribute.
	refs map[string]bool
}

var schemas = map[string]schema{
	"global-system-config": {},
	"domain":               {},
	"project":              {parent: "domain"},
	typeFabric:             {parent: "global-system-config", properties: []string{"fabric_enterprise_style", "disable_vlan_vn_uniqueness_check"}},
	typeNode:               {parent: "global-system-config", properties: []string{"esxi_info"}},
	typePort:               {parent: typeNode, properties: []string{"esxi_port_info"}},
	typeRouter:             {parent: "global-system-config", refs: map[string]bool{typeFabric: false}},
	typePI:                 {parent: typeRouter, refs: map[string]bool{typePort: false}},
	typeVPG:                {parent: typeFabric, properties: []string{"virtual_port_group_user_created"}, refs: map[string]bool{typePI: true, typeVMI: false}},
	typeVN:                 {parent: "project"},
	typeRI:                 {parent: typeVN},
	typeVMI: {
		parent:     "project",
		properties: []string{"virtual_machine_interface_properties", "virtual_machine_interface_bindings", "virtual_machine_interface_mac_addresses"},
		refs:       map[string]bool{typeVN: false, typeVPG: true, typeRI: true},
	},
}

func (s schema) has(property string) bool {
	return slices.Contains(s.properties, property) || slices.Contains([]string{"id_perms", "perms2", "annotations", "display_name"}, property)
}

// nestedKeys lists the keys that each structured property may have.
var nestedKeys = map[string][]string{
	"id_perms":                                {"creator", "enable", "description", "user_visible", "permissions", "uuid", "created", "last_modified"},
	"annotations":                             {"key_value_pair"},
	"esxi_port_info":                          {"dvs_name"},
	"virtual_machine_interface_properties":    {"sub_interface_vlan_tag", "service_interface_type", "local_preference"},
	"virtual_machine_interface_bindings":      {"key_value_pair"},
	"virtual_machine_interface_mac_addresses": {"mac_address"},
}

// fields is an object as it is on the wire.
type fields map[string]json.RawMessage

type object struct {
	kind, uuid string
	name       []string
	parent     *object
	children   map[*object]bool
	properties fields
	refs       []ref
}

type ref struct {
	to   *object
	attr json.RawMessage
	// relaxed says that it does not keep its target from being deleted.
	relaxed bool
}

func (o *object) leaf() string { return o.name[len(o.name)-1] }
func (o *object) href() string { return "/" + o.kind + "/" + o.uuid }

// targets returns the objects of one type that o refers to.
func (o *object) targets(kind string) (out []*object) {
	for _, r := range o.refs {
		if r.to.kind == kind {
			out = append(out, r.to)
		}
	}
	return out
}

// sources returns the objects of one type that refer to o.
func (s *Sim) sources(o *object, kind string) []*object {
	return slices.DeleteFunc(sorted(maps.Keys(s.referrers[o.uuid])), func(from *object) bool { return from.kind != kind })
}

func sorted(objects func(func(*object) bool)) []*object {
	return slices.SortedFunc(objects, func(a, b *object) int { return strings.Compare(a.uuid, b.uuid) })
}

func (s *Sim) all(kind string) []*object {
	return sorted(func(yield func(*object) bool) {
		for _, o := range s.objects {
			if o.kind == kind && !yield(o) {
				return
			}
		}
	})
}

func nameKey(kind string, name []string) string { return kind + "\x00" + strings.Join(name, "\x00") }

func (s *Sim) named(kind string, name ...string) *object { return s.names[nameKey(kind, name)] }

func (s *Sim) newUUID() string {
	s.serial++
	return fmt.Sprintf("00000000-0000-4000-8000-%012d", s.serial)
}

// seed returns an object, which it makes without any check if it is missing.
func (s *Sim) seed(kind string, name ...string) *object {
	o := s.named(kind, name...)
	if o == nil {
		o = &object{kind: kind, uuid: s.newUUID(), name: name, properties: fields{}, parent: s.named(schemas[kind].parent, name[:len(name)-1]...)}
		s.insert(o)
	}
	return o
}

func (s *Sim) insert(o *object) {
	s.objects[o.uuid], s.names[nameKey(o.kind, o.name)] = o, o
	o.children = map[*object]bool{}
	if o.parent != nil {
		o.parent.children[o] = true
	}
	for _, r := range o.refs {
		s.link(o, r)
	}
}

func (s *Sim) erase(o *object) {
	for child := range o.children {
		s.erase(child)
	}
	for _, r := range slices.Clone(o.refs) {
		s.unlink(o, r.to)
	}
	for from := range s.referrers[o.uuid] {
		s.unlink(from, o)
	}
	if o.parent != nil {
		delete(o.parent.children, o)
	}
	delete(s.objects, o.uuid)
	delete(s.names, nameKey(o.kind, o.name))
}

func (s *Sim) link(from *object, r ref) {
	if i := slices.IndexFunc(from.refs, func(old ref) bool { return old.to == r.to }); i >= 0 {
		from.refs[i].attr = r.attr
	} else {
		from.refs = append(from.refs, r)
	}
	if s.referrers[r.to.uuid] == nil {
		s.referrers[r.to.uuid] = map[*object]bool{}
	}
	s.referrers[r.to.uuid][from] = true
}

func (s *Sim) unlink(from, to *object) {
	from.refs = slices.DeleteFunc(from.refs, func(r ref) bool { return r.to == to })
	delete(s.referrers[to.uuid], from)
}

// field turns a type's name into a field's.
func field(kind string) string { return strings.ReplaceAll(kind, "-", "_") }

// encode is for values that cannot fail to be encoded.
func encode[T any](value T) json.RawMessage {
	data, _ := json.Marshal(value)
	return data
}

// decode returns the zero value for what is absent or of another shape.
func decode[T any](data json.RawMessage) (value T) {
	_ = json.Unmarshal(data, &value)
	return value
}

type pair struct {
	Key   string `json:"key"`
	Value string `json:"value"`
}

type pairs struct {
	Pairs []pair `json:"key_value_pair"`
}

// lookup returns a key's value in one of an object's maps.
func (o *object) lookup(property, key string) string {
	for _, p := range decode[pairs](o.properties[property]).Pairs {
		if p.Key == key {
			return p.Value
		}
	}
	return ""
}

// assign sets a key in one of an object's maps. An empty value deletes it.
func (o *object) assign(property, key, value string) {
	list := slices.DeleteFunc(decode[pairs](o.properties[property]).Pairs, func(p pair) bool { return p.Key == key })
	if value != "" {
		list = append(list, pair{key, value})
	}
	o.properties[property] = encode(pairs{list})
}

// A refusal is an answer other than 200. Its text is plain.
type refusal struct {
	status int
	text   string
}

func refuse(status int, format string, args ...any) *refusal {
	return &refusal{status, fmt.Sprintf(format, args...)}
}

func invalid(format string, args ...any) *refusal {
	return refuse(http.StatusBadRequest, format, args...)
}
