package vncsim

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

type wireRef struct {
	To   []string        `json:"to"`
	UUID string          `json:"uuid"`
	Attr json.RawMessage `json:"attr"`
}

func (s *Sim) find(kind, uuid string) (*object, *refusal) {
	if o := s.objects[uuid]; o != nil && (kind == "" || o.kind == kind) {
		return o, nil
	}
	return nil, refuse(http.StatusNotFound, "No %s object found for id %s", kind, uuid)
}

func identity(o *object) fields {
	return fields{"uuid": encode(o.uuid), "fq_name": encode(o.name), "href": encode(o.href())}
}

// A view says which parts of an object are shown, beyond the named fields.
type view struct {
	own, backRefs, children bool
	named                   []string
}

func (s *Sim) render(o *object, v view, user User) fields {
	out, lists := identity(o), map[string][]wireRef{}
	if v.own && o.parent != nil {
		out["parent_type"], out["parent_uuid"] = encode(o.parent.kind), encode(o.parent.uuid)
	}
	for name, value := range o.properties {
		if v.own || slices.Contains(v.named, name) {
			out[name] = value
		}
	}
	add := func(shown bool, suffix string, other *object, attr json.RawMessage) {
		if name := field(other.kind) + suffix; user.sees(other) && (shown || slices.Contains(v.named, name)) {
			lists[name] = append(lists[name], wireRef{other.name, other.uuid, attr})
		}
	}
	for _, r := range o.refs {
		add(v.own, "_refs", r.to, r.attr)
	}
	for _, from := range sorted(maps.Keys(s.referrers[o.uuid])) {
		add(v.backRefs, "_back_refs", from, nil)
	}
	for _, child := range sorted(maps.Keys(o.children)) {
		add(v.children, "s", child, nil)
	}
	for name, list := range lists {
		out[name] = encode(list)
	}
	return out
}

func split(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return r == ',' })
}

func (s *Sim) read(kind string, r request) (json.RawMessage, *refusal) {
	o, no := s.find(kind, r.PathValue("uuid"))
	if no != nil {
		return nil, no
	}
	if !r.user.sees(o) {
		return nil, refuse(http.StatusForbidden, "Permission Denied")
	}
	q := r.URL.Query()
	v := view{named: split(q.Get("fields"))}
	if len(v.named) == 0 {
		v = view{own: true, backRefs: !q.Has("exclude_back_refs"), children: !q.Has("exclude_children")}
	}
	return encode(map[string]fields{kind: s.render(o, v, r.user)}), nil
}

func (s *Sim) nameToID(r request) (json.RawMessage, *refusal) {
	body := decode[fields](r.body)
	o := s.named(decode[string](body["type"]), decode[[]string](body["fq_name"])...)
	if o == nil {
		return nil, refuse(http.StatusNotFound, "Name %s not found", body["fq_name"])
	}
	return encode(fields{"uuid": encode(o.uuid)}), nil
}

func (s *Sim) listByQuery(kind string, r request) (json.RawMessage, *refusal) {
	const maxRequestLine = 8192
	if len(r.URL.RawQuery) > maxRequestLine {
		return nil, refuse(http.StatusRequestURITooLong, "Request line too long")
	}
	return s.list(kind, r.URL.Query(), r.user)
}

func (s *Sim) listBulk(r request) (json.RawMessage, *refusal) {
	q := url.Values{}
	for key, value := range decode[fields](r.body) {
		switch value[0] {
		case '[':
			return nil, refuse(http.StatusInternalServerError, "%s must be a comma-separated string", key)
		case '"':
			q.Set(key, decode[string](value))
		default:
			q.Set(key, string(value))
		}
	}
	if _, ok := schemas[q.Get("type")]; !ok {
		return nil, refuse(http.StatusNotFound, "Resource type %q not found", q.Get("type"))
	}
	return s.list(q.Get("type"), q, r.user)
}

func (s *Sim) list(kind string, q url.Values, user User) (json.RawMessage, *refusal) {
	objects, answer := slices.DeleteFunc(s.all(kind), func(o *object) bool { return !selected(o, q) }), fields{}
	if q.Has("page_marker") {
		limit, err := strconv.Atoi(cmp.Or(q.Get("page_limit"), "256"))
		if err != nil || limit < 1 {
			return nil, invalid("Invalid page_limit %q", q.Get("page_limit"))
		}
		limit = min(limit, cmp.Or(s.options.MaxPage, limit))
		after := strings.TrimPrefix(q.Get("page_marker"), "after:")
		objects = slices.DeleteFunc(objects, func(o *object) bool { return o.uuid <= after })
		if answer["marker"] = nil; len(objects) >= limit {
			objects = objects[:limit]
			answer["marker"] = encode("after:" + objects[limit-1].uuid)
		}
	}

	// Filters and permissions apply to a page, so they can leave it short or empty.
	items, v := []json.RawMessage{}, view{own: strings.EqualFold(q.Get("detail"), "true"), named: split(q.Get("fields"))}
	for _, o := range objects {
		switch {
		case !user.sees(o) || !passes(o, q.Get("filters")):
		case v.own:
			items = append(items, encode(map[string]fields{kind: s.render(o, v, user)}))
		default:
			items = append(items, encode(s.render(o, v, user)))
		}
	}
	answer[kind+"s"] = encode(items)
	return encode(answer), nil
}

func selected(o *object, q url.Values) bool {
	allows := func(parameter string, test func(uuid string) bool) bool {
		return q.Get(parameter) == "" || slices.ContainsFunc(split(q.Get(parameter)), test)
	}
	return allows("obj_uuids", func(uuid string) bool { return uuid == o.uuid }) &&
		allows("parent_id", func(uuid string) bool { return o.parent != nil && o.parent.uuid == uuid }) &&
		allows("back_ref_id", func(uuid string) bool {
			return slices.ContainsFunc(o.refs, func(r ref) bool { return r.to.uuid == uuid })
		})
}

// passes ORs the filters of one key and ANDs the keys. It ignores what is not a property.
func passes(o *object, filters string) bool {
	met := map[string]bool{}
	for _, filter := range split(filters) {
		if key, value, _ := strings.Cut(filter, "=="); schemas[o.kind].has(key) {
			met[key] = met[key] || string(o.properties[key]) == value
		}
	}
	return !slices.Contains(slices.Collect(maps.Values(met)), false)
}
