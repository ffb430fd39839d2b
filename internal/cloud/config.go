package cloud

import (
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
	trust, err := Trust(c.Provider.CABundle)
	if err != nil {
		return nil, err
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.TLSClientConfig = trust
	return &http.Client{Transport: transport, Timeout: timeout}, nil
}
