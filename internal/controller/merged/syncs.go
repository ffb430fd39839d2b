package merged

import (
	"context"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/selvage-project/selvage/internal/fabricsync"
)

// SyncReports is Reports for the fleet of VLANSyncs.
func SyncReports(syncs *fabricsync.Fleet, concerned func(before, after *fabricsync.Report) []types.NamespacedName) source.Source {
	return source.Func(func(_ context.Context, queue workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
		syncs.Watch(func(before, after *fabricsync.Report) {
			for _, key := range concerned(before, after) {
				queue.Add(reconcile.Request{NamespacedName: key})
			}
		})
		return nil
	})
}
