package vncsim

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/google/uuid"
)

// parse puts the properties and references of a body into an object.
func (s *Sim) parse(o *object, body fields) *refusal {
	for name, value := range body {
		if !schemas[o.kind].has(name) {
			continue
		}
		for key := range decode[fields](value) {
			if known, structured := nestedKeys[name]; structured && !slices.Contains(known, key) {
				return invalid("Bad property %s: unknown key %s", name, key)
			}
		}
		o.properties[name] = value
	}
	for kind, hasAttr := range schemas[o.kind].refs {
		list, given := body[field(kind)+"_refs"]
		if !given {
			continue
		}
		o.refs = slices.DeleteFunc(o.refs, func(r ref) bool { return r.to.kind == kind })
		for _, r := range decode[[]fields](list) {
			to := s.named(kind, decode[[]string](r["to"])...)
			if id := decode[string](r["uuid"]); id != "" {
				var no *refusal
				if to, no = s.find(kind, id); no != nil {
					return no
				}
			}
			if _, ok := r["attr"]; to == nil || hasAttr && !ok {
				return invalid("Bad reference to %s %s", kind, r["to"])
			}
			o.refs = append(o.refs, ref{to: to, attr: r["attr"]})
		}
	}
	return nil
}

func (s *Sim) create(kind string, r request) (json.RawMessage, *refusal) {
	body := decode[map[string]fields](r.body)[kind]
	o := &object{kind: kind, name: decode[[]string](body["fq_name"]), properties: fields{}}
	o.uuid = cmp.Or(decode[string](body["uuid"]), s.newUUID())
	if len(o.name) == 0 || strings.ContainsAny(o.leaf(), ":<>") || uuid.Validate(o.uuid) != nil {
		return nil, invalid("Bad fq_name or uuid")
	}
	if decode[string](body["parent_type"]) != schemas[kind].parent {
		return nil, invalid("Invalid parent type for %s", kind)
	}
	if o.parent = s.named(schemas[kind].parent, o.name[:len(o.name)-1]...); o.parent == nil {
		return nil, invalid("Parent %q does not exist", o.name[:len(o.name)-1])
	}
	if other := s.named(kind, o.name...); other != nil {
		return nil, refuse(http.StatusConflict, "%q already exists with uuid: %s", o.name, other.uuid)
	}
	if other := s.objects[o.uuid]; other != nil {
		return nil, refuse(http.StatusConflict, "%s already exists with fq_name: %q", o.uuid, other.name)
	}
	if quota, ok := s.options.Quotas[kind]; ok && len(s.all(kind)) >= quota {
		return nil, refuse(http.StatusPreconditionFailed, "quota limit (%d) exceeded for resource %s", quota, field(kind))
	}
	o.properties["display_name"] = encode(o.leaf())
	if no := s.parse(o, body); no != nil {
		return nil, no
	}

	var no *refusal
	switch kind {
	case typeVMI:
		no = s.createVMI(o)
	case typeVPG:
		no = s.createVPG(o)
	case typeVN:
		s.insert(o)
		s.seed(typeRI, append(slices.Clone(o.name), o.leaf())...)
	default:
		s.insert(o)
	}
	answer := identity(o)
	answer["name"], answer["parent_uuid"] = encode(o.leaf()), encode(o.parent.uuid)
	return encode(map[string]fields{kind: answer}), no
}

func creator(o *object) string {
	return decode[struct{ Creator string }](o.properties["id_perms"]).Creator
}

// update replaces each field that is given, whole.
func (s *Sim) update(kind string, r request) (json.RawMessage, *refusal) {
	o, no := s.find(kind, r.PathValue("uuid"))
	if no != nil {
		return nil, no
	}
	body, next := decode[map[string]fields](r.body)[kind], *o
	next.properties, next.refs = maps.Clone(o.properties), slices.Clone(o.refs)
	if no := s.parse(&next, body); no != nil {
		return nil, no
	}
	if creator(&next) != creator(o) {
		next.properties["id_perms"] = o.properties["id_perms"]
	}
	switch kind {
	case typeVMI:
		no = s.updateVMI(o, &next, body)
	case typeVPG:
		if no = s.checkPIs(o, next.targets(typePI)); no == nil {
			s.replace(o, &next)
			s.setPIs(o, o.targets(typePI))
		}
	default:
		s.replace(o, &next)
	}
	return encode(map[string]fields{kind: {"uuid": encode(o.uuid), "href": encode(o.href())}}), no
}

func (s *Sim) replace(o, next *object) {
	for _, r := range slices.Clone(o.refs) {
		s.unlink(o, r.to)
	}
	o.properties = next.properties
	for _, r := range next.refs {
		s.link(o, r)
	}
}

func (s *Sim) remove(kind string, r request) (json.RawMessage, *refusal) {
	o, no := s.find(kind, r.PathValue("uuid"))
	if no != nil {
		return nil, no
	}
	for _, child := range sorted(maps.Keys(o.children)) {
		if child.kind != typeRI {
			return nil, refuse(http.StatusConflict, "Delete when children still present: [%s]", child.href())
		}
	}
	for _, from := range sorted(maps.Keys(s.referrers[o.uuid])) {
		if slices.ContainsFunc(from.refs, func(r ref) bool { return r.to == o && !r.relaxed }) {
			return nil, refuse(http.StatusConflict, "Delete when resource still referred: [%s]", from.href())
		}
	}
	switch {
	case kind == typeVPG && len(o.targets(typeVMI)) > 0:
		return nil, invalid("VPG %s cannot be deleted as it has VMIs", o.leaf())
	case kind == typeVMI:
		s.deleteVMI(o)
	default:
		s.erase(o)
	}
	return nil, nil
}

func (s *Sim) updateRef(r request) (json.RawMessage, *refusal) {
	body := decode[fields](r.body)
	kind, operation := decode[string](body["ref-type"]), decode[string](body["operation"])
	from, noFrom := s.find(cmp.Or(decode[string](body["type"]), "?"), decode[string](body["uuid"]))
	to, noTo := s.find(cmp.Or(kind, "?"), decode[string](body["ref-uuid"]))
	if no := cmp.Or(noFrom, noTo); no != nil {
		return nil, no
	}
	hasAttr, known := schemas[from.kind].refs[kind]
	if _, ok := body["attr"]; !known || operation != "DELETE" && (operation != "ADD" || hasAttr && !ok) {
		return nil, invalid("Bad reference update")
	}

	switch {
	case from.kind == typeVPG && kind == typePI:
		pis := slices.DeleteFunc(from.targets(typePI), func(pi *object) bool { return pi == to })
		if operation == "ADD" {
			pis = append(pis, to)
		}
		if no := s.checkPIs(from, pis); no != nil {
			return nil, no
		}
		s.setPIs(from, pis)
	case operation == "ADD":
		s.link(from, ref{to: to, attr: body["attr"]})
	default:
		s.unlink(from, to)
	}
	return encode(fields{"uuid": encode(from.uuid)}), nil
}

func (s *Sim) relaxRef(r request) (json.RawMessage, *refusal) {
	body := decode[map[string]string](r.body)
	from, no := s.find("", body["uuid"])
	if no != nil {
		return nil, no
	}
	for i := range from.refs {
		from.refs[i].relaxed = from.refs[i].relaxed || from.refs[i].to.uuid == body["ref-uuid"]
	}
	return encode(fields{"uuid": encode(from.uuid)}), nil
}

func (s *Sim) updateCollection(r request) (json.RawMessage, *refusal) {
	body := decode[struct {
		UUID    string
		Updates []struct {
			Field, Operation, Position string
			Value                      pair
		}
	}](r.body)
	o, no := s.find("", body.UUID)
	if no != nil {
		return nil, no
	}
	for _, u := range body.Updates {
		switch {
		case u.Field == "annotations" && u.Operation == "set" && u.Position == u.Value.Key:
			o.assign(u.Field, u.Position, u.Value.Value)
		case u.Field == "annotations" && u.Operation == "delete":
			o.assign(u.Field, u.Position, "")
		default:
			return nil, invalid("Bad update %s of %s", u.Operation, u.Field)
		}
	}
	return nil, nil
}
