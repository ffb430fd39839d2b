package sandbox

import (
	"errors"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"golang.org/x/sync/errgroup"
)

func TestConcurrentFirstUsesFillOnce(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "entry")
	var (
		fills atomic.Int32
		users errgroup.Group
	)
	for range 8 {
		users.Go(func() error {
			return fillOnce(t.Context(), dir, func() error {
				fills.Add(1)
				return os.Mkdir(dir, 0o755)
			})
		})
	}
	if err := users.Wait(); err != nil {
		t.Fatal(err)
	}
	if fills.Load() != 1 || !cached(dir) {
		t.Errorf("filled %d times and cached is %t, want once and true", fills.Load(), cached(dir))
	}
}

func TestInterruptedFillStartsOver(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "entry")
	interrupted := errors.New("interrupted")
	err := fillOnce(t.Context(), dir, func() error { return errors.Join(os.Mkdir(dir, 0o755), interrupted) })
	if !errors.Is(err, interrupted) || cached(dir) {
		t.Fatalf("fillOnce() = %v and cached is %t, want %v and false", err, cached(dir), interrupted)
	}
	// Mkdir fails if the first attempt's folder is still there.
	if err := fillOnce(t.Context(), dir, func() error { return os.Mkdir(dir, 0o755) }); err != nil || !cached(dir) {
		t.Errorf("the second fillOnce() = %v and cached is %t, want nil and true", err, cached(dir))
	}
}
