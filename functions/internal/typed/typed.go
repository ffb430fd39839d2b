// Package typed converts between the resources of Crossplane's function
// protocol and Go types, by the rules that Kubernetes uses.
//
// The SDK's own conversions will not do. They refuse fields that a type does not
// declare, such as an XR's spec.crossplane, and they drop a pointer to an empty
// struct, though an empty selector and an absent one mean different things.
package typed

import (
	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/types/known/structpb"
	"k8s.io/apimachinery/pkg/runtime"
)

// Decode returns r as a T, without the fields that T does not declare.
func Decode[T any](r *fnv1.Resource) (*T, error) {
	var object T
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(r.GetResource().AsMap(), &object); err != nil {
		return nil, err
	}
	return &object, nil
}

// Encode returns object as a desired resource that is, or is not, ready.
func Encode[T any](object *T, ready bool) (*fnv1.Resource, error) {
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
	if err != nil {
		return nil, err
	}
	r := &fnv1.Resource{Ready: fnv1.Ready_READY_FALSE}
	if ready {
		r.Ready = fnv1.Ready_READY_TRUE
	}
	r.Resource, err = structpb.NewStruct(content)
	return r, err
}
