package cloud

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"net/http"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	cloudv1 "github.com/selvage-project/selvage/apis/cloud/v1alpha1"
)

// CredentialsText returns the Secret as UTF-8 with no byte order mark, however
// an editor or a Windows shell saved it.
func (c Config) CredentialsText() ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), c.Credentials)
	if err != nil {
		return nil, Refusalf(cloudv1.ReasonInvalidCredentials, "The Secret does not hold text.")
	}
	return text, nil
}

// HTTPClient returns a client that trusts the provider config's CA bundle, or
// else the system's, and gives up on a call after the timeout.
func (c Config) HTTPClient(timeout time.Duration) (*http.Client, error) {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	if len(c.Provider.CABundle) > 0 {
		roots := x509.NewCertPool()
		if !roots.AppendCertsFromPEM(c.Provider.CABundle) {
			return nil, Refusalf(cloudv1.ReasonInvalidCredentials, "The provider config's spec.caBundle holds no PEM certificate.")
		}
		transport.TLSClientConfig = &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12}
	}
	return &http.Client{Transport: transport, Timeout: timeout}, nil
}

// Silence says why a call got no answer, without the ports and addresses that
// change between tries.
func Silence(err error) string {
	if dns, ok := errors.AsType[*net.DNSError](err); ok {
		return dns.Name + " does not resolve"
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return "its certificate is not trusted"
	}
	return "the connection failed or timed out"
}
