package vnc

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"

	"github.com/selvage-project/selvage/internal/fabric"
)

// Apply implements fabric.API.
func (c *Client) Apply(ctx context.Context, change fabric.Change) error {
	switch change.Op {
	case fabric.MarkNetwork:
		return c.mark(ctx, change.Network)
	case fabric.MarkBundle:
		return c.mark(ctx, change.Bundle.Object)
	case fabric.MarkAttachment:
		return c.mark(ctx, change.Attachment.Object)
	case fabric.CreateNetwork:
		return c.create(ctx, typeNetwork, newResource(change.Network, "project", project...))
	case fabric.CreateBundle:
		return c.create(ctx, typeBundle, newResource(change.Bundle.Object, typeFabric, globalConfig, c.fabric))
	case fabric.AddPort:
		return c.referToPort(ctx, "ADD", change)
	case fabric.RemovePort:
		return c.referToPort(ctx, "DELETE", change)
	case fabric.AddVLAN:
		return c.addVLAN(ctx, change)
	case fabric.RemoveVLAN:
		return c.removeVLAN(ctx, change)
	case fabric.DeleteBundle:
		return check(c.remove(ctx, typeBundle, change.Bundle.UUID))
	default:
		return check(c.remove(ctx, typeNetwork, change.Network.UUID))
	}
}

func newResource(o fabric.Object, parentType string, parent ...string) resource {
	r := resource{UUID: o.UUID, Name: append(slices.Clone(parent), o.Name), ParentType: parentType, Annotations: pairs{[]pair{{ownerKey, o.Owner}}}}
	r.IDPerms.Creator = creator
	return r
}

func (c *Client) create(ctx context.Context, kind string, r resource) error {
	a, err := post(ctx, c, "/"+kind+"s", map[string]resource{kind: r})
	if a.replayed && a.status == http.StatusConflict && bytes.Contains(a.body, []byte(r.UUID)) {
		return nil
	}
	return check(a, err)
}

// remove deletes a resource. One that has gone already counts as deleted.
func (c *Client) remove(ctx context.Context, kind, uuid string) (answer, error) {
	a, err := c.call(ctx, http.MethodDelete, "/"+kind+"/"+url.PathEscape(uuid), nil)
	if a.status == http.StatusNotFound {
		a.status = http.StatusOK
	}
	return a, err
}

// mark sets one annotation. R2011 keeps its own records in the others.
func (c *Client) mark(ctx context.Context, o fabric.Object) error {
	type update struct {
		Field     string `json:"field"`
		Operation string `json:"operation"`
		Position  string `json:"position"`
		Value     pair   `json:"value"`
	}
	return check(post(ctx, c, "/prop-collection-update", struct {
		UUID    string   `json:"uuid"`
		Updates []update `json:"updates"`
	}{o.UUID, []update{{"annotations", "set", ownerKey, pair{ownerKey, o.Owner}}}}))
}

func (c *Client) referToPort(ctx context.Context, operation string, change fabric.Change) error {
	return check(post(ctx, c, "/ref-update", struct {
		Type      string    `json:"type"`
		UUID      string    `json:"uuid"`
		RefType   string    `json:"ref-type"`
		RefUUID   string    `json:"ref-uuid"`
		Operation string    `json:"operation"`
		Attr      *struct{} `json:"attr"`
	}{typeBundle, change.Bundle.UUID, typeSwitchPort, change.Port.UUID, operation, nil}))
}

// addVLAN names the bundle's ports only if it may set them: the server detaches
// every port that a profile leaves out, from every VLAN.
func (c *Client) addVLAN(ctx context.Context, change fabric.Change) error {
	r := newResource(change.Attachment.Object, "project", project...)
	r.Properties.Tag = change.Attachment.VLAN
	r.Networks = []ref{{To: append(slices.Clone(project), change.Network.Name), UUID: change.Network.UUID}}
	r.Bindings.Pairs = []pair{{"vnic_type", "baremetal"}, {"vpg", change.Bundle.Name}}
	if !change.SetsPorts {
		r.Bundles = []ref{{To: name{globalConfig, c.fabric, change.Bundle.Name}, UUID: change.Bundle.UUID}}
		return c.create(ctx, typeAttachment, r)
	}

	type link struct {
		Fabric   string `json:"fabric"`
		Switch   string `json:"switch_info"`
		SwitchID string `json:"switch_id"`
		Port     string `json:"port_id"`
	}
	var links []link
	for _, port := range change.Bundle.Ports {
		links = append(links, link{c.fabric, port.Switch, port.Name, port.Name})
	}
	profile, err := json.Marshal(map[string][]link{"local_link_information": links})
	if err != nil {
		return fmt.Errorf("cannot encode the profile: %w", err)
	}
	r.Bindings.Pairs = append(r.Bindings.Pairs, pair{"profile", string(profile)})
	return c.create(ctx, typeAttachment, r)
}

// removeVLAN relaxes a reference that CVFM made, which would block the delete. To
// drop the reference instead would leave the VLAN reserved for good.
func (c *Client) removeVLAN(ctx context.Context, change fabric.Change) error {
	a, err := c.remove(ctx, typeAttachment, change.Attachment.UUID)
	if a.status != http.StatusConflict || change.Bundle.UUID == "" {
		return check(a, err)
	}
	if err := check(post(ctx, c, "/ref-relax-for-delete", map[string]string{"uuid": change.Bundle.UUID, "ref-uuid": change.Attachment.UUID})); err != nil {
		return err
	}
	return check(c.remove(ctx, typeAttachment, change.Attachment.UUID))
}
