package account

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	cloudv1 "github.com/selvage-project/selvage/apis/cloud/v1alpha1"
	"github.com/selvage-project/selvage/internal/cloud"
)

// A connection is an account's session, or the reason that it has none.
type connection struct {
	config  cloud.Config
	session *cloud.Session
	failure *cloudv1.Finding
	// refusal is why the last poll read nothing, if it did not.
	refusal *cloudv1.Finding
}

// connect signs in again if the account, its provider config or the Secret has
// changed, or the last try failed.
func (l *loop) connect(ctx context.Context, account *cloudv1.CloudProviderAccount) {
	provider, credentials, err := l.fleet.Cluster.Credentials(ctx, account.Spec.ProviderConfigReference.Name)
	if _, certain := errors.AsType[*cloud.Error](err); err != nil && !certain && l.session != nil {
		l.log.Info("Cannot read the credentials, so keeping the last", "error", err)
		provider, credentials, err = l.config.Provider, l.config.Credentials, nil
	}
	config := cloud.Config{
		Account: *account.Spec.ForProvider.DeepCopy(), Provider: provider, Credentials: credentials,
		Owner: string(l.uid), ReadLag: l.fleet.ReadLag,
	}
	if err == nil && l.session != nil && reflect.DeepEqual(config, l.config) {
		return
	}

	l.connection = connection{config: config}
	if err == nil {
		l.session, err = l.fleet.Plugins[config.Account.Provider].Connect(ctx, config)
	}
	if err != nil {
		l.failure = &cloud.Explain(err).Finding
		return
	}
	l.writer.Use(l.session.Firewalls)
}

// refuse says why the account must be neither read nor written, if it must not.
func (l *loop) refuse(account *cloudv1.CloudProviderAccount, objects *Objects) *cloudv1.Finding {
	if l.session == nil {
		return l.failure
	}
	if pinned := account.Status.AtProvider.AccountID; pinned != "" && pinned != l.session.AccountID {
		return findingf(cloudv1.ReasonAccountChanged,
			"The credentials of account %q are now for %s, not %s, so it is stopped. Restore them, or add a new CloudProviderAccount.",
			l.name, l.session.AccountID, pinned)
	}
	for i := range objects.Accounts {
		if other := &objects.Accounts[i]; l.duplicates(account, other) {
			return findingf(cloudv1.ReasonDuplicateAccount,
				"Account %q already covers %s in a region that account %q names. Delete one, or give them separate regions.",
				other.Name, l.session.AccountID, l.name)
		}
	}
	return nil
}

// duplicates reports whether an older account covers some of the same ground.
func (l *loop) duplicates(account, other *cloudv1.CloudProviderAccount) bool {
	older := cmp.Or(other.CreationTimestamp.Compare(account.CreationTimestamp.Time), cmp.Compare(other.Name, account.Name)) < 0
	ours, theirs := account.Spec.ForProvider, other.Spec.ForProvider
	shareRegion := len(ours.Regions) == 0 || len(theirs.Regions) == 0 ||
		slices.ContainsFunc(ours.Regions, func(region string) bool { return slices.Contains(theirs.Regions, region) })
	return older && shareRegion && ours.Provider == theirs.Provider &&
		other.Status.AtProvider.AccountID == l.session.AccountID && other.Status.AtProvider.Endpoint == l.config.Provider.Endpoint
}

// cleared reports whether what kept the last poll from reading has gone.
func (l *loop) cleared(account *cloudv1.CloudProviderAccount, objects *Objects) bool {
	return l.refusal != nil && l.refuse(account, objects) == nil
}

func findingf(reason cloudv1.Reason, format string, args ...any) *cloudv1.Finding {
	return &cloudv1.Finding{Reason: reason, Message: fmt.Sprintf(format, args...)}
}
