package main

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"

	xpextv2 "github.com/crossplane/crossplane/apis/v2/apiextensions/v2"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"
)

// definitionPath puts a kind's XRD in a folder named like its package under
// functions/, where its Composition is too.
func definitionPath(crd extv1.CustomResourceDefinition) string {
	folder := strings.TrimPrefix(crd.Spec.Names.Singular, "tenant")
	return filepath.Join("package", "configuration", folder, "definition.yaml")
}

// definition returns the XRD from which Crossplane makes crd. Its default
// Composition is the one with the same name.
func definition(crd extv1.CustomResourceDefinition) ([]byte, error) {
	spec := xpextv2.CompositeResourceDefinitionSpec{
		Group:                 crd.Spec.Group,
		Names:                 crd.Spec.Names,
		Scope:                 xpextv2.CompositeResourceScope(crd.Spec.Scope),
		DefaultCompositionRef: &xpextv2.CompositionReference{Name: crd.Name},
	}
	for _, v := range crd.Spec.Versions {
		schema := v.Schema.OpenAPIV3Schema.DeepCopy()
		// Crossplane adds these itself.
		delete(schema.Properties, "apiVersion")
		delete(schema.Properties, "kind")
		delete(schema.Properties, "metadata")
		delete(schema.Properties["status"].Properties, "conditions")

		raw, err := json.Marshal(schema)
		if err != nil {
			return nil, fmt.Errorf("cannot encode the schema of %s: %w", crd.Name, err)
		}
		spec.Versions = append(spec.Versions, xpextv2.CompositeResourceDefinitionVersion{
			Name:                     v.Name,
			Served:                   v.Served,
			Referenceable:            v.Storage,
			AdditionalPrinterColumns: v.AdditionalPrinterColumns,
			Schema:                   &xpextv2.CompositeResourceValidation{OpenAPIV3Schema: runtime.RawExtension{Raw: raw}},
		})
	}

	// Crossplane's own type would be written with an empty status.
	manifest, err := yaml.Marshal(struct {
		metav1.TypeMeta `json:",inline"`
		Metadata        metav1.ObjectMeta                       `json:"metadata"`
		Spec            xpextv2.CompositeResourceDefinitionSpec `json:"spec"`
	}{
		metav1.TypeMeta{APIVersion: xpextv2.SchemeGroupVersion.String(), Kind: xpextv2.CompositeResourceDefinitionKind},
		metav1.ObjectMeta{Name: crd.Name},
		spec,
	})
	if err != nil {
		return nil, fmt.Errorf("cannot encode the XRD %s: %w", crd.Name, err)
	}
	return append([]byte("# Code generated from apis/tenant by `make generate`. DO NOT EDIT.\n"), manifest...), nil
}
