package vsphere

import (
	"crypto/sha256"
	"maps"
	"sync"
	"time"
)

// lockoutPause keeps a wrong password from locking the user out.
const lockoutPause = time.Minute

// A lockout remembers the passwords that were just refused, across sessions.
type lockout struct {
	mu      sync.Mutex
	refused map[[sha256.Size]byte]refusal
}

type refusal struct {
	at  time.Time
	err error
}

// try signs in, unless the server refused the same password within the pause.
func (l *lockout) try(s *server, signIn func() error) error {
	key := sha256.Sum256([]byte(s.login.String() + "@" + s.url.Host))
	l.mu.Lock()
	maps.DeleteFunc(l.refused, func(_ [sha256.Size]byte, r refusal) bool { return time.Since(r.at) >= lockoutPause })
	last, paused := l.refused[key]
	l.mu.Unlock()
	if paused {
		return last.err
	}

	err := signIn()
	if err != nil && wrongPassword(err) {
		l.mu.Lock()
		defer l.mu.Unlock()
		if l.refused == nil {
			l.refused = map[[sha256.Size]byte]refusal{}
		}
		l.refused[key] = refusal{time.Now(), err}
	}
	return err
}
