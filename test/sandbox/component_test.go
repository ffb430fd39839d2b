package sandbox

import (
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
)

// prepared returns a sandbox in which nothing has been installed or started.
func prepared(t *testing.T) *Sandbox {
	t.Helper()
	t.Setenv(cacheEnv, t.TempDir())
	s, err := prepare(t.Context(), Options{Dir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Stop() })
	return s
}

func readLog(t *testing.T, s *Sandbox, c Component) string {
	t.Helper()
	log, err := os.ReadFile(s.Log(c))
	if err != nil {
		t.Fatal(err)
	}
	return string(log)
}

func TestComponentsInheritNothing(t *testing.T) {
	for _, name := range []string{"AWS_PROFILE", "AWS_SECRET_ACCESS_KEY", "KUBECONFIG"} {
		t.Setenv(name, "the-users-own")
	}
	s := prepared(t)
	if err := s.run(Provider, s.command(t.Context(), "env")); err != nil {
		t.Fatal(err)
	}
	env := readLog(t, s, Provider)
	if strings.Contains(env, "the-users-own") {
		t.Errorf("the user's settings leaked:\n%s", env)
	}
	for _, want := range []string{"AWS_EC2_METADATA_DISABLED=true", "HOME=" + s.state(), "HTTPS_PROXY=" + s.fence.URL} {
		if !strings.Contains(env, "\n"+want+"\n") {
			t.Errorf("%s is missing:\n%s", want, env)
		}
	}
}

func TestCrashFailsTheSandboxAndNamesTheLog(t *testing.T) {
	s := prepared(t)
	if _, err := s.serve(Etcd, s.daemon(t.Context(), "/bin/sh", "-c", "printf 'disk %s' full >&2; exit 3")); err != nil {
		t.Fatal(err)
	}
	<-s.Failed()
	want := "etcd ended unexpectedly: exit status 3; see " + s.Log(Etcd)
	if err := s.Stop(); err == nil || err.Error() != want {
		t.Errorf("Stop() = %v, want %s", err, want)
	}
	if log := readLog(t, s, Etcd); !strings.Contains(log, "disk full") {
		t.Errorf("the log lacks the cause:\n%s", log)
	}
}

func TestStopIsNotAFailure(t *testing.T) {
	s := prepared(t)
	p, err := s.serve(Etcd, s.daemon(t.Context(), "sleep", "300"))
	if err != nil {
		t.Fatal(err)
	}
	if err := s.Stop(); err != nil || p.Running() {
		t.Errorf("Stop() = %v and running is %t, want nil and false", err, p.Running())
	}
}

func TestFenceRefusesAndReports(t *testing.T) {
	var reported error
	response := httptest.NewRecorder()
	fence(func(err error) { reported = err }).ServeHTTP(response,
		httptest.NewRequestWithContext(t.Context(), http.MethodConnect, "cloud.invalid:443", nil))

	if response.Code != http.StatusForbidden {
		t.Errorf("status = %d, want %d", response.Code, http.StatusForbidden)
	}
	if reported == nil || !strings.Contains(reported.Error(), "cloud.invalid:443") {
		t.Errorf("reported %v, want an error that names the host", reported)
	}
}
