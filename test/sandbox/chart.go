package sandbox

import (
	"os"
	"strings"
	"text/template"
)

// chartInput is the part of Helm's input that the chart's RBAC templates read.
type chartInput struct {
	Release struct{ Namespace string }
	Values  map[string]map[string]bool
}

// renderRBAC renders the roles and bindings in the templates folder of
// Crossplane's Helm chart, so that Crossplane has the permissions here that it
// has in a real cluster. They use so little of Helm that Go's templates do.
func renderRBAC(templates string) (string, error) {
	files := []string{
		"clusterrole.yaml",
		"clusterrolebinding.yaml",
		"rbac-manager-clusterrole.yaml",
		"rbac-manager-clusterrolebinding.yaml",
		"rbac-manager-managed-clusterroles.yaml",
	}
	input := chartInput{Values: map[string]map[string]bool{
		"rbacManager":    {"deploy": true},
		"serviceAccount": {"create": true},
	}}
	input.Release.Namespace = systemNamespace

	chart, err := template.Must(template.New("crossplane.name").Parse(coreAccount)).Funcs(template.FuncMap{
		// These two only add the chart's descriptive labels.
		"include": func(string, chartInput) string { return "" },
		"indent":  func(int, string) string { return "" },
	}).ParseFS(os.DirFS(templates), files...)
	if err != nil {
		return "", err
	}
	var manifests strings.Builder
	for _, file := range files {
		manifests.WriteString("\n---\n")
		if err := chart.ExecuteTemplate(&manifests, file, input); err != nil {
			return "", err
		}
	}
	return manifests.String(), nil
}
