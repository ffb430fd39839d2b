package merged

import (
	"context"
	"reflect"

	"github.com/crossplane/crossplane-runtime/v2/pkg/event"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/selvage-project/selvage/internal/account"
)

// A Fleet publishes reports of type R.
type Fleet[R any] interface {
	Watch(watcher func(before, after R))
}

// Reports returns a source that names the objects which a new report concerns.
func Reports[R any](fleet Fleet[R], concerned func(before, after R) []types.NamespacedName) source.Source {
	return source.Func(func(_ context.Context, queue workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
		fleet.Watch(func(before, after R) {
			for _, key := range concerned(before, after) {
				queue.Add(reconcile.Request{NamespacedName: key})
			}
		})
		return nil
	})
}

// Changed returns the objects whose outcome is new, different or gone.
func Changed(before, after map[types.UID]*account.Outcome) (keys []types.NamespacedName) {
	for uid, o := range after {
		if !reflect.DeepEqual(before[uid], o) {
			keys = append(keys, o.Key)
		}
	}
	for uid, o := range before {
		if after[uid] == nil {
			keys = append(keys, o.Key)
		}
	}
	return keys
}

// RecordRepairs emits an event for each drift that a report says was undone
// for one of the outcomes. New returns an empty object of their kind.
func RecordRepairs(recorder event.Recorder, report *account.Report, outcomes map[types.UID]*account.Outcome, newObject func() client.Object) {
	for uid, changes := range report.Repairs {
		outcome := outcomes[uid]
		if outcome == nil {
			continue
		}
		o := newObject()
		o.SetNamespace(outcome.Key.Namespace)
		o.SetName(outcome.Key.Name)
		o.SetUID(uid)
		for _, change := range changes {
			recorder.Event(o, event.Event{Type: event.TypeWarning, Reason: "DriftRepaired", Message: "The cloud was changed outside Selvage. Repaired: " + change})
		}
	}
}
