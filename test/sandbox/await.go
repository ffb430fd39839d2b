package sandbox

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

const (
	pollInterval = 100 * time.Millisecond

	// patience is generous because a cold Go build may be using every core.
	patience = 5 * time.Minute
)

// A condition returns nil once it holds, and until then says what is missing.
type condition func(context.Context) error

// await waits for each condition in turn. If one never holds, it blames c.
func (s *Sandbox) await(ctx context.Context, c Component, what string, conditions ...condition) error {
	for _, holds := range conditions {
		var missing error
		err := wait.PollUntilContextTimeout(ctx, pollInterval, patience, true, func(ctx context.Context) (bool, error) {
			err := holds(ctx)
			// An attempt that the deadline cut short has nothing to tell.
			if missing == nil || ctx.Err() == nil {
				missing = err
			}
			return err == nil, nil
		})
		if err != nil {
			return s.blame(c, fmt.Errorf("gave up waiting for %s: %w", what, missing))
		}
	}
	return nil
}

// answers holds when a GET of url returns 200.
func (s *Sandbox) answers(url string) condition {
	client := &http.Client{Transport: &http.Transport{TLSClientConfig: s.cert.tlsConfig(), DisableKeepAlives: true}}
	return func(ctx context.Context) error {
		req, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
		if err != nil {
			return err
		}
		resp, err := client.Do(req)
		if err != nil {
			return err
		}
		defer resp.Body.Close()
		if resp.StatusCode != http.StatusOK {
			return fmt.Errorf("%s answers %s", url, resp.Status)
		}
		return nil
	}
}

// listens holds when address accepts a connection.
func listens(address string) condition {
	return func(ctx context.Context) error {
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
		if err != nil {
			return err
		}
		return conn.Close()
	}
}
