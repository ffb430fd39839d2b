package netpol

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/yaml"
)

// Load reads each subfolder as a case. It fails if there is none.
func Load(folder fs.FS) ([]*Case, error) {
	entries, err := fs.ReadDir(folder, ".")
	if err != nil {
		return nil, fmt.Errorf("cannot list the cases: %w", err)
	}
	var cases []*Case
	for _, entry := range entries {
		if !entry.IsDir() {
			continue
		}
		c, err := loadCase(folder, entry.Name())
		if err != nil {
			return nil, fmt.Errorf("cannot load case %s: %w", entry.Name(), err)
		}
		cases = append(cases, c)
	}
	if len(cases) == 0 {
		return nil, errors.New("the folder holds no case")
	}
	return cases, nil
}

func loadCase(folder fs.FS, name string) (*Case, error) {
	c := &Case{Name: name, Namespaces: map[string]map[string]string{}}
	files, err := fs.Glob(folder, path.Join(name, "*.yaml"))
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		if err := c.readManifests(folder, file); err != nil {
			return nil, fmt.Errorf("%s: %w", path.Base(file), err)
		}
	}
	if len(c.Workloads) == 0 || len(c.Policies) == 0 {
		return nil, errors.New("it needs a workload and a policy")
	}
	expected, err := fs.ReadFile(folder, path.Join(name, "expected.txt"))
	if err != nil {
		return nil, err
	}
	return c, c.readExpected(string(expected))
}

func (c *Case) readManifests(folder fs.FS, name string) error {
	file, err := folder.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	for decoder := yaml.NewYAMLToJSONDecoder(file); ; {
		var document json.RawMessage
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if len(document) == 0 {
			continue
		}
		if err := c.add(document); err != nil {
			return err
		}
	}
}

// A manifest is as much of any kind of object as decides connectivity.
type manifest struct {
	Kind     string            `json:"kind"`
	Metadata metav1.ObjectMeta `json:"metadata"`
	Spec     struct {
		networkingv1.NetworkPolicySpec
		Template *struct {
			Metadata metav1.ObjectMeta `json:"metadata"`
		} `json:"template"`
	} `json:"spec"`
}

func (c *Case) add(document []byte) error {
	var m manifest
	if err := json.Unmarshal(document, &m); err != nil {
		return err
	}
	if m.Kind == "Namespace" {
		maps.Copy(c.labelsOf(m.Metadata.Name), m.Metadata.Labels)
		return nil
	}
	namespace := cmp.Or(m.Metadata.Namespace, metav1.NamespaceDefault)
	c.labelsOf(namespace)

	w := &Workload{Namespace: namespace, Name: m.Metadata.Name, Kind: m.Kind, Labels: m.Metadata.Labels}
	switch owner := metav1.GetControllerOf(&m.Metadata); {
	case m.Kind == "NetworkPolicy":
		c.Policies = append(c.Policies, networkingv1.NetworkPolicy{
			ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: m.Metadata.Name}, Spec: m.Spec.NetworkPolicySpec,
		})
		return nil
	case m.Spec.Template != nil:
		w.Labels = m.Spec.Template.Metadata.Labels
	case m.Kind != "Pod":
		return fmt.Errorf("%s %q is no namespace, workload or policy", m.Kind, m.Metadata.Name)
	case owner != nil:
		w.Name, w.Kind = owner.Name, owner.Kind
	}
	if c.workload(w.String()) == nil {
		c.Workloads = append(c.Workloads, w)
	}
	return nil
}

// labelsOf returns the labels of a namespace, which it adds if need be.
func (c *Case) labelsOf(namespace string) map[string]string {
	if c.Namespaces[namespace] == nil {
		c.Namespaces[namespace] = map[string]string{corev1.LabelMetadataName: namespace}
	}
	return c.Namespaces[namespace]
}

func (c *Case) workload(name string) *Workload {
	if i := slices.IndexFunc(c.Workloads, func(w *Workload) bool { return w.String() == name }); i >= 0 {
		return c.Workloads[i]
	}
	return nil
}
