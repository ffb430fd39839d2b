// Package merged runs crossplane-runtime's managed reconciler for the kinds
// whose rules are merged with others'. Such a kind has no cloud object of its
// own to create or update: its controller only reads the fleet's reports.
package merged

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/event"
	"github.com/crossplane/crossplane-runtime/v2/pkg/logging"
	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	"github.com/crossplane/crossplane-runtime/v2/pkg/ratelimiter"
	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"
	"github.com/crossplane/crossplane-runtime/v2/pkg/resource"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/source"

	cloudv1 "github.com/selvage-project/selvage/apis/cloud/v1alpha1"
)

const (
	workers = 8
	// resync is a safety net. Reports and watches drive the reconciler, and each
	// reconcile costs a request to the API server.
	resync = 2 * time.Hour
)

// A Kind is what one kind's controller has to say.
type Kind[T resource.Managed] interface {
	// Report copies what is known of an object into its status. An error makes
	// Synced false.
	Report(ctx context.Context, o T) error
	// Waiting says why an object's deletion cannot finish, or returns nil.
	Waiting(ctx context.Context, o T) (*cloudv1.Finding, error)
}

// Setup adds the controller for a kind. It reconciles an object when its
// desired state changes, and whenever one of the sources names it.
func Setup[T resource.Managed](mgr ctrl.Manager, log logging.Logger, example T, kind Kind[T], sources ...source.Source) error {
	gvk, err := apiutil.GVKForObject(example, mgr.GetScheme())
	if err != nil {
		return fmt.Errorf("cannot find the kind of %T: %w", example, err)
	}
	name := managed.ControllerName(gvk.GroupKind().String())
	finalizer := resource.NewAPIFinalizer(mgr.GetClient(), managed.FinalizerName)
	reconciler := managed.NewReconciler(mgr, resource.ManagedKind(gvk),
		// The fleet acts only on objects that have the finalizer, so it comes first.
		managed.WithInitializers(managed.InitializerFn(func(ctx context.Context, o resource.Managed) error {
			if meta.WasDeleted(o) {
				return nil
			}
			return finalizer.AddFinalizer(ctx, o)
		})),
		managed.WithTypedExternalConnector(external[T]{kind}),
		managed.WithPollInterval(resync),
		managed.WithPollJitterHook(resync/2),
		managed.WithLogger(log.WithValues("controller", name)),
		managed.WithRecorder(Recorder(mgr)),
	)
	b := ctrl.NewControllerManagedBy(mgr).Named(strings.ToLower(gvk.Kind)).
		WithOptions(controller.Options{MaxConcurrentReconciles: workers, RateLimiter: ratelimiter.NewController()}).
		For(example, builder.WithPredicates(resource.DesiredStateChanged()))
	for _, s := range sources {
		b = b.WatchesRawSource(s)
	}
	return b.Complete(reconciler)
}

// Recorder returns a recorder of events.
func Recorder(mgr ctrl.Manager) event.Recorder {
	//nolint:staticcheck // Crossplane lets providers write only the older API's events.
	return event.NewAPIRecorder(mgr.GetEventRecorderFor("provider-selvage"))
}

// external is the external client of every merged kind. An object always
// exists and is up to date, until its deletion has nothing to wait for.
type external[T resource.Managed] struct{ kind Kind[T] }

func (e external[T]) Connect(context.Context, T) (managed.TypedExternalClient[T], error) {
	return e, nil
}

func (e external[T]) Observe(ctx context.Context, o T) (managed.ExternalObservation, error) {
	if !meta.WasDeleted(o) {
		return managed.ExternalObservation{ResourceExists: true, ResourceUpToDate: true}, e.kind.Report(ctx, o)
	}
	waiting, err := e.kind.Waiting(ctx, o)
	return managed.ExternalObservation{ResourceExists: waiting != nil}, err
}

// Delete has nothing to ask for. Its error puts the cause of the wait in status.
func (e external[T]) Delete(ctx context.Context, o T) (managed.ExternalDelete, error) {
	waiting, err := e.kind.Waiting(ctx, o)
	if waiting != nil && waiting != NotSeen {
		err = errors.New(waiting.Message)
	}
	return managed.ExternalDelete{}, err
}

func (external[T]) Create(context.Context, T) (managed.ExternalCreation, error) {
	return managed.ExternalCreation{}, nil
}

func (external[T]) Update(context.Context, T) (managed.ExternalUpdate, error) {
	return managed.ExternalUpdate{}, nil
}

func (external[T]) Disconnect(context.Context) error { return nil }
