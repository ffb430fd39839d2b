package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/selvage-project/selvage/test/sandbox"
	"github.com/selvage-project/selvage/test/sandbox/internal/filelock"
	"github.com/selvage-project/selvage/test/sim/datacenter"
	"github.com/selvage-project/selvage/test/sim/shopclouds"
)

// daemon owns the sandbox until it is signalled. It reports progress on standard
// output, which it closes once the sandbox is ready.
//
// Standard input is its leash. If that closes before anything is written to it,
// the command that started the daemon was interrupted, and the daemon gives up.
func daemon(ctx context.Context) (err error) {
	lock, err := filelock.Try(daemonLock)
	if err != nil {
		return err
	}
	defer lock.Close()
	if err := os.WriteFile(pidFile, []byte(strconv.Itoa(os.Getpid())), 0o644); err != nil {
		return err
	}

	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go func() {
		if _, err := os.Stdin.Read(make([]byte, 1)); err != nil {
			cancel(errors.New("interrupted"))
		}
	}()

	s, err := sandbox.Start(ctx, sandbox.Options{Dir: dir, Progress: os.Stdout})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.Stop()) }()
	dc, err := datacenter.Start(ctx)
	if err != nil {
		return err
	}
	defer dc.Close()
	clouds := shopclouds.Start()
	defer clouds.Close()
	if err := errors.Join(dc.OpenShop(ctx), clouds.WriteCredentials(dir), writeEnv(s, dc, clouds)); err != nil {
		return err
	}
	if err := errors.Join(os.WriteFile(healthyFile, nil, 0o644), os.Stdout.Close()); err != nil {
		return err
	}

	select {
	case <-ctx.Done():
		return nil
	case <-s.Failed():
		// The rest keeps running, for whoever wants to find out why.
		fmt.Fprintln(os.Stderr, s.Err())
		err := os.Remove(healthyFile)
		<-ctx.Done()
		return err
	}
}

// writeEnv writes the file that points a shell at the sandbox.
func writeEnv(s *sandbox.Sandbox, dc *datacenter.Datacenter, clouds *shopclouds.Clouds) error {
	// Only kubectl joins the PATH. Its own folder would shadow the user's Python.
	bin, err := filepath.Abs(binDir)
	if err != nil {
		return err
	}
	if err := errors.Join(os.Mkdir(bin, 0o755), os.Symlink(s.KubectlPath(), filepath.Join(bin, "kubectl"))); err != nil {
		return err
	}
	return os.WriteFile(envFile, fmt.Appendf(nil, `export PATH=%s:"$PATH"
export KUBECONFIG=%s
export AWS_ENDPOINT_URL=%s
export AWS_ACCESS_KEY_ID=sandbox AWS_SECRET_ACCESS_KEY=sandbox
export AWS_REGION=us-west-2 AWS_DEFAULT_REGION=us-west-2
export AWS_EC2_METADATA_DISABLED=true
unset AWS_PROFILE AWS_SESSION_TOKEN
export VCENTER_URL=%s CONTRAIL_URL=%s
export AZURE_URL=%s GCP_URL=%s
export AZURE_CA_BUNDLE=%s
`, shellQuote(bin), shellQuote(s.Kubeconfig), s.MotoURL, dc.VCenter.URL, dc.Contrail.URL,
		clouds.Azure.URL, clouds.GCP.URL, clouds.AzureCABundle()), 0o644)
}

func shellQuote(s string) string { return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'" }
