package feed

import (
	"context"
	"fmt"
	"maps"

	"github.com/crossplane/crossplane-runtime/v2/pkg/logging"
	corev1 "k8s.io/api/core/v1"
	toolscache "k8s.io/client-go/tools/cache"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	cloudv1 "github.com/selvage-project/selvage/apis/cloud/v1alpha1"
	configv1 "github.com/selvage-project/selvage/apis/config/v1alpha1"
	fabricv1 "github.com/selvage-project/selvage/apis/fabric/v1alpha1"
	"github.com/selvage-project/selvage/internal/account"
)

// Setup wakes the fleet whenever its desired state changes.
func Setup(ctx context.Context, mgr ctrl.Manager, fleet *account.Fleet, _ logging.Logger) error {
	for kind, changed := range map[client.Object]func(client.Object){
		&configv1.ClusterProviderConfig{}: func(o client.Object) { fleet.ConfigChanged(o.GetName()) },
		&cloudv1.CloudProviderAccount{}:   func(client.Object) { fleet.TermsChanged() },
		&cloudv1.CloudEntitySelector{}:    func(client.Object) { fleet.TermsChanged() },
		&cloudv1.SecurityGroup{}:          func(o client.Object) { fleet.PoliciesChanged(o.GetNamespace()) },
		&fabricv1.SwitchPortVLAN{}:        func(o client.Object) { fleet.PoliciesChanged(o.GetNamespace()) },
		&corev1.Namespace{}:               func(client.Object) { fleet.NamespacesChanged() },
	} {
		informer, err := mgr.GetCache().GetInformer(ctx, kind)
		if err == nil {
			_, err = informer.AddEventHandler(handler(changed))
		}
		if err != nil {
			return fmt.Errorf("cannot watch %T: %w", kind, err)
		}
	}
	return nil
}

// A handler is called for each change to an object that the fleet would notice.
type handler func(client.Object)

func (h handler) OnAdd(obj any, _ bool) {
	if o, ok := obj.(client.Object); ok {
		h(o)
	}
}

func (h handler) OnUpdate(oldObj, newObj any) {
	before, wasObject := oldObj.(client.Object)
	after, isObject := newObj.(client.Object)
	if wasObject && isObject && differ(before, after) {
		h(after)
	}
}

func (h handler) OnDelete(obj any) {
	if tombstone, ok := obj.(toolscache.DeletedFinalStateUnknown); ok {
		obj = tombstone.Obj
	}
	h.OnAdd(obj, false)
}

// differ ignores status, but for the part of it that pins an account.
func differ(before, after client.Object) bool {
	return before.GetUID() != after.GetUID() || before.GetGeneration() != after.GetGeneration() ||
		account.Admitted(before) != account.Admitted(after) || pin(before) != pin(after) ||
		!maps.Equal(before.GetLabels(), after.GetLabels()) || !maps.Equal(before.GetAnnotations(), after.GetAnnotations())
}

func pin(o client.Object) string {
	if a, ok := o.(*cloudv1.CloudProviderAccount); ok {
		return fmt.Sprintln(a.Status.AtProvider.AccountID, a.Status.AtProvider.Endpoint, a.Status.AtProvider.Regions)
	}
	return ""
}
