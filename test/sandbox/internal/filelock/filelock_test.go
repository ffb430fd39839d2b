package filelock

import (
	"context"
	"errors"
	"path/filepath"
	"testing"
)

func TestLockHasOneHolder(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new folder", "lock")
	held, err := Try(path)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := Try(path); !errors.Is(err, ErrHeld) {
		t.Errorf("Try() on a held lock = %v, want %v", err, ErrHeld)
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Wait(cancelled, path); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled Wait() = %v, want %v", err, context.Canceled)
	}

	if err := held.Close(); err != nil {
		t.Fatal(err)
	}
	next, err := Wait(t.Context(), path)
	if err != nil {
		t.Fatalf("Wait() on a released lock = %v", err)
	}
	defer next.Close()
}
