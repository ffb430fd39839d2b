package e2e

import (
	"os/exec"
	"testing"
)

// The demo applies the examples, and fails unless the cloud ends up as they say.
// It runs alone because it starts a control plane of its own.
func TestDemo(t *testing.T) {
	out, err := exec.CommandContext(t.Context(), "go", "run", "../demo").CombinedOutput()
	if t.Logf("%s", out); err != nil {
		t.Fatal(err)
	}
}
