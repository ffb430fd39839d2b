package vncsim

import (
	"encoding/json"
	"net/http"
	"slices"
)

// A User can sign in to the project admin of the domain Default.
type User struct {
	Name, Password string
	// Admin gives the role that the API server asks for.
	Admin bool
	// Hidden, if set, lets a user without that role in, as RBAC does, and lists
	// the types that silently vanish from what the user reads.
	Hidden []string
}

func (u User) sees(o *object) bool { return !slices.Contains(u.Hidden, o.kind) }

// ExpireTokens ends every sign-in.
func (s *Sim) ExpireTokens() {
	s.mu.Lock()
	defer s.mu.Unlock()
	clear(s.tokens)
}

func (s *Sim) signIn(w http.ResponseWriter, r *http.Request) {
	type named struct {
		Name, Password string
		Domain         struct{ Name string }
	}
	var body struct {
		Auth struct {
			Identity struct {
				Methods  []string
				Password struct{ User named }
			}
			Scope struct{ Project named }
		}
	}
	if json.NewDecoder(r.Body).Decode(&body) != nil || !slices.Contains(body.Auth.Identity.Methods, "password") {
		http.Error(w, `{"error":{"code":400,"title":"Bad Request"}}`, http.StatusBadRequest)
		return
	}
	user, project := body.Auth.Identity.Password.User, body.Auth.Scope.Project
	i := slices.IndexFunc(s.options.Users, func(u User) bool { return u.Name == user.Name && u.Password == user.Password })
	if i < 0 || user.Domain.Name != "Default" || project.Name != "admin" || project.Domain.Name != "Default" {
		http.Error(w, `{"error":{"code":401,"title":"Unauthorized"}}`, http.StatusUnauthorized)
		return
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	token := "token-" + s.newUUID()
	s.tokens[token] = s.options.Users[i]
	w.Header().Set("X-Subject-Token", token)
	w.WriteHeader(http.StatusCreated)
	_, _ = w.Write([]byte(`{"token":{"methods":["password"]}}`)) // The caller has gone.
}

func (s *Sim) authenticate(r *http.Request) (User, *refusal) {
	if len(s.options.Users) == 0 {
		return User{Admin: true}, nil
	}
	user, ok := s.tokens[r.Header.Get("X-Auth-Token")]
	switch {
	case !ok:
		return user, refuse(http.StatusUnauthorized, "Authentication required")
	case !user.Admin && user.Hidden == nil:
		return user, refuse(http.StatusForbidden, "Permission Denied")
	}
	return user, nil
}
