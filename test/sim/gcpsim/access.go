package gcpsim

import (
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	tokenLife     = time.Hour
	publicTokens  = "https://oauth2.googleapis.com/token"
	platformScope = "https://www.googleapis.com/auth/cloud-platform"
)

// signingKey is every account's key, since making one is slow.
var signingKey = sync.OnceValue(func() *rsa.PrivateKey {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		panic(err)
	}
	return key
})

// An Account is a service account with a role in its own project.
type Account struct {
	Email string

	project     *Project
	keyID       string
	permissions []string
	disabled    bool
	issued      int
}

type token struct {
	account *Account
	expires time.Time
}

// AddAccount makes a service account. With no permissions it has them all.
func (p *Project) AddAccount(name string, permissions ...string) *Account {
	a := &Account{Email: name + "@" + p.id + ".iam.gserviceaccount.com", project: p, keyID: p.newID(), permissions: permissions}
	p.sim.mu.Lock()
	defer p.sim.mu.Unlock()
	p.sim.accounts[a.Email] = a
	return a
}

// Key returns the account's key file, as the console would download it.
func (a *Account) Key() []byte {
	der, err := x509.MarshalPKCS8PrivateKey(signingKey())
	if err != nil {
		panic(err)
	}
	file, err := json.MarshalIndent(map[string]string{
		"type": "service_account", "project_id": a.project.id, "client_email": a.Email, "token_uri": publicTokens,
		"private_key_id": a.keyID, "private_key": string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der})),
	}, "", "  ")
	if err != nil {
		panic(err)
	}
	return file
}

// SetDisabled disables or enables the account. Either way its tokens stop working.
func (a *Account) SetDisabled(disabled bool) {
	s := a.project.sim
	s.mu.Lock()
	defer s.mu.Unlock()
	a.disabled = disabled
	for value, t := range s.tokens {
		if t.account == a {
			delete(s.tokens, value)
		}
	}
}

// TokensIssued counts the access tokens that the account has been given.
func (a *Account) TokensIssued() int {
	a.project.sim.mu.Lock()
	defer a.project.sim.mu.Unlock()
	return a.issued
}

// MetadataServer returns a stand-in for the metadata server of a pod that runs
// as the account. Serve it on loopback, and name it in GCE_METADATA_HOST.
func (a *Account) MetadataServer() http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Metadata-Flavor", "Google")
		switch path := strings.TrimPrefix(r.URL.Path, "/computeMetadata/v1/"); {
		case r.Header.Get("Metadata-Flavor") != "Google":
			w.WriteHeader(http.StatusForbidden)
		case path == "project/project-id":
			fmt.Fprint(w, a.project.id)
		case path == "instance/service-accounts/default/token":
			a.issue(w)
		default:
			w.WriteHeader(http.StatusNotFound)
		}
	})
}

// exchange trades a signed assertion for an access token, as in RFC 7523.
func (s *Sim) exchange(w http.ResponseWriter, r *http.Request) {
	if r.PostFormValue("grant_type") != "urn:ietf:params:oauth:grant-type:jwt-bearer" {
		refuseToken(w, "unsupported_grant_type", "Invalid grant_type")
		return
	}
	var header struct{ Alg, Kid string }
	var claims struct {
		Iss, Scope, Aud string
		Iat, Exp        int64
	}
	parts := strings.Split(r.PostFormValue("assertion"), ".")
	if len(parts) != 3 || !decodeSegment(parts[0], &header) || !decodeSegment(parts[1], &claims) {
		refuseToken(w, "invalid_request", "Bad Request")
		return
	}
	s.mu.Lock()
	a := s.accounts[claims.Iss]
	s.mu.Unlock()
	signature, err := base64.RawURLEncoding.DecodeString(parts[2])
	digest, now := sha256.Sum256([]byte(parts[0]+"."+parts[1])), time.Now().Unix()
	switch {
	case a == nil:
		refuseToken(w, "invalid_grant", "Invalid grant: account not found")
	case err != nil || header.Alg != "RS256" || header.Kid != a.keyID || rsa.VerifyPKCS1v15(&signingKey().PublicKey, crypto.SHA256, digest[:], signature) != nil:
		refuseToken(w, "invalid_grant", "Invalid JWT Signature.")
	case claims.Aud != publicTokens && !strings.HasSuffix(claims.Aud, "://"+r.Host+r.URL.Path):
		refuseToken(w, "invalid_grant", "Invalid JWT: Failed audience check.")
	case claims.Iat > now+300 || claims.Exp < now || claims.Exp-claims.Iat > 3900:
		refuseToken(w, "invalid_grant", "Invalid JWT: Token must be short-lived and in a reasonable timeframe.")
	case !slices.Contains(strings.Fields(claims.Scope), platformScope):
		refuseToken(w, "invalid_scope", "Invalid OAuth scope.")
	default:
		a.issue(w)
	}
}

func decodeSegment[T any](segment string, into *T) bool {
	data, err := base64.RawURLEncoding.DecodeString(segment)
	return err == nil && json.Unmarshal(data, into) == nil
}

func (a *Account) issue(w http.ResponseWriter) {
	s, value := a.project.sim, "ya29."+rand.Text()
	s.mu.Lock()
	disabled := a.disabled
	if !disabled {
		s.tokens[value] = token{a, time.Now().Add(tokenLife)}
		a.issued++
	}
	s.mu.Unlock()
	if disabled {
		refuseToken(w, "invalid_grant", "Invalid grant: account disabled")
		return
	}
	respond(w, http.StatusOK, encode(struct {
		Token   string `json:"access_token"`
		Type    string `json:"token_type"`
		Expires int    `json:"expires_in"`
	}{value, "Bearer", int(tokenLife.Seconds())}))
}

func refuseToken(w http.ResponseWriter, code, description string) {
	respond(w, http.StatusBadRequest, encode(map[string]string{"error": code, "error_description": description}))
}

// authorize checks the caller's token, permissions and rate.
func (q *request) authorize() *apiError {
	s := q.sim
	t, ok := s.tokens[strings.TrimPrefix(q.Header.Get("Authorization"), "Bearer ")]
	if !ok || !time.Now().Before(t.expires) {
		return refuse(http.StatusUnauthorized, "authError", "Invalid Credentials")
	}
	q.call.Account = t.account.Email
	if q.project = s.projects[q.call.Project]; q.project == nil {
		return notFound("projects/" + q.call.Project)
	}
	for _, permission := range q.call.Permissions {
		if t.account.project != q.project || t.account.permissions != nil && !slices.Contains(t.account.permissions, permission) {
			return refuse(http.StatusForbidden, "forbidden", "Required '%s' permission for 'projects/%s'", permission, q.call.Project)
		}
	}

	p := q.project
	if minute := time.Now().Truncate(time.Minute); !minute.Equal(p.minute) {
		p.minute, p.spent = minute, map[bool]int{}
	}
	if p.spent[q.call.Write]++; p.spent[q.call.Write] > s.settings.RequestsPerMinute {
		return throttled()
	}
	return nil
}
