package conformance

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	cloudv1 "github.com/selvage-project/selvage/apis/cloud/v1alpha1"
	configv1 "github.com/selvage-project/selvage/apis/config/v1alpha1"
	"github.com/selvage-project/selvage/internal/account"
)

// A cluster stands in for the API server and for the controllers, which pin
// accounts and let deleted objects go when reports allow it. Each provider
// config has its account's name.
type cluster struct {
	mu      sync.Mutex
	objects account.Objects
	configs map[string]Account
	uids    int
	// polls counts, by account, the polls that have begun, and reported those
	// that a report has followed.
	polls, reported map[string]int
	reports         map[string]*account.Report
	// repairs counts the repairs of drift.
	repairs int
	// news is signalled after each report.
	news chan struct{}
}

func (c *cluster) Objects(context.Context) (*account.Objects, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	o := c.objects
	return &account.Objects{Accounts: slices.Clone(o.Accounts), Grants: slices.Clone(o.Grants), Groups: slices.Clone(o.Groups), Namespaces: slices.Clone(o.Namespaces)}, nil
}

func (c *cluster) Credentials(_ context.Context, name string) (configv1.ProviderConfigSpec, []byte, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.polls[name]++
	return c.configs[name].Provider, c.configs[name].Credentials, nil
}

// newMeta returns the metadata of an object that has its finalizer.
func (c *cluster) newMeta(namespace, name string) metav1.ObjectMeta {
	c.uids++
	return metav1.ObjectMeta{
		Namespace: namespace, Name: name, UID: types.UID(fmt.Sprintf("00000000-0000-4000-8000-%012d", c.uids)), Generation: 1,
		CreationTimestamp: metav1.NewTime(time.Unix(int64(c.uids), 0)), Finalizers: []string{managed.FinalizerName},
	}
}

func (c *cluster) ensureNamespace(name string) {
	if !slices.ContainsFunc(c.objects.Namespaces, func(n corev1.Namespace) bool { return n.Name == name }) {
		c.objects.Namespaces = append(c.objects.Namespaces, corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{"team": name}}})
	}
}

// receive takes a report, and says whether that changed any object.
func (c *cluster) receive(r *account.Report) (changed bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.reports[r.Account], c.reported[r.Account] = r, c.polls[r.Account]
	c.repairs += len(r.Repairs)
	for i := range c.objects.Accounts {
		if a := &c.objects.Accounts[i]; a.UID == r.Status.UID && !reflect.DeepEqual(a.Status.AtProvider, r.Status.AccountObservation) {
			a.Status.AtProvider, changed = r.Status.AccountObservation, true
		}
	}
	done := func(o *account.Outcome) bool { return o != nil && o.Deleting && o.Waiting == nil }
	before := len(c.objects.Grants) + len(c.objects.Groups)
	c.objects.Groups = slices.DeleteFunc(c.objects.Groups, func(g cloudv1.SecurityGroup) bool {
		return g.DeletionTimestamp != nil && !slices.ContainsFunc(c.objects.Grants, func(grant cloudv1.CloudEntitySelector) bool {
			p := grant.Spec.ForProvider
			report := c.reports[p.Account]
			return p.Namespace == g.Namespace && p.Enforcement != cloudv1.EnforcementObserve &&
				c.configs[p.Account].Parameters.Provider == g.Spec.ForProvider.Provider && (report == nil || !done(report.Policies[g.UID]))
		})
	})
	c.objects.Grants = slices.DeleteFunc(c.objects.Grants, func(g cloudv1.CloudEntitySelector) bool { return done(r.Grants[g.UID]) })
	select {
	case c.news <- struct{}{}:
	default:
	}
	return changed || len(c.objects.Grants)+len(c.objects.Groups) < before
}

func markDeleted(m *metav1.ObjectMeta) {
	if m.DeletionTimestamp == nil {
		m.DeletionTimestamp, m.Generation = new(metav1.Now()), m.Generation+1
	}
}
