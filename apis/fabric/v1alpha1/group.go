// Package v1alpha1 holds the kinds that put the VLANs of vSphere VMs on the
// switch ports of a Contrail fabric.
//
// +kubebuilder:object:generate=true
// +groupName=fabric.selvage.crossplane.io
package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion is the API group and version of this package's kinds.
var GroupVersion = schema.GroupVersion{Group: "fabric.selvage.crossplane.io", Version: "v1alpha1"}

// AddToScheme registers this package's kinds.
func AddToScheme(s *runtime.Scheme) error {
	s.AddKnownTypes(GroupVersion, &VLANSync{}, &VLANSyncList{}, &SwitchPortVLAN{}, &SwitchPortVLANList{})
	metav1.AddToGroupVersion(s, GroupVersion)
	return nil
}
