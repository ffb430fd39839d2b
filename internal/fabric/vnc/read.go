package vnc

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	cloudv1 "github.com/selvage-project/selvage/apis/cloud/v1alpha1"
	fabricv1 "github.com/selvage-project/selvage/apis/fabric/v1alpha1"
	"github.com/selvage-project/selvage/internal/cloud"
	"github.com/selvage-project/selvage/internal/fabric"
)

const (
	pageLimit = "1000"
	// maxInURL is how many UUIDs a query may name before it goes in a body.
	maxInURL = 25

	markFields       = "id_perms,annotations"
	bundleFields     = markFields + ",physical_interface_refs,virtual_machine_interface_refs"
	attachmentFields = markFields + ",virtual_network_refs,virtual_machine_interface_properties,virtual_machine_interface_bindings"
)

// Read implements fabric.API with six lists, whatever the size of the fabric.
func (c *Client) Read(ctx context.Context) (*fabric.State, error) {
	fabrics, err := c.list(ctx, typeFabric, "fabric_enterprise_style,disable_vlan_vn_uniqueness_check")
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(fabrics, func(f resource) bool { return f.Name.leaf() == c.fabric })
	if i < 0 {
		return nil, cloud.Refusalf(fabricv1.ReasonNoFabric, "Contrail shows no fabric named %q. Check the name, and that the user has the admin role.", c.fabric)
	}
	state := &fabric.State{Name: c.fabric, Unique: fabrics[i].Enterprise && !fabrics[i].Unchecked, Networks: map[string]fabric.Object{}}
	if err := c.readCables(ctx, state); err != nil {
		return nil, err
	}
	if err := c.readVLANs(ctx, state); err != nil {
		return nil, err
	}
	networks, err := c.list(ctx, typeNetwork, markFields)
	for _, n := range networks {
		state.Networks[n.UUID] = n.object()
	}
	return state, err
}

// readCables finds every mapping from a host's NIC to a switch port. It reads no
// node, since those can hold a host's password.
func (c *Client) readCables(ctx context.Context, state *fabric.State) error {
	switches, err := c.list(ctx, typeSwitch, "fabric_refs")
	if err != nil {
		return err
	}
	ours := map[string]bool{} // It lacks the switches that are in no fabric.
	for _, s := range switches {
		if len(s.Fabrics) > 0 {
			ours[s.Name.leaf()] = slices.ContainsFunc(s.Fabrics, func(r ref) bool { return r.To.leaf() == c.fabric })
		}
	}
	nics, err := c.list(ctx, typeHostPort, "esxi_port_info,physical_interface_back_refs")
	if err != nil {
		return err
	}
	state.Elsewhere = map[fabric.Uplink]bool{}
	for _, nic := range nics {
		uplink := fabric.Uplink{Host: nic.Name.parent(), Switch: nic.ESXi.Switch}
		for _, to := range nic.CabledTo {
			if inFabric, listed := ours[to.port().Switch]; inFabric {
				state.Cables = append(state.Cables, fabric.Cable{Uplink: uplink, NIC: nic.Name.leaf(), Port: to.port()})
			} else if listed {
				state.Elsewhere[uplink] = true
			}
		}
	}
	slices.SortFunc(state.Cables, func(a, b fabric.Cable) int { return cmp.Or(comparePorts(a.Port, b.Port), cmp.Compare(a.Host, b.Host)) })
	return nil
}

// readVLANs finds the VLANs on every port. One that cannot be read stays on its
// bundle as a bare UUID, which makes it somebody else's.
func (c *Client) readVLANs(ctx context.Context, state *fabric.State) (err error) {
	if state.Bundles, err = c.ReadBundles(ctx, nil); err != nil {
		return err
	}
	resources, err := c.list(ctx, typeAttachment, attachmentFields)
	if err != nil {
		return err
	}
	all := map[string]fabric.Attachment{}
	for _, r := range resources {
		a := fabric.Attachment{Object: r.object(), VLAN: r.Properties.Tag}
		if a.VLAN == 0 {
			a.VLAN, _ = strconv.Atoi(r.Bindings.get("tor_port_vlan_id")) // One with no number clashes with none.
			a.Native = true
		}
		if len(r.Networks) > 0 {
			a.Network = r.Networks[0].UUID
		}
		all[a.UUID] = a
	}
	loose := maps.Clone(all)
	for _, b := range state.Bundles {
		for i, a := range b.Attachments {
			b.Attachments[i] = cmp.Or(all[a.UUID], a)
			delete(loose, a.UUID)
		}
	}
	state.Loose = slices.SortedFunc(maps.Values(loose), compareAttachments)
	return nil
}

func compareAttachments(a, b fabric.Attachment) int { return cmp.Compare(a.UUID, b.UUID) }

// ReadBundles implements fabric.API. With no UUID it reads them all.
func (c *Client) ReadBundles(ctx context.Context, uuids []string) (map[string]fabric.Bundle, error) {
	resources, err := c.list(ctx, typeBundle, bundleFields, uuids...)
	bundles := map[string]fabric.Bundle{}
	for _, r := range resources {
		b := fabric.Bundle{Object: r.object(), Outside: r.Name.parent() != c.fabric, Implicit: strings.HasPrefix(r.Name.leaf(), "vpg-internal")}
		for _, to := range r.Ports {
			b.Ports = append(b.Ports, to.port())
		}
		for _, to := range r.Attachments {
			b.Attachments = append(b.Attachments, fabric.Attachment{Object: fabric.Object{UUID: to.UUID}})
		}
		slices.SortFunc(b.Ports, comparePorts)
		slices.SortFunc(b.Attachments, compareAttachments)
		bundles[b.UUID] = b
	}
	return bundles, err
}

// list returns the named fields of every resource of a type, or of some. Only a
// missing marker ends the pages: a short or empty one does not.
func (c *Client) list(ctx context.Context, kind, fields string, uuids ...string) (all []resource, err error) {
	query := map[string]string{"fields": fields, "page_marker": "", "page_limit": pageLimit}
	if len(uuids) > 0 {
		query = map[string]string{"fields": fields, "obj_uuids": strings.Join(uuids, ",")}
	}
	for {
		a, err := c.page(ctx, kind, query, len(uuids) > maxInURL)
		if err := check(a, err); err != nil {
			return nil, err
		}
		var page map[string]json.RawMessage
		var resources []resource
		var marker string
		if json.Unmarshal(a.body, &page) != nil || json.Unmarshal(page[kind+"s"], &resources) != nil ||
			page["marker"] != nil && json.Unmarshal(page["marker"], &marker) != nil || marker != "" && marker == query["page_marker"] {
			return nil, failure(cloudv1.ReasonCloudError, "The endpoint does not list "+kind+"s as Contrail's API server does.")
		}
		if all = append(all, resources...); marker == "" {
			return all, nil
		}
		query["page_marker"] = marker
	}
}

func (c *Client) page(ctx context.Context, kind string, query map[string]string, bulk bool) (answer, error) {
	if bulk {
		query["type"] = kind
		return post(ctx, c, "/list-bulk-collection", query)
	}
	values := url.Values{}
	for key, value := range query {
		values.Set(key, value)
	}
	return c.call(ctx, http.MethodGet, "/"+kind+"s?"+values.Encode(), nil)
}
