package sandbox

import (
	"context"
	"fmt"
	"strings"
)

// KubectlPath returns the path of a kubectl that matches the API server.
func (s *Sandbox) KubectlPath() string { return s.tools.condaProgram("kubectl") }

// Kubectl runs kubectl as the administrator, from the root of the checkout, and
// returns its standard output. An error holds its standard error.
func (s *Sandbox) Kubectl(ctx context.Context, args ...string) (string, error) {
	return s.KubectlWithInput(ctx, "", args...)
}

// KubectlWithInput is Kubectl with stdin as the standard input.
func (s *Sandbox) KubectlWithInput(ctx context.Context, stdin string, args ...string) (string, error) {
	var stdout, stderr strings.Builder
	cmd := s.command(ctx, s.KubectlPath(), args...)
	cmd.Dir = s.Root
	cmd.Env = append(cmd.Env, "KUBECONFIG="+s.Kubeconfig)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &stdout, &stderr
	if err := s.processes.Run(cmd); err != nil {
		return stdout.String(), fmt.Errorf("kubectl %s: %w: %s", strings.Join(args, " "), err, strings.TrimSpace(stderr.String()))
	}
	return stdout.String(), nil
}
