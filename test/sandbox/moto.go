package sandbox

import "context"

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
