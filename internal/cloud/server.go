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

// Unanswered explains a call that a server did not answer. The text of such an
// error holds a port number that changes with each try, so it is not quoted.
func Unanswered(server string, err error) *Error {
	why := "the connection failed"
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		why = "its certificate is not trusted, has expired or is for another name. Check the provider config's caBundle"
	} else if _, ok := errors.AsType[*net.DNSError](err); ok {
		why = "its name cannot be resolved"
	} else if errors.Is(err, syscall.ECONNREFUSED) {
		why = "it refuses connections"
	} else if e, ok := errors.AsType[net.Error](err); ok && e.Timeout() {
		why = "it does not answer in time"
	}
	return &Error{Finding: cloudv1.Finding{Reason: cloudv1.ReasonCloudError, Message: "Cannot reach " + server + ": " + why + "."}}
}
