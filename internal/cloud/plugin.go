// Package cloud is the contract between Selvage and a cloud's plugin. The
// conformance suite in test/conformance checks a plugin against it.
package cloud

import (
	"context"
	"time"

	cloudv1 "github.com/selvage-project/selvage/apis/cloud/v1alpha1"
	configv1 "github.com/selvage-project/selvage/apis/config/v1alpha1"
	"github.com/selvage-project/selvage/internal/policy"
)

// A Registry holds the plugin of each cloud.
type Registry map[cloudv1.Provider]Plugin

// A Plugin connects to one cloud's accounts.
type Plugin interface {
	// Connect parses the credentials and proves them with one cheap call. It
	// is called again whenever the Config changes. Every error of a plugin
	// that a user may see is an *Error.
	Connect(ctx context.Context, config Config) (*Session, error)
}

// Config is all that a plugin is told about an account.
type Config struct {
	Account  cloudv1.AccountParameters
	Provider configv1.ProviderConfigSpec
	// Credentials is the content of the Secret, if that is their source.
	Credentials []byte
	// Owner is the mark to put on all that the plugin makes.
	Owner string
	// ReadLag is the longest that the cloud's reads may trail its writes.
	ReadLag time.Duration
}

// A Session is a connected account. It renews its own short-lived credentials
// and keeps to the cloud's rate limits.
type Session struct {
	// AccountID is the cloud's ID for the account.
	AccountID string
	Services  []Service
	// Firewalls holds one firewall for each region, or one under AllRegions.
	// It is empty for a cloud that has none.
	Firewalls map[string]Firewall

	// Changed, if set, signals that the services have news. They are then
	// listed at once, between polls, so listing must be cheap.
	Changed <-chan struct{}
	// Close, if set, ends the session. It is called once, with no call under way.
	Close func()
}

// AllRegions is the key of a firewall that is read and written as a whole.
const AllRegions = "all regions"

// A Service is a part of the inventory that is read, and may fail, on its own.
type Service struct {
	// Name is unique in the account, and reads well in a message.
	Name string
	// VMs says that it lists VMs and networks, and not services.
	VMs bool
	// List returns everything or an error, never a part. It may be called at
	// the same time as other services' List.
	List func(ctx context.Context) (Listing, error)
}

// A Listing is what one service holds.
type Listing struct {
	Networks []policy.Network
	Entities []*policy.Entity
	// Placement is set by one service of a cloud that a fabric can serve.
	Placement *Placement
}
