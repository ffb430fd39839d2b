package sandbox

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// What a sandbox keeps in its folder.
const (
	kubeconfigFile = "kubeconfig"
	logsDir        = "logs"
	stateDir       = "state"
)

// LogDir returns the folder that holds every log. It outlives the sandbox.
func (s *Sandbox) LogDir() string { return filepath.Join(s.Dir, logsDir) }

// Log returns the path of a component's log.
func (s *Sandbox) Log(c Component) string { return filepath.Join(s.LogDir(), string(c)+".log") }

// state returns a path in the folder that Stop removes.
func (s *Sandbox) state(elem ...string) string {
	return filepath.Join(s.Dir, stateDir, filepath.Join(elem...))
}

// makeDir readies dir, or a new temporary folder, and returns its absolute path.
func makeDir(dir string) (_ string, err error) {
	if dir == "" {
		if dir, err = os.MkdirTemp("", "selvage-sandbox-"); err != nil {
			return "", err
		}
	}
	for _, name := range []string{logsDir, stateDir} {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.RemoveAll(path), os.MkdirAll(path, 0o700)); err != nil {
			return "", err
		}
	}
	return filepath.Abs(dir)
}

// findRoot returns the root of the checkout that holds the working directory.
func findRoot(ctx context.Context) (string, error) {
	out, err := exec.CommandContext(ctx, "go", "env", "GOMOD").Output()
	if errors.Is(err, exec.ErrNotFound) {
		return "", errors.New("the sandbox needs Go on PATH: install Go 1.26 or later")
	}
	if err != nil {
		return "", err
	}
	gomod := strings.TrimSpace(string(out))
	if filepath.Base(gomod) != "go.mod" {
		return "", errors.New("the sandbox builds Selvage from source: start it from within the checkout")
	}
	return filepath.Dir(gomod), nil
}
