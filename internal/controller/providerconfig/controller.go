// Package providerconfig counts the users of each ClusterProviderConfig, and
// holds its deletion until it has none. It finds them through an index, because
// Crossplane's usage objects would make the deletion of a namespace hang.
package providerconfig

import (
	"context"
	"fmt"

	"github.com/crossplane/crossplane-runtime/v2/pkg/errors"
	"github.com/crossplane/crossplane-runtime/v2/pkg/logging"
	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/providerconfig"
	"github.com/crossplane/crossplane-runtime/v2/pkg/resource"
	"k8s.io/apimachinery/pkg/api/equality"
	apimeta "k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	cloudv1 "github.com/selvage-project/selvage/apis/cloud/v1alpha1"
	configv1 "github.com/selvage-project/selvage/apis/config/v1alpha1"
	fabricv1 "github.com/selvage-project/selvage/apis/fabric/v1alpha1"
	"github.com/selvage-project/selvage/internal/account"
)

const (
	finalizer = "in-use.crossplane.io"
	byConfig  = "spec.providerConfigRef.name"
)

// Setup adds the controller.
func Setup(ctx context.Context, mgr ctrl.Manager, _ *account.Fleet, _ logging.Logger) error {
	b := ctrl.NewControllerManagedBy(mgr).For(&configv1.ClusterProviderConfig{})
	for _, user := range []client.Object{&cloudv1.CloudProviderAccount{}, &fabricv1.VLANSync{}} {
		if err := mgr.GetFieldIndexer().IndexField(ctx, user, byConfig, configOf); err != nil {
			return fmt.Errorf("cannot index %T: %w", user, err)
		}
		b = b.Watches(user, handler.EnqueueRequestsFromMapFunc(func(_ context.Context, o client.Object) (requests []reconcile.Request) {
			for _, name := range configOf(o) {
				requests = append(requests, reconcile.Request{NamespacedName: types.NamespacedName{Name: name}})
			}
			return requests
		}))
	}
	return b.WithEventFilter(predicate.GenerationChangedPredicate{}).
		Complete(errors.WithSilentRequeueOnConflict(reconcile.AsReconciler(mgr.GetClient(), reconciler{mgr.GetClient()})))
}

func configOf(o client.Object) []string {
	switch user := o.(type) {
	case *cloudv1.CloudProviderAccount:
		return []string{user.Spec.ProviderConfigReference.Name}
	case *fabricv1.VLANSync:
		return []string{user.Spec.ProviderConfigReference.Name}
	}
	return nil
}

type reconciler struct{ kube client.Client }

func (r reconciler) Reconcile(ctx context.Context, config *configv1.ClusterProviderConfig) (reconcile.Result, error) {
	users := 0
	for _, list := range []client.ObjectList{&cloudv1.CloudProviderAccountList{}, &fabricv1.VLANSyncList{}} {
		if err := r.kube.List(ctx, list, client.MatchingFields{byConfig: config.Name}); err != nil {
			return reconcile.Result{}, fmt.Errorf("cannot list %T: %w", list, err)
		}
		users += apimeta.LenList(list)
	}
	guard := resource.NewAPIFinalizer(r.kube, finalizer)
	if !meta.WasDeleted(config) {
		if err := guard.AddFinalizer(ctx, config); err != nil {
			return reconcile.Result{}, err
		}
	} else if users == 0 {
		return reconcile.Result{}, guard.RemoveFinalizer(ctx, config)
	}

	before := config.Status.DeepCopy()
	config.Status.Users = int64(users)
	if meta.WasDeleted(config) {
		config.Status.SetConditions(providerconfig.Terminating().WithMessage("Deletion waits for the accounts and VLANSyncs that use this provider config."))
	}
	if equality.Semantic.DeepEqual(before, &config.Status) {
		return reconcile.Result{}, nil
	}
	return reconcile.Result{}, r.kube.Status().Update(ctx, config)
}
