package sandbox

import (
	"context"
	"fmt"

	pkgv1 "github.com/crossplane/crossplane/apis/v2/pkg/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// installFunction runs the function and tells Crossplane where to find it.
func (s *Sandbox) installFunction(ctx context.Context) error {
	defer s.progress.begin("Starting the function")()
	var p port
	if err := pickPorts(ctx, &p); err != nil {
		return err
	}
	// It gets no kubeconfig: a function does not talk to Kubernetes.
	cmd := s.daemon(ctx, s.tools.selvageProgram(Function),
		"--address", p.address(),
		"--tls-certs-dir", s.cert.dir,
		"--metrics-address=",
		"--debug",
	)
	if err := s.serveUntilReady(ctx, Function, cmd, listens(p.address())); err != nil {
		return err
	}
	return s.registerFunction(ctx, p)
}

// registerFunction fills in the status that an external runtime owes Crossplane.
func (s *Sandbox) registerFunction(ctx context.Context, p port) error {
	secret := &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: systemNamespace, Name: functionName + "-sandbox-tls"},
		Type:       corev1.SecretTypeTLS,
		Data:       map[string][]byte{corev1.TLSCertKey: s.cert.cert, corev1.TLSPrivateKeyKey: s.cert.key},
	}
	if err := s.kube.Create(ctx, secret); err != nil {
		return fmt.Errorf("cannot store the function's certificate: %w", err)
	}
	return s.await(ctx, Crossplane, "the function to be registered", func(ctx context.Context) error {
		var revision pkgv1.FunctionRevision
		if err := s.getRevision(ctx, functionName, &pkgv1.Function{}, &revision); err != nil {
			return err
		}
		revision.Status.Endpoint = p.address()
		revision.SetObservedTLSServerSecretName(&secret.Name)
		revision.SetConditions(pkgv1.RuntimeHealthy())
		return s.kube.Status().Update(ctx, &revision)
	})
}
