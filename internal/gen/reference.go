package main

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/controller-tools/pkg/crd"
)

const preamble = "<!-- Code generated from apis/ by `make generate`. DO NOT EDIT. -->\n\n" +
	"# Field reference\n\n" +
	"A type that several fields share is described once, under [Shared types](#shared-types).\n" +
	"A required field is required only where its parent is set.\n\n"

// A page is the field reference. A struct that one field uses is spelled out
// under that field; one that several use gets a section of its own.
type page struct {
	bytes.Buffer
	api  *api
	uses map[crd.TypeIdent]int
}

func reference(a *api) []byte {
	p := &page{api: a, uses: map[crd.TypeIdent]int{}}
	p.WriteString(preamble + "| Kind | API version | Scope | Short names |\n|---|---|---|---|\n")
	for _, k := range a.kinds {
		p.count(k.goType)
		spec := k.crd.Spec
		fmt.Fprintf(p, "| %s | `%s/%s` | %s | %s |\n",
			link(k.goType), spec.Group, spec.Versions[0].Name, spec.Scope, strings.Join(spec.Names.ShortNames, ", "))
	}
	for _, k := range a.kinds {
		p.section("##", k.goType)
	}
	p.WriteString("\n## Shared types\n")
	for _, t := range slices.SortedFunc(maps.Keys(p.uses), func(a, b crd.TypeIdent) int { return cmp.Compare(a.Name, b.Name) }) {
		if p.shared(&t) {
			p.section("###", t)
		}
	}
	return p.Bytes()
}

// count records a use of t and, the first time, of the structs in it.
func (p *page) count(t crd.TypeIdent) {
	if p.uses[t]++; p.uses[t] > 1 {
		return
	}
	for _, f := range p.api.fields(t) {
		if f.object != nil {
			p.count(*f.object)
		}
	}
}

// shared reports whether t gets a section. One with a single field is no longer
// than the link to it would be.
func (p *page) shared(t *crd.TypeIdent) bool {
	return t != nil && p.uses[*t] > 1 && len(p.api.fields(*t)) > 1
}

func (p *page) section(heading string, t crd.TypeIdent) {
	fmt.Fprintf(p, "\n%s %s\n\n%s\n\n", heading, t.Name, oneLine(p.api.parser.Types[t].Doc))
	p.WriteString("| Field | Type | Description | Limits |\n|---|---|---|---|\n")
	p.rows("", t)
}

func (p *page) rows(prefix string, t crd.TypeIdent) {
	for _, f := range p.api.fields(t) {
		path := prefix + f.name
		switch {
		case f.name == "" && p.shared(f.object):
			fmt.Fprintf(p, "| `%s*` | %s | Every field of that type. | |\n", path, link(*f.object))
		case f.name == "":
			p.rows(path, *f.object)
		case f.object == nil || p.shared(f.object):
			p.row(path, f)
		default:
			if !wrappers[f.name] {
				p.row(path, f)
			}
			if f.schema.Items != nil {
				path += "[]"
			}
			p.rows(path+".", *f.object)
		}
	}
}

// wrappers are fields that mean the same in every kind, and need no row.
var wrappers = map[string]bool{"spec": true, "forProvider": true, "status": true, "atProvider": true}

func (p *page) row(path string, f field) {
	fmt.Fprintf(p, "| `%s` | %s | %s | %s |\n", path, p.typeName(f.schema, f.object), oneLine(f.schema.Description), limits(f))
}

func (p *page) typeName(s extv1.JSONSchemaProps, object *crd.TypeIdent) string {
	switch {
	case s.Items != nil:
		return "list of " + p.typeName(*s.Items.Schema, object)
	case s.AdditionalProperties != nil:
		return "map of " + p.typeName(*s.AdditionalProperties.Schema, object)
	case p.shared(object):
		return link(*object)
	case len(s.Enum) > 0:
		var values []string
		for _, v := range s.Enum {
			values = append(values, literal(v))
		}
		return strings.Join(values, ", ")
	case s.Format == "cidr":
		return "CIDR"
	case s.Format == "byte":
		return "base64"
	default:
		return s.Type
	}
}

func limits(f field) string {
	s := f.schema
	all := []string{
		bounds(s.Minimum, s.Maximum, ""),
		bounds(s.MinLength, s.MaxLength, " characters"),
		bounds(s.MinItems, s.MaxItems, " items"),
		bounds(s.MinProperties, s.MaxProperties, " entries"),
	}
	if f.required {
		all = slices.Insert(all, 0, "required")
	}
	if slices.ContainsFunc(s.XValidations, func(r extv1.ValidationRule) bool { return r.Rule == "self == oldSelf" }) {
		all = append(all, "immutable")
	}
	if s.Default != nil {
		all = append(all, "default "+literal(*s.Default))
	}
	return strings.Join(slices.DeleteFunc(all, func(limit string) bool { return limit == "" }), "; ")
}

func bounds[N int64 | float64](low, high *N, unit string) string {
	switch {
	case low != nil && high != nil:
		return fmt.Sprintf("%v to %v%s", *low, *high, unit)
	case low != nil:
		return fmt.Sprintf("at least %v%s", *low, unit)
	case high != nil:
		return fmt.Sprintf("at most %v%s", *high, unit)
	default:
		return ""
	}
}

func link(t crd.TypeIdent) string { return fmt.Sprintf("[%s](#%s)", t.Name, strings.ToLower(t.Name)) }

func literal(v extv1.JSON) string { return "`" + strings.Trim(string(v.Raw), `"`) + "`" }

// oneLine makes a doc comment fit in a table's cell.
func oneLine(doc string) string {
	return strings.NewReplacer("|", `\|`, "*", `\*`).Replace(strings.Join(strings.Fields(doc), " "))
}
