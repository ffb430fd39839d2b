// Package view keeps the VirtualMachine, NetworkInterface and NativeService
// objects of each account in step with its report. They are only ever output.
package view

import (
	"context"
	"errors"
	"fmt"
	"maps"

	"github.com/crossplane/crossplane-runtime/v2/pkg/logging"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	kerrors "k8s.io/apimachinery/pkg/api/errors"
	apimeta "k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	cloudv1 "github.com/selvage-project/selvage/apis/cloud/v1alpha1"
	"github.com/selvage-project/selvage/internal/account"
	"github.com/selvage-project/selvage/internal/controller/merged"
	"github.com/selvage-project/selvage/internal/inventory"
)

const (
	workers = 4
	byOwner = "metadata.ownerReferences.account"
)

// Setup adds the controller. Its requests name accounts.
func Setup(ctx context.Context, mgr ctrl.Manager, fleet *account.Fleet, _ logging.Logger) error {
	r := reconciler{mgr.GetClient(), fleet}
	b := ctrl.NewControllerManagedBy(mgr).Named("view").
		WithOptions(controller.Options{MaxConcurrentReconciles: workers}).
		For(&cloudv1.CloudProviderAccount{}, builder.WithPredicates(predicate.GenerationChangedPredicate{})).
		Watches(&corev1.Namespace{}, handler.EnqueueRequestsFromMapFunc(r.accountsOf), builder.WithPredicates(predicate.GenerationChangedPredicate{})).
		WatchesRawSource(merged.Reports(fleet, func(_, after *account.Report) []types.NamespacedName {
			return []types.NamespacedName{{Name: after.Account}}
		}))
	for _, kind := range []client.Object{&cloudv1.VirtualMachine{}, &cloudv1.NetworkInterface{}, &cloudv1.NativeService{}} {
		if err := mgr.GetFieldIndexer().IndexField(ctx, kind, byOwner, ownerOf); err != nil {
			return fmt.Errorf("cannot index %T: %w", kind, err)
		}
		b = b.Owns(kind)
	}
	return b.Complete(reconcile.AsReconciler(mgr.GetClient(), r))
}

func ownerOf(o client.Object) []string {
	if owner := metav1.GetControllerOf(o); owner != nil {
		return []string{owner.Name}
	}
	return nil
}

type reconciler struct {
	kube  client.Client
	fleet *account.Fleet
}

// accountsOf returns the accounts that a namespace has grants in.
func (r reconciler) accountsOf(ctx context.Context, namespace client.Object) (requests []reconcile.Request) {
	var grants cloudv1.CloudEntitySelectorList
	if err := r.kube.List(ctx, &grants, client.MatchingLabels{cloudv1.KeyNamespace: namespace.GetName()}); err != nil {
		return nil // The next report makes up for it.
	}
	for i := range grants.Items {
		requests = append(requests, reconcile.Request{NamespacedName: types.NamespacedName{Name: grants.Items[i].Spec.ForProvider.Account}})
	}
	return requests
}

func (r reconciler) Reconcile(ctx context.Context, a *cloudv1.CloudProviderAccount) (reconcile.Result, error) {
	report := r.fleet.Report(a.Name)
	if report == nil || report.Status.UID != a.UID {
		return reconcile.Result{}, nil
	}
	// What has not been read is not gone, so only a complete read deletes.
	vmsKnown, allKnown := !report.Snapshot.VMsUnknown, !report.Snapshot.VMsUnknown && !report.Snapshot.ServicesUnknown
	view := inventory.ViewOf(report.Snapshot, report.Holdings, report.Standings)
	return reconcile.Result{}, errors.Join(
		sync(ctx, r.kube, a, &cloudv1.VirtualMachineList{}, view.VMs,
			func(o *cloudv1.VirtualMachine) *cloudv1.VirtualMachineStatus { return &o.Status },
			func(*cloudv1.VirtualMachine) bool { return vmsKnown }),
		sync(ctx, r.kube, a, &cloudv1.NativeServiceList{}, view.Services,
			func(o *cloudv1.NativeService) *cloudv1.NativeServiceStatus { return &o.Status },
			func(*cloudv1.NativeService) bool { return allKnown }),
		sync(ctx, r.kube, a, &cloudv1.NetworkInterfaceList{}, view.NICs,
			func(o *cloudv1.NetworkInterface) *cloudv1.NetworkInterfaceStatus { return &o.Status },
			func(o *cloudv1.NetworkInterface) bool {
				return allKnown || vmsKnown && o.Status.AttachedTo.Kind == "VirtualMachine"
			}),
	)
}

// sync makes an account's objects of one kind the wanted ones. It deletes an
// unwanted one only if it is known to be so.
func sync[T client.Object, S any](ctx context.Context, kube client.Client, a *cloudv1.CloudProviderAccount,
	list client.ObjectList, wanted []T, status func(T) *S, known func(T) bool,
) error {
	if err := kube.List(ctx, list, client.MatchingFields{byOwner: a.Name}, client.UnsafeDisableDeepCopy); err != nil {
		return fmt.Errorf("cannot list %T: %w", list, err)
	}
	have := map[client.ObjectKey]T{}
	errs := []error{apimeta.EachListItem(list, func(item runtime.Object) error {
		if o, ok := item.(T); ok {
			have[client.ObjectKeyFromObject(o)] = o
		}
		return nil
	})}

	owner := metav1.OwnerReference{APIVersion: cloudv1.GroupVersion.String(), Kind: "CloudProviderAccount", Name: a.Name, UID: a.UID, Controller: new(true)}
	for _, want := range wanted {
		want.SetOwnerReferences([]metav1.OwnerReference{owner})
		old, exists := have[client.ObjectKeyFromObject(want)]
		delete(have, client.ObjectKeyFromObject(want))
		switch {
		case !exists && open(ctx, kube, want.GetNamespace()):
			errs = append(errs, kube.Create(ctx, want))
		case exists && (!equality.Semantic.DeepEqual(status(old), status(want)) ||
			!maps.Equal(old.GetLabels(), want.GetLabels()) || !metav1.IsControlledBy(old, a)):
			want.SetResourceVersion(old.GetResourceVersion())
			want.SetAnnotations(maps.Clone(old.GetAnnotations()))
			errs = append(errs, kube.Update(ctx, want))
		}
	}
	for _, old := range have {
		if known(old) {
			errs = append(errs, kube.Delete(ctx, old))
		}
	}
	return errors.Join(withoutRaces(errs)...)
}

// open reports whether a namespace exists and takes new objects.
func open(ctx context.Context, kube client.Reader, name string) bool {
	var namespace corev1.Namespace
	return kube.Get(ctx, client.ObjectKey{Name: name}, &namespace) == nil && namespace.DeletionTimestamp == nil
}

// withoutRaces drops the errors that only say that the cache is behind. The
// event that brings it up to date causes another reconcile.
func withoutRaces(errs []error) (rest []error) {
	for _, err := range errs {
		if !kerrors.IsAlreadyExists(err) && !kerrors.IsConflict(err) && !kerrors.IsNotFound(err) &&
			!kerrors.HasStatusCause(err, corev1.NamespaceTerminatingCause) {
			rest = append(rest, err)
		}
	}
	return rest
}
