package awssim

import (
	"maps"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	maxTagKey       = 127
	maxTagValue     = 256
	maxTagResources = 1000
)

type tags map[string]string

// reserved reports whether only AWS may set or delete a key. Such tags do not
// count against the quota.
func reserved(key string) bool { return strings.HasPrefix(strings.ToLower(key), "aws:") }

func (t tags) keys() []string { return slices.Sorted(maps.Keys(t)) }

func (t tags) counted() int {
	n := 0
	for key := range t {
		if !reserved(key) {
			n++
		}
	}
	return n
}

// withTags returns have with add laid over it, if the quota allows.
func (r *Region) withTags(have, add tags) (tags, error) {
	all := make(tags, len(have)+len(add))
	maps.Copy(all, have)
	maps.Copy(all, add)
	if quota := r.sim.quotas.TagsPerResource; all.counted() > max(quota, have.counted()) {
		return nil, refuse("TagLimitExceeded", "A resource has at most %d tags", quota)
	}
	return all, nil
}

func parseTags(items []*params) (tags, error) {
	parsed := tags{}
	for _, item := range items {
		key, value := item.text("Key"), item.text("Value")
		_, repeated := parsed[key]
		switch {
		case key == "" || utf8.RuneCountInString(key) > maxTagKey:
			return nil, invalid("A tag key has 1 to %d characters", maxTagKey)
		case utf8.RuneCountInString(value) > maxTagValue:
			return nil, invalid("A tag value has at most %d characters", maxTagValue)
		case reserved(key):
			return nil, invalid("Tag keys that start with 'aws:' are reserved")
		case repeated:
			return nil, invalid("The tag key '%s' is given twice", key)
		}
		parsed[key] = value
	}
	return parsed, nil
}

// tagSpecifications returns the tags that a create call gives each of the
// resource types that it makes.
func (q *request) tagSpecifications(resourceTypes ...string) (map[string]tags, error) {
	byType := map[string]tags{}
	for _, spec := range q.list("TagSpecification") {
		resourceType := spec.text("ResourceType")
		if !slices.Contains(resourceTypes, resourceType) || byType[resourceType] != nil {
			return nil, invalid("'%s' is repeated, or is not a resource type that %s can tag", resourceType, q.call.Action)
		}
		given, err := parseTags(spec.list("Tag"))
		if err != nil {
			return nil, err
		}
		if len(given) == 0 {
			return nil, invalid("A tag specification needs at least one tag")
		}
		if byType[resourceType], err = q.region.withTags(nil, given); err != nil {
			return nil, err
		}
	}
	return byType, nil
}

func createTags(q *request) (reply, error) {
	add, err := parseTags(q.list("Tag"))
	if err != nil {
		return nil, err
	}
	if len(add) == 0 {
		return nil, missing("Tag")
	}
	return done, q.retag(func(have tags) (tags, error) { return q.region.withTags(have, add) })
}

func deleteTags(q *request) (reply, error) {
	items := q.list("Tag")
	if slices.ContainsFunc(items, func(item *params) bool { return reserved(item.text("Key")) }) {
		return nil, invalid("Tag keys that start with 'aws:' are reserved")
	}
	return done, q.retag(func(have tags) (tags, error) {
		left := maps.Clone(have)
		if len(items) == 0 {
			maps.DeleteFunc(left, func(key, _ string) bool { return !reserved(key) })
		}
		for _, item := range items {
			if key := item.text("Key"); !item.has("Value") || item.text("Value") == have[key] {
				delete(left, key)
			}
		}
		return left, nil
	})
}

// retag edits the tags of each resource that the request names.
func (q *request) retag(edit func(tags) (tags, error)) error {
	ids := q.texts("ResourceId")
	if len(ids) == 0 {
		return missing("ResourceId")
	}
	if len(ids) > maxTagResources {
		return invalid("A call tags at most %d resources", maxTagResources)
	}
	for _, id := range ids {
		var err error
		switch prefix, _, _ := strings.Cut(id, "-"); prefix + "-" {
		case groups.idPrefix:
			err = groups.retag(q.region, id, edit)
		case nics.idPrefix:
			err = nics.retag(q.region, id, edit)
		case instances.idPrefix:
			err = instances.retag(q.region, id, edit)
		case vpcs.idPrefix:
			err = vpcs.retag(q.region, id, edit)
		case subnets.idPrefix:
			err = subnets.retag(q.region, id, edit)
		default:
			err = refuse("InvalidID", "The ID '%s' is not valid", id)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (k kind[T]) retag(r *Region, id string, edit func(tags) (tags, error)) error {
	record, err := k.find(r, id)
	if err != nil {
		return err
	}
	changed := *record
	if *k.tags(&changed), err = edit(*k.tags(record)); err != nil {
		return err
	}
	k.table(r).put(id, &changed)
	return nil
}

func (d *document) tagSet(t tags) {
	list(d, "tagSet", t.keys(), func(key string) {
		d.text("key", key)
		d.text("value", t[key])
	})
}

// tagList is tagSet for the services other than EC2.
func (d *document) tagList(name, item string, t tags) {
	listOf(d, name, item, t.keys(), func(key string) {
		d.text("Key", key)
		d.text("Value", t[key])
	})
}
