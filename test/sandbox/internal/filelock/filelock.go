// Package filelock gives locks that exclude other processes as well as other
// goroutines, and that the kernel releases when their holder dies.
package filelock

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

// ErrHeld means that somebody else holds the lock.
var ErrHeld = errors.New("the lock is held")

// Try takes the lock at path, or returns ErrHeld. Closing the result releases it.
func Try(path string) (io.Closer, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return nil, err
	}
	f, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o644)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(f.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		defer f.Close()
		if errors.Is(err, syscall.EWOULDBLOCK) {
			err = ErrHeld
		}
		return nil, fmt.Errorf("cannot lock %s: %w", path, err)
	}
	return f, nil
}

// Wait is like Try, but waits for the holder to let go.
func Wait(ctx context.Context, path string) (lock io.Closer, err error) {
	// A blocking flock could not be cancelled.
	err = wait.PollUntilContextCancel(ctx, 50*time.Millisecond, true, func(context.Context) (bool, error) {
		lock, err = Try(path)
		if errors.Is(err, ErrHeld) {
			return false, nil
		}
		return true, err
	})
	return lock, err
}
