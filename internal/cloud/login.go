package cloud

import (
	"encoding/json"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	cloudv1 "github.com/selvage-project/selvage/apis/cloud/v1alpha1"
	configv1 "github.com/selvage-project/selvage/apis/config/v1alpha1"
)

// A Login is the credentials of a server on the premises.
type Login struct {
	Username string `json:"username"`
	Password string `json:"password"`
}

// ParseLogin reads a login from a provider config's Secret. Its errors never
// quote the Secret.
func ParseLogin(config configv1.ProviderConfigSpec, secret []byte) (Login, error) {
	const form = `{"username": "...", "password": "..."}`
	if config.Credentials.Source != xpv2.CredentialsSourceSecret {
		return Login{}, Refusalf(cloudv1.ReasonInvalidCredentials, "Signing in takes a password. Set credentials.source to Secret, and put %s in it.", form)
	}
	var login Login
	text, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), secret)
	if err != nil || json.Unmarshal(text, &login) != nil {
		return Login{}, Refusalf(cloudv1.ReasonInvalidCredentials, `The Secret is not JSON of the form %s. In JSON, a backslash is written \\.`, form)
	}
	if login.Username == "" || login.Password == "" {
		return Login{}, Refusalf(cloudv1.ReasonInvalidCredentials, "The Secret lacks the username or the password. Its form is %s.", form)
	}
	return login, nil
}
