// Command provider is provider-selvage: it keeps the inventory of each cloud
// account and enforces policies in it.
package main

import (
	"fmt"
	"time"

	"github.com/alecthomas/kong"
	"github.com/crossplane/crossplane-runtime/v2/pkg/logging"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/log/zap"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/selvage-project/selvage/apis"
	cloudv1 "github.com/selvage-project/selvage/apis/cloud/v1alpha1"
	"github.com/selvage-project/selvage/internal/cloud"
	"github.com/selvage-project/selvage/internal/cloud/aws"
	"github.com/selvage-project/selvage/internal/cloud/azure"
	"github.com/selvage-project/selvage/internal/cloud/gcp"
	"github.com/selvage-project/selvage/internal/cloud/vsphere"
	"github.com/selvage-project/selvage/internal/controller"
)

// plugins registers each cloud.
var plugins = cloud.Registry{
	cloudv1.ProviderAWS:     aws.Plugin{},
	cloudv1.ProviderAzure:   azure.Plugin{},
	cloudv1.ProviderGCP:     gcp.Plugin{},
	cloudv1.ProviderVSphere: &vsphere.Plugin{},
}

type command struct {
	MetricsBindAddress     string        `default:":8080" help:"Address to serve metrics on, or 0 for none."`
	HealthProbeBindAddress string        `default:":8081" help:"Address to serve /healthz and /readyz on, or 0 for none."`
	LeaderElection         bool          `env:"LEADER_ELECTION" help:"Work only while holding a lease. Needed wherever two pods can run at once."`
	MaxReadLag             time.Duration `default:"15s" help:"The longest that a cloud's reads may trail its writes. Writes wait this long after a start, and after one whose outcome is unknown."`
	Debug                  bool          `short:"d" help:"Log in more detail."`
}

func main() {
	cli := kong.Parse(&command{}, kong.Name("provider-selvage"), kong.Description("Enforce network policies in cloud accounts."))
	cli.FatalIfErrorf(cli.Run())
}

func (c *command) Run() error {
	zl := zap.New(zap.UseDevMode(c.Debug))
	ctrl.SetLogger(zl)

	scheme := runtime.NewScheme()
	groups := runtime.NewSchemeBuilder(corev1.AddToScheme, apis.AddToScheme)
	if err := groups.AddToScheme(scheme); err != nil {
		return fmt.Errorf("cannot build the scheme: %w", err)
	}
	config, err := ctrl.GetConfig()
	if err != nil {
		return fmt.Errorf("cannot find the API server: %w", err)
	}
	// The API server warns about the name of Crossplane's finalizer for every object.
	config.WarningHandlerWithContext = log.NewKubeAPIWarningLogger(log.KubeAPIWarningLoggerOptions{Deduplicate: true})
	mgr, err := ctrl.NewManager(config, ctrl.Options{
		Scheme:                        scheme,
		Cache:                         cache.Options{DefaultTransform: cache.TransformStripManagedFields()},
		Metrics:                       metricsserver.Options{BindAddress: c.MetricsBindAddress},
		HealthProbeBindAddress:        c.HealthProbeBindAddress,
		LeaderElection:                c.LeaderElection,
		LeaderElectionID:              "provider-selvage",
		LeaderElectionReleaseOnCancel: true,
	})
	if err != nil {
		return fmt.Errorf("cannot create the manager: %w", err)
	}
	if err := mgr.AddHealthzCheck("ping", healthz.Ping); err != nil {
		return fmt.Errorf("cannot add the health check: %w", err)
	}
	if err := mgr.AddReadyzCheck("ping", healthz.Ping); err != nil {
		return fmt.Errorf("cannot add the readiness check: %w", err)
	}

	ctx := ctrl.SetupSignalHandler()
	if err := controller.Setup(ctx, mgr, plugins, c.MaxReadLag, logging.NewLogrLogger(zl.WithName("provider-selvage"))); err != nil {
		return err
	}
	return mgr.Start(ctx)
}
