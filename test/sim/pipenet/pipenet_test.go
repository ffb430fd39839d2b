package pipenet_test

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/selvage-project/selvage/test/sim/pipenet"
)

func post(ctx context.Context, c *http.Client, body string) (string, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, pipenet.URL, strings.NewReader(body))
	if err != nil {
		return "", err
	}
	resp, err := c.Do(req)
	if err != nil {
		return "", err
	}
	defer resp.Body.Close()
	got, err := io.ReadAll(resp.Body)
	return string(got), err
}

// slowEcho answers with the request's body after an hour.
func slowEcho(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	select {
	case <-time.After(time.Hour):
		_, _ = w.Write(body)
	case <-r.Context().Done():
	}
}

func TestConcurrentRequestsRunOnFakeTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, stop := pipenet.Serve(http.HandlerFunc(slowEcho))
		defer stop()
		start := time.Now()
		var calls sync.WaitGroup
		for _, body := range []string{"", "short", strings.Repeat("long", 1<<18)} {
			calls.Go(func() {
				if got, err := post(t.Context(), client, body); err != nil || got != body {
					t.Errorf("sent %d bytes, got %d and error %v", len(body), len(got), err)
				}
			})
		}
		calls.Wait()
		if took := time.Since(start); took != time.Hour {
			t.Errorf("took %s, want 1h", took)
		}
	})
}

func TestStopEndsRequests(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, stop := pipenet.Serve(http.HandlerFunc(slowEcho))
		time.AfterFunc(time.Second, stop)
		if _, err := post(t.Context(), client, "in flight"); err == nil {
			t.Error("a request outlived the server")
		}
		if _, err := post(t.Context(), client, "late"); !errors.Is(err, net.ErrClosed) {
			t.Errorf("a request after stop: got %v, want net.ErrClosed", err)
		}
	})
}
