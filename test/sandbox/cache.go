package sandbox

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/selvage-project/selvage/test/sandbox/internal/filelock"
)

// cacheEnv names the environment variable that moves the cache.
const cacheEnv = "SELVAGE_CACHE_DIR"

// cacheDir returns the folder of tools that all sandboxes and checkouts share.
func cacheDir() (string, error) {
	if dir := os.Getenv(cacheEnv); dir != "" {
		return filepath.Abs(dir)
	}
	dir, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("cannot find a cache folder, so set %s: %w", cacheEnv, err)
	}
	return filepath.Join(dir, "selvage"), nil
}

// cacheKey names a cache entry after everything that decides its content.
func cacheKey(name string, inputs ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(inputs, "\x00")))
	return fmt.Sprintf("%s-%x", name, sum[:6])
}

// cached reports whether the cache entry at dir is complete.
func cached(dir string) bool {
	_, err := os.Stat(completeMarker(dir))
	return err == nil
}

func completeMarker(dir string) string { return filepath.Join(dir, ".complete") }

// fillOnce calls fill to create dir, unless it is complete or another process
// completes it first. The remains of an interrupted attempt are removed.
//
// An entry is filled in place and then marked, not renamed into place, because
// a conda environment holds its own path.
func fillOnce(ctx context.Context, dir string, fill func() error) error {
	lock, err := filelock.Wait(ctx, dir+".lock")
	if err != nil {
		return err
	}
	defer lock.Close()
	if cached(dir) {
		return nil
	}
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	if err := fill(); err != nil {
		return err
	}
	return os.WriteFile(completeMarker(dir), nil, 0o644)
}
