package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/selvage-project/selvage/test/sandbox"
	"github.com/selvage-project/selvage/test/sim/datacenter"
)

// exampleEndpoint is the address that the examples give for a local cloud.
const exampleEndpoint = "http://127.0.0.1:4566"

// patience bounds each wait. It allows for a very busy machine.
const patience = "--timeout=3m"

// A stage is the sandbox and the estates that the acts share, with the means to
// show what is done in them.
type stage struct {
	*sandbox.Sandbox
	shop *shop
	dc   *datacenter.Datacenter
}

func heading(title string) { fmt.Printf("\n== %s ==\n", title) }

func say(text string) { fmt.Printf("\n%s\n", text) }

// show runs a kubectl command, whose arguments hold no spaces, in plain view.
func (s stage) show(ctx context.Context, command string) error {
	fmt.Printf("\n$ kubectl %s\n", command)
	out, err := s.Kubectl(ctx, strings.Fields(command)...)
	fmt.Print(out)
	return err
}

// wait runs kubectl wait out of view.
func (s stage) wait(ctx context.Context, what string) error {
	_, err := s.Kubectl(ctx, append([]string{"wait", patience}, strings.Fields(what)...)...)
	return err
}

// applyAt applies a folder of examples, with their endpoint moved to a local cloud.
// Edits are further pairs of old and new text.
func (s stage) applyAt(ctx context.Context, folder, endpoint string, edits ...string) error {
	files, err := filepath.Glob(filepath.Join(s.Root, folder, "*.yaml"))
	if err != nil {
		return err
	}
	var manifests strings.Builder
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			return err
		}
		fmt.Fprintf(&manifests, "---\n%s", text)
	}
	if !strings.Contains(manifests.String(), exampleEndpoint) {
		return fmt.Errorf("%s does not name the endpoint %s, so it might reach a real cloud", folder, exampleEndpoint)
	}
	fmt.Printf("\n$ kubectl apply -f %s    # with endpoint: %s\n", folder, endpoint)
	edited := strings.NewReplacer(append(edits, exampleEndpoint, endpoint)...).Replace(manifests.String())
	out, err := s.KubectlWithInput(ctx, edited, "apply", "--filename=-")
	fmt.Print(out)
	return err
}
