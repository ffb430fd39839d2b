// Command demo shows Selvage at work. It starts a sandbox, plays each act on it,
// and fails if a cloud does not end up as the act says it will.
//
// An act is one file and one line in the list below.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/selvage-project/selvage/test/sandbox"
	"github.com/selvage-project/selvage/test/sim/datacenter"
)

// An act is one story. Each finds the cluster as the one before left it.
type act struct {
	title string
	play  func(context.Context, stage) error
}

var acts = []act{
	{"A three-tier app on AWS", threeTiersOnAWS},
	{"One policy on AWS and on the switch ports", onePolicyOnCloudAndFabric},
	{"One policy on AWS, Azure, GCP and the switch ports", onePolicyOnEveryCloud},
}

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "The demo failed:", err)
		os.Exit(1)
	}
}

func run() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	begun := time.Now()

	heading("Starting a control plane and local clouds")
	box, err := sandbox.Start(ctx, sandbox.Options{Progress: os.Stdout})
	if err != nil {
		return err
	}
	if err := errors.Join(play(ctx, box), box.Stop()); err != nil {
		return fmt.Errorf("%w\nThe logs are in %s", err, box.LogDir())
	}
	fmt.Printf("\nAll as expected, in %s. Nothing is left running; `make sandbox` gives you one to keep.\n", time.Since(begun).Round(time.Second))
	return os.RemoveAll(box.Dir)
}

func play(ctx context.Context, box *sandbox.Sandbox) (err error) {
	s := stage{Sandbox: box}
	if s.shop, err = buildShop(ctx, box.MotoURL); err != nil {
		return err
	}
	if s.dc, err = datacenter.Start(ctx); err != nil {
		return err
	}
	defer s.dc.Close()
	for _, a := range acts {
		heading(a.title)
		if err := a.play(ctx, s); err != nil {
			return fmt.Errorf("%s: %w", a.title, err)
		}
	}
	return nil
}
