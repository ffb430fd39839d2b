package sandbox

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestMissingPrerequisiteIsOneLine(t *testing.T) {
	goProgram, err := exec.LookPath("go")
	if err != nil {
		t.Fatal(err)
	}
	onlyGo := t.TempDir()
	if err := os.Symlink(goProgram, filepath.Join(onlyGo, "go")); err != nil {
		t.Fatal(err)
	}
	cases := map[string]struct{ path, want string }{
		"Go":    {path: t.TempDir(), want: "the sandbox needs Go on PATH: install Go 1.26 or later"},
		"Conda": {path: onlyGo, want: "the sandbox needs micromamba, mamba or conda on PATH, to install Kubernetes and moto"},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			t.Setenv("PATH", tc.path)
			t.Setenv(cacheEnv, t.TempDir())
			var progress strings.Builder
			_, err := Start(t.Context(), Options{Dir: t.TempDir(), Progress: &progress})
			if err == nil || err.Error() != tc.want || progress.Len() > 0 {
				t.Errorf("Start() printed %q and returned %v, want nothing and %s", &progress, err, tc.want)
			}
		})
	}
}
