// Package vlansync keeps the status of each VLANSync, and holds its deletion
// until the fabric is cleaned up.
package vlansync

import (
	"context"
	"reflect"

	"github.com/crossplane/crossplane-runtime/v2/pkg/event"
	"github.com/crossplane/crossplane-runtime/v2/pkg/logging"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	ctrl "sigs.k8s.io/controller-runtime"

	cloudv1 "github.com/selvage-project/selvage/apis/cloud/v1alpha1"
	fabricv1 "github.com/selvage-project/selvage/apis/fabric/v1alpha1"
	"github.com/selvage-project/selvage/internal/account"
	"github.com/selvage-project/selvage/internal/controller/merged"
	"github.com/selvage-project/selvage/internal/fabricsync"
)

// Setup adds the controller.
func Setup(mgr ctrl.Manager, syncs *fabricsync.Fleet, log logging.Logger) error {
	recorder := merged.Recorder(mgr)
	reports := merged.Reports(syncs, func(before, after *fabricsync.Report) []types.NamespacedName {
		for _, change := range after.Repairs {
			recorder.Event(&fabricv1.VLANSync{ObjectMeta: metav1.ObjectMeta{Name: after.Sync.Key.Name, UID: after.UID}},
				event.Event{Type: event.TypeWarning, Reason: "DriftRepaired", Message: "The fabric was changed outside Selvage. Repaired: " + change})
		}
		if after.Sync == nil || reflect.DeepEqual(before.Sync, after.Sync) {
			return nil
		}
		return []types.NamespacedName{after.Sync.Key}
	})
	return merged.Setup(mgr, log, &fabricv1.VLANSync{}, kind{syncs}, reports)
}

type kind struct{ syncs *fabricsync.Fleet }

func (k kind) Report(_ context.Context, s *fabricv1.VLANSync) error {
	outcome := k.outcomeOf(s)
	if outcome == nil {
		return merged.Await(s)
	}
	s.Status.AtProvider = outcome.Observation()
	return merged.SetReady(s, outcome.NotReady)
}

func (k kind) Waiting(_ context.Context, s *fabricv1.VLANSync) (*cloudv1.Finding, error) {
	if !account.Admitted(s) || s.Spec.ForProvider.Enforcement == fabricv1.EnforcementObserve {
		return nil, nil
	}
	outcome := k.outcomeOf(s)
	if outcome == nil || !outcome.Deleting {
		return merged.NotSeen, nil
	}
	s.Status.AtProvider = outcome.Observation()
	return outcome.Waiting, nil
}

// outcomeOf returns the outcome of a VLANSync's present generation, if there is one.
func (k kind) outcomeOf(s *fabricv1.VLANSync) *fabricsync.Outcome {
	if report := k.syncs.Report(s.UID); report != nil && report.Sync != nil && report.Sync.Generation == s.Generation {
		return report.Sync
	}
	return nil
}
