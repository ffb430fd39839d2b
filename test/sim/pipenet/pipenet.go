// Package pipenet serves HTTP over in-memory pipes.
//
// A goroutine that waits on a socket keeps a testing/synctest bubble's clock
// from advancing; one that waits on a pipe does not. So a real client and a
// real server can talk inside a bubble, on fake time.
package pipenet

import (
	"bytes"
	"context"
	"io"
	"net"
	"net/http"
	"sync"
	"time"
)

// URL is a base URL for clients that need one. Nothing can listen on port 0,
// so a request that misses the client from Serve reaches nobody.
const URL = "http://127.0.0.1:0"

// SecureURL is URL for clients that insist on https. The pipe is not encrypted.
const SecureURL = "https://127.0.0.1:0"

// Serve starts a server for h. The client sends every request to it, whatever
// the scheme and the host. Call stop to close all connections; in a bubble, call
// both Serve and stop inside it.
func Serve(h http.Handler) (client *http.Client, stop func()) {
	l := &listener{conns: make(chan net.Conn), closed: make(chan struct{})}
	server := &http.Server{Handler: h, ReadHeaderTimeout: time.Minute}
	transport := &http.Transport{DialContext: l.dial, DialTLSContext: l.dial, MaxIdleConnsPerHost: 64, DisableCompression: true}

	var serving sync.WaitGroup
	// Serve fails only once it is closed, and closing a pipe cannot fail.
	serving.Go(func() { _ = server.Serve(l) })
	return &http.Client{Transport: Buffered(transport)}, func() {
		_ = server.Close()
		serving.Wait()
		transport.CloseIdleConnections()
	}
}

// Buffered reads a request's body before sending it. The AWS SDK closes the body
// as soon as a response starts, and a local server is fast enough for that to
// happen while the transport still checks for the body's end. The transport
// would then drop the connection in mid-response.
func Buffered(transport http.RoundTripper) http.RoundTripper { return buffered{transport} }

type buffered struct{ http.RoundTripper }

func (b buffered) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.Body != nil && r.Body != http.NoBody {
		defer r.Body.Close()
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return nil, err
		}
		r = r.WithContext(r.Context()) // A copy: the request is the caller's.
		r.Body = io.NopCloser(bytes.NewReader(body))
	}
	return b.RoundTripper.RoundTrip(r)
}

// A listener accepts the far end of each pipe that its dial method makes.
type listener struct {
	conns  chan net.Conn
	closed chan struct{}
	once   sync.Once
}

func (l *listener) dial(ctx context.Context, _, _ string) (net.Conn, error) {
	near, far := net.Pipe()
	select {
	case l.conns <- far:
		return near, nil
	case <-l.closed:
		return nil, net.ErrClosed
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (l *listener) Accept() (net.Conn, error) {
	select {
	case c := <-l.conns:
		return c, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func (l *listener) Close() error {
	l.once.Do(func() { close(l.closed) })
	return nil
}

func (*listener) Addr() net.Addr { return &net.UnixAddr{Net: "pipe", Name: "pipe"} }
