package vnc

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	cloudv1 "github.com/selvage-project/selvage/apis/cloud/v1alpha1"
	configv1 "github.com/selvage-project/selvage/apis/config/v1alpha1"
	"github.com/selvage-project/selvage/internal/cloud"
)

// A keystone holds a token until the API server turns it down.
type keystone struct {
	configv1.Keystone
	login cloud.Login
	token string
}

type keystoneName struct {
	Name     string        `json:"name"`
	Password string        `json:"password,omitempty"`
	Domain   *keystoneName `json:"domain,omitempty"`
}

type keystoneRequest struct {
	Auth struct {
		Identity struct {
			Methods  []string `json:"methods"`
			Password struct {
				User keystoneName `json:"user"`
			} `json:"password"`
		} `json:"identity"`
		Scope struct {
			Project keystoneName `json:"project"`
		} `json:"scope"`
	} `json:"auth"`
}

// token returns the token to send, if any, and whether it was only just issued.
func (c *Client) token(ctx context.Context) (token string, fresh bool, err error) {
	k := c.keystone
	if k == nil {
		return "", false, nil
	}
	if k.token != "" {
		return k.token, false, nil
	}
	var request keystoneRequest
	domain := &keystoneName{Name: cmp.Or(k.Domain, "Default")}
	request.Auth.Identity.Methods = []string{"password"}
	request.Auth.Identity.Password.User = keystoneName{Name: k.login.Username, Password: k.login.Password, Domain: domain}
	request.Auth.Scope.Project = keystoneName{Name: cmp.Or(k.Project, "admin"), Domain: domain}
	body, err := json.Marshal(request)
	if err != nil {
		return "", false, fmt.Errorf("cannot encode the sign-in: %w", err)
	}

	url := strings.TrimSuffix(strings.TrimRight(string(k.URL), "/"), "/v3") + "/v3/auth/tokens"
	a, err := c.send(ctx, "Keystone", http.MethodPost, url, "", body)
	if err != nil {
		return "", false, err
	}
	switch k.token = a.header.Get("X-Subject-Token"); {
	case a.status == http.StatusUnauthorized:
		return "", false, failure(cloudv1.ReasonInvalidCredentials, "Keystone refuses the sign-in. Check the Secret, and the domain and project in contrail.keystone.")
	case k.token == "":
		return "", false, failure(cloudv1.ReasonCloudError, fmt.Sprintf("Keystone answers %d with no token. Check contrail.keystone.url.", a.status))
	}
	return k.token, true, nil
}
