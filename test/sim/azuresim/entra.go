package azuresim

import (
	"crypto/rand"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
)

// TokenLifetime is how long an access token lasts.
const TokenLifetime = time.Hour

// A Principal is a service principal with a role on one subscription.
type Principal struct {
	// ClientID, Secret and Subscription are filled in by AddPrincipal.
	ClientID, Secret, Subscription string
	// Certificate, if set, verifies the assertions that the principal signs.
	Certificate *x509.Certificate
	// FederatedToken, if set, is the Kubernetes token that Entra ID trusts for it.
	FederatedToken string
	// Actions are those of its role. Nil allows everything.
	Actions []string
}

// AddPrincipal completes a principal, and lets it sign in.
func (s *Subscription) AddPrincipal(p Principal) Principal {
	defer s.lock()()
	p.ClientID, p.Secret, p.Subscription = s.sim.newGUID(), "s3cr3t~"+rand.Text(), s.ID
	s.sim.principals[p.ClientID] = &p
	return p
}

// RemovePrincipal stops a principal from signing in. Its tokens last their time.
func (s *Sim) RemovePrincipal(p Principal) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.principals, p.ClientID)
}

// CredentialsFile returns the JSON that holds the principal's secret.
func (p Principal) CredentialsFile() []byte {
	return fmt.Appendf(nil, `{"clientId": %q, "clientSecret": %q, "tenantId": %q, "subscriptionId": %q}`, p.ClientID, p.Secret, Tenant, p.Subscription)
}

func (p *Principal) may(action string) bool {
	return p.Actions == nil || slices.ContainsFunc(p.Actions, func(a string) bool { return key(a) == key(action) })
}

type token struct {
	principal *Principal
	expires   time.Time
}

func origin(r *http.Request) string { return "https://" + r.Host }

// refuseSignIn answers as Entra ID does, with a trace ID that is never the same.
func refuseSignIn(w http.ResponseWriter, status, code int, kind string) {
	reply(w, status, struct {
		Error       string `json:"error"`
		Description string `json:"error_description"`
		Codes       []int  `json:"error_codes"`
	}{kind, fmt.Sprintf("AADSTS%d: The request is refused. Trace ID: %s", code, rand.Text()), []int{code}})
}

func serveDiscovery(w http.ResponseWriter, r *http.Request, tenant string) {
	if key(tenant) != Tenant {
		refuseSignIn(w, http.StatusBadRequest, 90002, "invalid_tenant")
		return
	}
	base := origin(r) + "/" + Tenant
	reply(w, http.StatusOK, map[string]string{
		"issuer": base + "/v2.0", "authorization_endpoint": base + "/oauth2/v2.0/authorize", "token_endpoint": base + "/oauth2/v2.0/token",
	})
}

// serveToken answers the client credentials grant.
func (s *Sim) serveToken(w http.ResponseWriter, r *http.Request, tenant string) {
	form := r.PostFormValue
	secret, assertion := form("client_secret"), form("client_assertion")
	s.mu.Lock()
	p := s.principals[key(form("client_id"))]
	s.mu.Unlock()
	switch {
	case key(tenant) != Tenant:
		refuseSignIn(w, http.StatusBadRequest, 90002, "invalid_request")
	case form("grant_type") != "client_credentials":
		refuseSignIn(w, http.StatusBadRequest, 70003, "unsupported_grant_type")
	case !slices.Contains(strings.Fields(form("scope")), origin(r)+"/.default"):
		refuseSignIn(w, http.StatusBadRequest, 500011, "invalid_resource")
	case p == nil:
		refuseSignIn(w, http.StatusBadRequest, 700016, "unauthorized_client")
	case assertion == "" && secret != p.Secret:
		refuseSignIn(w, http.StatusUnauthorized, 7000215, "invalid_client")
	case assertion != "" && assertion != p.FederatedToken && !p.signed(assertion, origin(r)+r.URL.Path):
		refuseSignIn(w, http.StatusUnauthorized, 700027, "invalid_client")
	default:
		text := rand.Text()
		s.mu.Lock()
		s.tokens[text] = token{p, time.Now().Add(TokenLifetime)}
		s.mu.Unlock()
		reply(w, http.StatusOK, struct {
			Type    string `json:"token_type"`
			Token   string `json:"access_token"`
			Seconds int    `json:"expires_in"`
		}{"Bearer", text, int(TokenLifetime.Seconds())})
	}
}

// signed reports whether an assertion is a current JWT of the principal's, for
// an audience, signed with the key of its certificate.
func (p *Principal) signed(assertion, audience string) bool {
	parts := strings.Split(assertion, ".")
	if p.Certificate == nil || len(parts) != 3 {
		return false
	}
	var header struct{ Alg string }
	var claims struct {
		Aud, Sub string
		Exp      int64
	}
	decode := func(part string) []byte {
		data, _ := base64.RawURLEncoding.DecodeString(part) // What does not decode fails the next check.
		return data
	}
	if json.Unmarshal(decode(parts[0]), &header) != nil || json.Unmarshal(decode(parts[1]), &claims) != nil {
		return false
	}
	algorithm := map[string]x509.SignatureAlgorithm{"RS256": x509.SHA256WithRSA, "PS256": x509.SHA256WithRSAPSS}[header.Alg]
	return claims.Aud == audience && key(claims.Sub) == p.ClientID && time.Now().Unix() < claims.Exp &&
		p.Certificate.CheckSignature(algorithm, []byte(parts[0]+"."+parts[1]), decode(parts[2])) == nil
}

func (s *Sim) authenticate(r *http.Request) (*Principal, *Error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	t, ok := s.tokens[strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")]
	if !ok {
		return nil, refuse(http.StatusUnauthorized, "InvalidAuthenticationToken", "The access token is not valid.")
	}
	if time.Now().After(t.expires) {
		return nil, refuse(http.StatusUnauthorized, "ExpiredAuthenticationToken", "The access token expired at %s.", t.expires)
	}
	return t.principal, nil
}
