package vsphere

import (
	"context"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/vmware/govmomi/vapi/rest"
	"github.com/vmware/govmomi/vapi/tags"
	"github.com/vmware/govmomi/vim25"
	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/types"

	"github.com/selvage-project/selvage/internal/policy"
)

// tagBatch is how many VMs one call asks about.
const tagBatch = 2000

// A tagger reads tags, as category: tag. It keeps them until they are old or an
// event says that some changed, so that a migration costs no call.
type tagger struct {
	*server
	maxAge time.Duration

	client      *tags.Manager
	read        time.Time
	lastTagging int32
	byVM        map[string]map[string]string
	tags        map[string]*tags.Tag
	categories  map[string]string
}

// tag gives each VM its tags.
func (t *tagger) tag(ctx context.Context, vms []*policy.Entity, lastTagging int32) error {
	if time.Since(t.read) > t.maxAge {
		t.read, t.byVM, t.tags, t.categories = time.Now(), nil, map[string]*tags.Tag{}, map[string]string{}
	}
	if t.byVM == nil || lastTagging != t.lastTagging {
		t.byVM, t.lastTagging = map[string]map[string]string{}, lastTagging
	}
	var unread []mo.Reference
	for _, vm := range vms {
		if _, ok := t.byVM[vm.ID]; !ok {
			unread = append(unread, types.ManagedObjectReference{Type: kindVM, Value: vm.ID})
		}
	}
	for batch := range slices.Chunk(unread, tagBatch) {
		hadLogin := t.client != nil
		err := t.fetch(ctx, batch)
		if hadLogin && rest.IsStatusError(err, http.StatusUnauthorized) {
			t.signOut(ctx)
			err = t.fetch(ctx, batch)
		}
		if err != nil {
			return err
		}
	}
	for _, vm := range vms {
		vm.Tags = t.byVM[vm.ID]
	}
	return nil
}

func (t *tagger) fetch(ctx context.Context, vms []mo.Reference) error {
	if t.client == nil {
		client := rest.NewClient(&vim25.Client{Client: t.dial()})
		client.Timeout = callTimeout
		if err := client.Login(ctx, t.login); err != nil {
			client.CloseIdleConnections()
			return err
		}
		t.client = tags.NewManager(client)
	}
	attached, err := t.client.ListAttachedTagsOnObjects(ctx, vms)
	if err != nil {
		return err
	}
	found := map[string]map[string]string{}
	for _, vm := range vms {
		found[vm.Reference().Value] = nil
	}
	for _, a := range attached {
		if found[a.ObjectID.Reference().Value], err = t.names(ctx, a.TagIDs); err != nil {
			return err
		}
	}
	maps.Copy(t.byVM, found)
	return nil
}

// names looks up tags. Several of one category are sorted and joined by commas.
func (t *tagger) names(ctx context.Context, ids []string) (map[string]string, error) {
	lists := map[string][]string{}
	for _, id := range ids {
		if t.tags[id] == nil {
			tag, err := t.client.GetTag(ctx, id)
			if err != nil {
				return nil, err
			}
			t.tags[id] = tag
		}
		tag := t.tags[id]
		if t.categories[tag.CategoryID] == "" {
			category, err := t.client.GetCategory(ctx, tag.CategoryID)
			if err != nil {
				return nil, err
			}
			t.categories[tag.CategoryID] = category.Name
		}
		category := t.categories[tag.CategoryID]
		lists[category] = append(lists[category], tag.Name)
	}
	out := map[string]string{}
	for category, list := range lists {
		slices.Sort(list)
		out[category] = strings.Join(list, ",")
	}
	return out, nil
}

func (t *tagger) signOut(ctx context.Context) {
	if t.client == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), signOutTimeout)
	defer cancel()
	_ = t.client.Logout(ctx) // It may have ended already.
	t.client.CloseIdleConnections()
	t.client = nil
}
