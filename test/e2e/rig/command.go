package rig

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// A Result is what a command leaves when it ends.
type Result struct {
	Code           int
	Stdout, Stderr string
}

// Err is nil for exit code 0, and otherwise holds all that was printed.
func (r Result) Err() error {
	if r.Code == 0 {
		return nil
	}
	return fmt.Errorf("exit code %d\n%s%s", r.Code, r.Stdout, r.Stderr)
}

// Exec runs cmd to its end. Any exit code is a result; only a command that cannot start, or hangs, fails the test.
func Exec(t testing.TB, cmd *exec.Cmd) Result {
	t.Helper()
	var stdout, stderr Output
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	cmd.WaitDelay = time.Second // a killed script's child may still hold the pipes
	p, err := Spawn(cmd)
	require.NoError(t, err)
	select {
	case <-p.exited:
	case <-time.After(Patience):
		p.Kill()
		t.Fatalf("%v still runs after %v\n%s%s", cmd, Patience, stdout.Tail(), stderr.Tail())
	}
	return Result{cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

// Topicgate runs a command that ends by itself, such as plan or check. Settings are nil for one that takes none.
func Topicgate(t testing.TB, settings Settings, args ...string) Result {
	t.Helper()
	cmd, err := gateCommand(args...)
	require.NoError(t, err)
	if settings != nil {
		file := filepath.Join(t.TempDir(), "topicgate.yaml")
		require.NoError(t, settings.writeFile(file))
		cmd.Args = append(cmd.Args, "--config", file)
	}
	return Exec(t, cmd)
}
