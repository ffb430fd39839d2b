package e2e

import (
	"context"
	"fmt"
	"os"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/log/zap"

	"github.com/selvage-project/selvage/apis"
	"github.com/selvage-project/selvage/test/sandbox"
)

// A cluster is a sandbox and an administrator's client for it.
type cluster struct {
	box  *sandbox.Sandbox
	kube client.WithWatch
}

// shared is the cluster of every test that does not ask for its own. The first
// to need it starts it.
var shared struct {
	once    sync.Once
	dir     string
	cluster *cluster
	err     error
}

func TestMain(m *testing.M) {
	log.SetLogger(zap.New())
	code := m.Run()
	if c := shared.cluster; c != nil {
		if err := c.box.Stop(); err != nil {
			fmt.Println("The sandbox failed:", err)
			code = 1
		}
	}
	if code == 0 {
		_ = os.RemoveAll(shared.dir) // It is in the temporary folder, if it exists.
	} else if shared.cluster != nil {
		fmt.Println("The sandbox's logs are in", shared.cluster.box.LogDir())
	}
	os.Exit(code)
}

func sharedCluster() (*cluster, error) {
	shared.once.Do(func() { shared.cluster, shared.err = startShared() })
	return shared.cluster, shared.err
}

func startShared() (_ *cluster, err error) {
	if shared.dir, err = os.MkdirTemp("", "selvage-e2e-"); err != nil {
		return nil, err
	}
	identity, err := awsPodIdentity(shared.dir)
	if err != nil {
		return nil, err
	}
	return startCluster(context.Background(), sandbox.Options{Dir: shared.dir, Progress: os.Stderr, ProviderEnv: identity})
}

func startCluster(ctx context.Context, o sandbox.Options) (*cluster, error) {
	scheme, groups := runtime.NewScheme(), runtime.NewSchemeBuilder(corev1.AddToScheme, apis.AddToScheme)
	if err := groups.AddToScheme(scheme); err != nil {
		return nil, err
	}
	box, err := sandbox.Start(ctx, o)
	if err != nil {
		return nil, err
	}
	kube, err := client.NewWithWatch(box.Config, client.Options{Scheme: scheme})
	if err != nil {
		_ = box.Stop() // It has only just been found healthy.
		return nil, err
	}
	return &cluster{box, kube}, nil
}
