package sandbox

import (
	"io/fs"
	"os"
	"slices"
	"testing"

	"sigs.k8s.io/yaml"
)

// A manifest that the kustomization leaves out is neither installed nor tested.
func TestKustomizationListsEveryManifest(t *testing.T) {
	const self = "kustomization.yaml"
	cluster := os.DirFS("../../cluster")
	text, err := fs.ReadFile(cluster, self)
	if err != nil {
		t.Fatal(err)
	}
	var kustomization struct{ Resources []string }
	if err := yaml.Unmarshal(text, &kustomization); err != nil {
		t.Fatal(err)
	}
	manifests, err := fs.Glob(cluster, "*.yaml")
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range manifests {
		if name != self && !slices.Contains(kustomization.Resources, name) {
			t.Errorf("cluster/%s does not list %s", self, name)
		}
	}
}
