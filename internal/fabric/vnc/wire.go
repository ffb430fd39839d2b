package vnc

import (
	"cmp"
	"slices"
	"strings"

	cloudv1 "github.com/selvage-project/selvage/apis/cloud/v1alpha1"
	"github.com/selvage-project/selvage/internal/fabric"
)

const (
	typeFabric     = "fabric"
	typeSwitch     = "physical-router"
	typeSwitchPort = "physical-interface"
	typeHostPort   = "port"
	typeNetwork    = "virtual-network"
	typeBundle     = "virtual-port-group"
	typeAttachment = "virtual-machine-interface"

	globalConfig = "default-global-system-config"
	ownerKey     = cloudv1.KeyPrefix + "owner"
	creator      = "selvage"
	cvfmCreator  = "vcenter-fabric-manager"
)

// project holds our networks and attachments, as it did CVFM's.
var project = []string{"default-domain", "admin"}

// A resource has the fields that we use of every type.
type resource struct {
	UUID        string `json:"uuid"`
	Name        name   `json:"fq_name"`
	ParentType  string `json:"parent_type,omitempty"`
	Annotations pairs  `json:"annotations,omitzero"`
	IDPerms     struct {
		Creator string `json:"creator"`
	} `json:"id_perms,omitzero"`

	Enterprise bool `json:"fabric_enterprise_style,omitempty"`
	Unchecked  bool `json:"disable_vlan_vn_uniqueness_check,omitempty"`
	ESXi       struct {
		Switch string `json:"dvs_name"`
	} `json:"esxi_port_info,omitzero"`
	Properties struct {
		Tag int `json:"sub_interface_vlan_tag"`
	} `json:"virtual_machine_interface_properties,omitzero"`
	Bindings pairs `json:"virtual_machine_interface_bindings,omitzero"`

	Fabrics     []ref `json:"fabric_refs,omitempty"`
	CabledTo    []ref `json:"physical_interface_back_refs,omitempty"`
	Ports       []ref `json:"physical_interface_refs,omitempty"`
	Attachments []ref `json:"virtual_machine_interface_refs,omitempty"`
	Networks    []ref `json:"virtual_network_refs,omitempty"`
	Bundles     []ref `json:"virtual_port_group_refs,omitempty"`
}

func (r resource) object() fabric.Object {
	return fabric.Object{UUID: r.UUID, Name: r.Name.leaf(), Owner: r.Annotations.get(ownerKey), CVFM: r.IDPerms.Creator == cvfmCreator}
}

// A name is fully qualified: its parent's, and one more element.
type name []string

func (n name) leaf() string   { return n.up(0) }
func (n name) parent() string { return n.up(1) }

func (n name) up(levels int) string {
	if levels >= len(n) {
		return ""
	}
	return n[len(n)-1-levels]
}

type ref struct {
	To   name   `json:"to"`
	UUID string `json:"uuid"`
	// Attr is always sent, as null: some references need the key.
	Attr *struct{} `json:"attr"`
}

func (r ref) port() fabric.Port {
	return fabric.Port{UUID: r.UUID, Switch: r.To.parent(), Name: r.To.leaf()}
}

func comparePorts(a, b fabric.Port) int {
	return cmp.Or(strings.Compare(a.Switch, b.Switch), strings.Compare(a.Name, b.Name))
}

type pair struct {
	Key   string `json:"key"`
	Value string `json:"value"`
}

type pairs struct {
	Pairs []pair `json:"key_value_pair"`
}

func (p pairs) get(key string) string {
	if i := slices.IndexFunc(p.Pairs, func(p pair) bool { return p.Key == key }); i >= 0 {
		return p.Pairs[i].Value
	}
	return ""
}
