package sandbox

import (
	"context"
	"os"
)

// StartMoto starts only the local AWS, installing it first if need be, and
// returns its endpoint. Its log goes below dir. The context bounds only the
// start: moto runs until stop is called or this process ends.
func StartMoto(ctx context.Context, dir string) (url string, stop func(), err error) {
	s, err := start(ctx, Options{Dir: dir, Progress: os.Stderr}, func(s *Sandbox, ctx context.Context) error {
		if err := s.installCondaTools(ctx); err != nil {
			return err
		}
		return s.startMoto(ctx)
	})
	if err != nil {
		return "", nil, err
	}
	return s.MotoURL, func() { _ = s.Stop() }, nil // Had moto failed, its callers would know.
}

func (s *Sandbox) startMoto(ctx context.Context) error {
	defer s.progress.begin("Starting moto, the local AWS")()
	var p port
	if err := pickPorts(ctx, &p); err != nil {
		return err
	}
	s.MotoURL = p.http()
	cmd := s.daemon(ctx, s.tools.condaProgram("python"), "-m", "moto.server", "--host", loopback, "--port", p.String())
	return s.serveUntilReady(ctx, Moto, cmd, s.answers(s.MotoURL+"/moto-api/"))
}
