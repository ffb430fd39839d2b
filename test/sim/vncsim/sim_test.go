package vncsim

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
)

// A desk is a fabric whose VPG g1 has VLAN 10 of network n1 on "leaf1 p1".
type desk struct{ *Sim }

func newDesk(t *testing.T, dialect Dialect, style Style) desk {
	d := desk{New(Options{Dialect: dialect})}
	d.AddFabric("f", style, "leaf1")
	if err := d.add("g1", "n1", 10, "leaf1 p1"); err != nil {
		t.Fatal(err)
	}
	return d
}

func (d desk) add(group, network string, tag int, ports ...Port) error {
	return d.Configure(VLAN{Fabric: "f", Group: group, Network: network, Tag: tag, Ports: ports})
}

func (d desk) call(method, path, body string) error {
	if status, answer := d.Do(method, path, []byte(body)); status != http.StatusOK {
		return fmt.Errorf(": %d %s", status, answer)
	}
	return nil
}

func (d desk) first(kind string) string { return d.all(kind)[0].href() }

func (d desk) vmi(fields string) error {
	return d.call(http.MethodPost, "/virtual-machine-interfaces", `{"virtual-machine-interface":{"parent_type":"project","fq_name":["default-domain","admin","x"]`+fields+`}}`)
}

const onN1 = `,"virtual_network_refs":[{"to":["default-domain","admin","n1"]}]`

func bound(vpg string, links ...string) string {
	return fmt.Sprintf(`,%q:{"key_value_pair":[{"key":"vnic_type","value":"baremetal"},{"key":"vpg","value":%q},{"key":"profile","value":%q}]}`,
		propBindings, vpg, `{"local_link_information":[`+strings.Join(links, ",")+`]}`)
}

func link(fabric, port string) string {
	return fmt.Sprintf(`{"fabric":%q,"switch_info":"leaf1","port_id":%q}`, fabric, port)
}

// rebind writes the desk's VMI again, with a tag if one is given.
func (d desk) rebind(tag int) error {
	vmi := d.named(typeVPG, globalConfig, "f", "g1").targets(typeVMI)[0]
	fields := bound("g1", link("f", "p1"))[1:]
	if tag != 0 {
		fields += fmt.Sprintf(`,%q:{"sub_interface_vlan_tag":%d}`, propProperties, tag)
	}
	return d.call(http.MethodPut, vmi.href(), `{"virtual-machine-interface":{`+fields+`}}`)
}

func TestRules(t *testing.T) {
	for name, tc := range map[string]struct {
		style      Style
		try        func(desk) error
		r2011, r21 int
	}{
		"PIsInCreate": {Enterprise, func(d desk) error {
			return d.call(http.MethodPost, "/virtual-port-groups", `{"virtual-port-group":{"parent_type":"fabric","fq_name":["`+globalConfig+`","f","x"],
				"physical_interface_refs":[{"to":["`+globalConfig+`","leaf1","p1"],"attr":null}]}}`)
		}, 400, 400},
		"ReservedName":     {Enterprise, func(d desk) error { return d.add("my-vpg-internal", "n1", 10, "leaf1 p2") }, 400, 400},
		"ColonInName":      {Enterprise, func(d desk) error { return d.add("g2", "n:2", 20, "leaf1 p2") }, 400, 400},
		"PITaken":          {Enterprise, func(d desk) error { return d.add("g2", "n1", 10, "leaf1 p1") }, 400, 400},
		"TwoFabrics":       {Enterprise, func(d desk) error { return d.vmi(onN1 + bound("g1", link("f", "p1"), link("other", "p1"))) }, 400, 400},
		"UnknownPI":        {Enterprise, func(d desk) error { return d.vmi(onN1 + bound("g1", link("f", "p9"))) }, 404, 404},
		"UnknownVPG":       {Enterprise, func(d desk) error { return d.vmi(onN1 + bound("g9", link("f", "p1"))) }, 404, 404},
		"NoNetwork":        {Enterprise, func(d desk) error { return d.vmi("") }, 500, 500},
		"UnknownNestedKey": {Enterprise, func(d desk) error { return d.vmi(onN1 + `,"id_perms":{"x":1}`) }, 400, 400},
		"TagTooHigh":       {Enterprise, func(d desk) error { return d.add("g1", "n2", 4095, "leaf1 p1") }, 400, 400},
		"SecondUntagged": {ServiceProvider, func(d desk) error {
			_ = d.add("g1", "n2", 0, "leaf1 p1")
			return d.add("g1", "n3", 0, "leaf1 p1")
		}, 400, 400},
		"SamePairTwice":      {ServiceProvider, func(d desk) error { return d.add("g1", "n1", 10, "leaf1 p1") }, 400, 400},
		"ProviderSharesVLAN": {ServiceProvider, func(d desk) error { return d.add("g2", "n2", 10, "leaf1 p2") }, 200, 200},
		"VLANOfTwoNetworks":  {Enterprise, func(d desk) error { return d.add("g2", "n2", 10, "leaf1 p2") }, 400, 400},
		"NetworkOfTwoVLANs":  {Enterprise, func(d desk) error { return d.add("g2", "n1", 20, "leaf1 p2") }, 400, 400},
		"UncheckedInFabric":  {Unchecked, func(d desk) error { return d.add("g2", "n2", 10, "leaf1 p2") }, 200, 200},
		"UncheckedOnVPG":     {Unchecked, func(d desk) error { return d.add("g1", "n2", 10, "leaf1 p1") }, 400, 200},
		"DeleteVPGInUse":     {Enterprise, func(d desk) error { return d.call(http.MethodDelete, d.first(typeVPG), "") }, 400, 409},
		"DeleteNetworkInUse": {Enterprise, func(d desk) error { return d.call(http.MethodDelete, d.first(typeVN), "") }, 409, 409},
		"RepeatedUpdate":     {ServiceProvider, func(d desk) error { return d.rebind(10) }, 200, 400},
		"BindingsOnlyUpdate": {ServiceProvider, func(d desk) error { return d.rebind(0) }, 200, 200},
		"RetagOfSharedNetwork": {Enterprise, func(d desk) error {
			_ = d.add("g2", "n1", 10, "leaf1 p2")
			return d.rebind(20)
		}, 400, 200},
		"ForgottenReservation": {Enterprise, func(d desk) error {
			_ = d.add("g2", "n1", 10, "leaf1 p2")
			_ = d.call(http.MethodDelete, d.first(typeVMI), "")
			return d.add("g3", "n2", 10, "leaf1 p3")
		}, 400, 200},
		"TooManyAggregates": {Enterprise, func(d desk) (err error) {
			for n := 0; n <= maxAggregates && err == nil; n++ {
				err = d.add(fmt.Sprint("b", n), "n1", 10, Port(fmt.Sprint("leaf1 a", n)), Port(fmt.Sprint("leaf1 b", n)))
			}
			return err
		}, 400, 400},
	} {
		for dialect, want := range map[Dialect]int{R2011: tc.r2011, R21: tc.r21} {
			t.Run(name+"/"+string(dialect), func(t *testing.T) {
				err := tc.try(newDesk(t, dialect, tc.style))
				if (err == nil) != (want == http.StatusOK) || err != nil && !strings.Contains(err.Error(), fmt.Sprintf(": %d ", want)) {
					t.Errorf("want %d, got: %v", want, err)
				}
			})
		}
	}
}

func TestProfileOverwritesPorts(t *testing.T) {
	d := newDesk(t, R21, Enterprise)
	if err := d.add("g1", "n2", 20, "leaf1 p2"); err != nil {
		t.Fatal(err)
	}
	if got := fmt.Sprint(d.Ports()); got != "map[leaf1 p2:[10 20]]" {
		t.Errorf("The ports carry %s", got)
	}
}
