// Sandbox keeps a sandbox running in the background, in .sandbox under the
// working directory. It is what `make sandbox` and `make sandbox-down` run.
//
// Usage:
//
//	sandbox up|down
package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"strconv"
	"syscall"

	"github.com/selvage-project/selvage/test/sandbox/internal/filelock"
	"github.com/selvage-project/selvage/test/sim/shopclouds"
)

const (
	dir = ".sandbox"

	commandLock = dir + "/command.lock" // Held by up and by down, so that they take turns.
	daemonLock  = dir + "/daemon.lock"  // Held by the daemon for as long as it lives.
	pidFile     = dir + "/daemon.pid"   // To be believed only while daemonLock is held.
	healthyFile = dir + "/healthy"      // Likewise. Exists while no component has failed.
	daemonLog   = dir + "/daemon.log"
	envFile     = dir + "/env"
	binDir      = dir + "/bin"
)

const howToUse = `
  source ` + envFile + `    point kubectl and the AWS CLI at it
  make sandbox-down      stop it
`

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(args []string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()

	var command func(context.Context) error
	if len(args) == 1 {
		command = map[string]func(context.Context) error{"up": inTurn(up), "down": inTurn(down), "daemon": daemon}[args[0]]
	}
	if command == nil {
		return errors.New("usage: sandbox up|down")
	}
	return command(ctx)
}

func inTurn(command func(context.Context) error) func(context.Context) error {
	return func(ctx context.Context) error {
		lock, err := filelock.Wait(ctx, commandLock)
		if err != nil {
			return err
		}
		defer lock.Close()
		return command(ctx)
	}
}

// up leaves a healthy sandbox alone, and replaces any other.
func up(ctx context.Context) error {
	if healthy() {
		fmt.Print("The sandbox is already running.\n", howToUse)
		return nil
	}
	if err := down(ctx); err != nil {
		return err
	}
	if err := spawnDaemon(ctx); err != nil {
		return err
	}
	fmt.Print("The sandbox is ready.\n", howToUse)
	return nil
}

// down stops the daemon, if there is one, and waits for it to clean up.
func down(ctx context.Context) error {
	if running() {
		pid, err := daemonPID()
		if err == nil {
			err = syscall.Kill(pid, syscall.SIGTERM)
		}
		if err != nil && running() {
			return fmt.Errorf("cannot stop the sandbox: %w", err)
		}
		lock, err := filelock.Wait(ctx, daemonLock)
		if err != nil {
			return err
		}
		defer lock.Close()
		fmt.Printf("Stopped the sandbox. Its logs are in %s/logs.\n", dir)
	}
	return errors.Join(os.RemoveAll(pidFile), os.RemoveAll(healthyFile), os.RemoveAll(envFile), os.RemoveAll(binDir),
		os.RemoveAll(dir+"/"+shopclouds.AzureCredentialsFile), os.RemoveAll(dir+"/"+shopclouds.GCPCredentialsFile))
}

// spawnDaemon starts the daemon and shows its progress until it is ready.
func spawnDaemon(ctx context.Context) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	log, err := os.Create(daemonLog)
	if err != nil {
		return err
	}
	defer log.Close()

	cmd := exec.CommandContext(context.WithoutCancel(ctx), self, "daemon")
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Stderr = log
	progress, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	leash, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	defer context.AfterFunc(ctx, func() { _ = leash.Close() })()

	if _, err := io.Copy(os.Stdout, progress); err != nil {
		return err
	}
	if healthy() {
		_, err := fmt.Fprintln(leash, "stay")
		return err
	}
	_ = leash.Close()
	_ = cmd.Wait() // The log says more than the exit status.
	reason, err := os.ReadFile(daemonLog)
	if err != nil {
		return err
	}
	return fmt.Errorf("the sandbox did not start: %s", bytes.TrimSpace(reason))
}

func running() bool {
	lock, err := filelock.Try(daemonLock)
	if err == nil {
		defer lock.Close()
	}
	return errors.Is(err, filelock.ErrHeld)
}

func healthy() bool {
	_, err := os.Stat(healthyFile)
	return err == nil && running()
}

func daemonPID() (int, error) {
	text, err := os.ReadFile(pidFile)
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(string(text))
}
