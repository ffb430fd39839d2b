package cloud

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"syscall"

	cloudv1 "github.com/selvage-project/selvage/apis/cloud/v1alpha1"
)

// Trust returns the TLS settings for a provider config's CA bundle, which may
// be empty.
func Trust(caBundle []byte) (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if len(caBundle) > 0 {
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(caBundle) {
			return nil, Refusalf(cloudv1.ReasonInvalidCredentials, "The provider config's caBundle holds no PEM certificate.")
		}
	}
	return config, nil
}

// Silence says why a call got no answer. The error's own text holds a port
// number that changes with each try, so it is not quoted.
func Silence(err error) string {
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return "its certificate is not trusted, has expired or is for another name. Check the provider config's caBundle"
	}
	if dns, ok := errors.AsType[*net.DNSError](err); ok {
		return dns.Name + " does not resolve"
	}
	if errors.Is(err, syscall.ECONNREFUSED) {
		return "it refuses connections"
	}
	return "the connection failed or timed out"
}

// Unanswered explains a call that a server did not answer.
func Unanswered(server string, err error) *Error {
	return &Error{Finding: cloudv1.Finding{Reason: cloudv1.ReasonCloudError, Message: "Cannot reach " + server + ": " + Silence(err) + "."}}
}
