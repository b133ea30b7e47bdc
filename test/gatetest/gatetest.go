// Package gatetest runs the topicgate binary as its users do.
package gatetest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
)

var binary string

// Main builds the binary and runs a package's tests.
func Main(m *testing.M) int {
	dir, err := os.MkdirTemp("", "topicgate")
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	defer func() { _ = os.RemoveAll(dir) }()
	binary = filepath.Join(dir, "topicgate")
	if out, err := exec.Command("go", "build", "-o", binary, "github.com/topicgate/topicgate/cmd/topicgate").CombinedOutput(); err != nil {
		fmt.Fprintf(os.Stderr, "building topicgate: %v\n%s", err, out)
		return 1
	}
	return m.Run()
}

// Command prepares a run of the binary.
func Command(args ...string) *exec.Cmd {
	listSources()
	return exec.Command(binary, args...)
}

// listSources shows go test what the binary is built from. It notes the folders
// that a running test opens, and would otherwise repeat a cached result.
var listSources = sync.OnceFunc(func() {
	_, self, _, _ := runtime.Caller(0)
	for _, folder := range []string{"cmd", "internal", "policy", "proxy"} {
		_ = filepath.WalkDir(filepath.Join(self, "../../..", folder), func(string, fs.DirEntry, error) error { return nil })
	}
})

// Result is what a finished command left.
type Result struct {
	Code           int
	Stdout, Stderr string
}

// Run runs the binary to its end.
func Run(t testing.TB, args ...string) Result {
	t.Helper()
	return Finish(t, Command(args...))
}

// Finish runs a prepared command to its end.
func Finish(t testing.TB, cmd *exec.Cmd) Result {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); err != nil {
		if _, exited := errors.AsType[*exec.ExitError](err); !exited {
			t.Fatal(err)
		}
	}
	return Result{cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

// Expect fails the test unless the command exited with code and printed each of parts.
func (r Result) Expect(t testing.TB, code int, parts ...string) {
	t.Helper()
	printed := strings.Join(strings.Fields(r.Stdout+" "+r.Stderr), " ") // however it was aligned and wrapped
	for _, part := range append(parts, "") {
		if r.Code != code || !strings.Contains(printed, part) {
			t.Fatalf("want exit %d and %q, got exit %d and\n%s%s", code, part, r.Code, r.Stdout, r.Stderr)
		}
	}
}

// WriteFile writes a file into a folder of the test's own and returns its path.
func WriteFile(t testing.TB, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// Output collects a stream that is still being written.
type Output struct {
	mu   sync.Mutex
	data bytes.Buffer
}

func (o *Output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.data.Write(p)
}

func (o *Output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.data.String()
}

// Lines returns the whole JSON lines that hold text.
func (o *Output) Lines(text string) (lines []map[string]any) {
	for line := range strings.Lines(o.String()) {
		var fields map[string]any
		if strings.Contains(line, text) && json.Unmarshal([]byte(line), &fields) == nil {
			lines = append(lines, fields)
		}
	}
	return lines
}
