package process

import (
	"bufio"
	"errors"
	"io"
	"os"
	"os/exec"
	"testing"
	"time"
)

// family starts a shell with a child of its own. Both hold out open for as long
// as they live, and a line on it says that both have started.
func family(t *testing.T, g *Group, out io.Writer) *Process {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "/bin/sh", "-c", "sleep 300 & echo started; wait")
	cmd.Stdout = out
	p, err := g.Start(cmd)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// expectExtinction has start run a family, calls end once it is up, and fails
// unless every holder of the family's output then dies.
func expectExtinction(t *testing.T, start func(out *os.File), end func()) {
	t.Helper()
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	start(w)
	if err := errors.Join(w.Close(), r.SetReadDeadline(time.Now().Add(time.Minute))); err != nil {
		t.Fatal(err)
	}
	if _, err := bufio.NewReader(r).ReadString('\n'); err != nil {
		t.Fatalf("the family did not start: %v", err)
	}
	end()
	if _, err := io.ReadAll(r); err != nil {
		t.Errorf("a process survived: %v", err)
	}
}

func newGroup(t *testing.T) *Group {
	t.Helper()
	g, err := NewGroup()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(g.Kill)
	return g
}

func TestKillReachesGrandchildren(t *testing.T) {
	g := newGroup(t)
	var p *Process
	expectExtinction(t, func(out *os.File) { p = family(t, g, out) }, g.Kill)

	if err := p.Wait(); !errors.Is(err, ErrKilled) {
		t.Errorf("Wait() = %v, want %v", err, ErrKilled)
	}
	if err := g.Run(exec.CommandContext(t.Context(), "true")); !errors.Is(err, ErrKilled) {
		t.Errorf("Run() after Kill() = %v, want %v", err, ErrKilled)
	}
}

func TestGroupDiesWithItsParent(t *testing.T) {
	const parentEnv = "SELVAGE_TEST_BE_THE_PARENT"
	if os.Getenv(parentEnv) != "" {
		t.Fatalf("the family ended before its parent: %v", family(t, newGroup(t), os.Stdout).Wait())
	}

	parent := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	parent.Env = append(os.Environ(), parentEnv+"=1")
	expectExtinction(t, func(out *os.File) {
		parent.Stdout = out
		if err := parent.Start(); err != nil {
			t.Fatal(err)
		}
	}, func() {
		_ = parent.Process.Kill()
		if err := parent.Wait(); parent.ProcessState.Exited() {
			t.Errorf("the parent ended before it was killed: %v", err)
		}
	})
}

func TestKillingOneMemberSparesTheOthers(t *testing.T) {
	g := newGroup(t)
	victim, bystander := family(t, g, nil), family(t, g, nil)
	victim.Kill()
	if victim.Running() || !bystander.Running() {
		t.Errorf("running: victim %t, bystander %t", victim.Running(), bystander.Running())
	}
}

func TestCrashIsNotAKill(t *testing.T) {
	err := newGroup(t).Run(exec.CommandContext(t.Context(), "/bin/sh", "-c", "exit 3"))
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() != 3 {
		t.Errorf("Run() = %v, want exit status 3", err)
	}
}
