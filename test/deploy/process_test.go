//go:build deploy && linux

package deploy

import (
	"bytes"
	"fmt"
	"net"
	"os/exec"
	"strings"
	"syscall"
	"testing"
)

// output returns what a command prints; an error holds its diagnostics.
func output(stdin, name string, args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := exec.Command(name, args...)
	cmd.Stdin, cmd.Stderr = strings.NewReader(stdin), &stderr
	stdout, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%v: %w\n%s%s", cmd, err, stdout, &stderr)
	}
	return strings.TrimSpace(string(stdout)), err
}

func run(t *testing.T, name string, args ...string) string {
	t.Helper()
	stdout, err := output("", name, args...)
	check(t, err)
	return stdout
}

// start runs a server until the test ends, and shows its output if the test fails.
func start(t *testing.T, name string, args ...string) *exec.Cmd {
	t.Helper()
	var printed bytes.Buffer
	cmd := exec.Command(name, args...)
	cmd.Stdout, cmd.Stderr = &printed, &printed
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} // a timeout runs no clean-up
	check(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Process.Kill() // both fail if the test has stopped it
		_ = cmd.Wait()
		if t.Failed() {
			t.Logf("%s ended with:\n%s", name, printed.Bytes()[max(0, printed.Len()-2000):])
		}
	})
	return cmd
}

func freePort(t *testing.T) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	check(t, listener.Close())
	return fmt.Sprint(listener.Addr().(*net.TCPAddr).Port)
}
