package main

import (
	"cmp"
	"errors"
	"fmt"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/controller-tools/pkg/crd"
	"sigs.k8s.io/controller-tools/pkg/loader"
	"sigs.k8s.io/controller-tools/pkg/markers"
)

// An api is the packages under apis/, as controller-gen sees them.
type api struct {
	parser *crd.Parser
	kinds  []kind
}

type kind struct {
	goType crd.TypeIdent
	crd    extv1.CustomResourceDefinition
}

// load returns the API with its kinds in alphabetical order.
func load(root string) (*api, error) {
	pkgs, err := loader.LoadRootsWithConfig(&packages.Config{Dir: root}, "./apis/...")
	if err != nil {
		return nil, fmt.Errorf("cannot load the API packages: %w", err)
	}
	var generator crd.Generator
	registry := &markers.Registry{}
	if err := generator.RegisterMarkers(registry); err != nil {
		return nil, fmt.Errorf("cannot register the markers: %w", err)
	}
	parser := &crd.Parser{
		Collector: &markers.Collector{Registry: registry},
		Checker:   &loader.TypeChecker{NodeFilters: []loader.NodeFilter{generator.CheckFilter()}},
	}
	crd.AddKnownTypes(parser)
	for _, pkg := range pkgs {
		parser.NeedPackage(pkg)
	}

	a := &api{parser: parser}
	kinds := crd.FindKubeKinds(parser, crd.FindMetav1(pkgs))
	for pkg, version := range parser.GroupVersions {
		for _, gk := range kinds {
			if gk.Group == version.Group && slices.Contains(pkgs, pkg) {
				parser.NeedCRDFor(gk, nil)
				a.kinds = append(a.kinds, kind{crd.TypeIdent{Package: pkg, Name: gk.Kind}, parser.CustomResourceDefinitions[gk]})
			}
		}
	}
	// Only the types that kinds use are checked, so type errors are expected.
	if loader.PrintErrors(pkgs, packages.TypeError) {
		return nil, errors.New("the API packages have errors")
	}
	slices.SortFunc(a.kinds, func(a, b kind) int { return cmp.Compare(a.goType.Name, b.goType.Name) })
	return a, nil
}

// A field is a field of a struct type.
type field struct {
	// name is empty if the field is inlined.
	name     string
	required bool
	schema   extv1.JSONSchemaProps

	// object is the struct that the field holds, or holds a list of. It is nil
	// for anything else.
	object *crd.TypeIdent
}

// fields returns the fields of t in the order of their declaration, less the
// apiVersion, kind and metadata that every kind has.
func (a *api) fields(t crd.TypeIdent) []field {
	a.parser.NeedFlattenedSchemaFor(t)
	schema := a.parser.FlattenedSchemata[t]

	var fields []field
	for _, f := range a.parser.Types[t].Fields {
		name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
		object := a.structOf(t.Package, t.Package.TypesInfo.TypeOf(f.RawField.Type))
		if name == "-" || (name == "" && object == nil) || name == "metadata" {
			continue
		}
		fields = append(fields, field{name, slices.Contains(schema.Required, name), schema.Properties[name], object})
	}
	return fields
}

// structOf returns the struct behind t, a type that pkg mentions. Kubernetes'
// own structs, such as a duration, and Crossplane's conditions count as plain
// values.
func (a *api) structOf(pkg *loader.Package, t types.Type) *crd.TypeIdent {
	switch t := t.(type) {
	case *types.Pointer:
		return a.structOf(pkg, t.Elem())
	case *types.Slice:
		return a.structOf(pkg, t.Elem())
	case *types.Named:
		path, name := t.Obj().Pkg().Path(), t.Obj().Name()
		if _, ok := t.Underlying().(*types.Struct); !ok || strings.HasPrefix(path, "k8s.io/") || name == "Condition" {
			return nil
		}
		return &crd.TypeIdent{Package: cmp.Or(pkg.Imports()[path], pkg), Name: name}
	default:
		return nil
	}
}
