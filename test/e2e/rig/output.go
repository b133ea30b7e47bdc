package rig

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
)

const tailLines = 60

// Output collects what a process prints, and may be read while it runs.
type Output struct {
	mu   sync.Mutex
	text strings.Builder
}

func (o *Output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(p)
}

func (o *Output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}

// Await waits for a line with some text, and returns the first.
func (o *Output) Await(t testing.TB, text string) (line string) {
	t.Helper()
	Eventually(t, func() error {
		for _, line = range o.Lines() {
			if strings.Contains(line, text) {
				return nil
			}
		}
		return fmt.Errorf("no line has %q", text)
	})
	return line
}

// Lines returns the lines that are complete so far.
func (o *Output) Lines() []string {
	text := o.String()
	return slices.Collect(strings.Lines(text[:strings.LastIndexByte(text, '\n')+1]))
}

// Tail returns the last lines.
func (o *Output) Tail() string {
	lines := o.Lines()
	return strings.Join(lines[max(0, len(lines)-tailLines):], "")
}

// ShowOnFailure logs the last lines when t ends, if it has failed.
func (o *Output) ShowOnFailure(t testing.TB, title string) {
	t.Cleanup(func() {
		if tail := o.Tail(); t.Failed() && tail != "" {
			t.Logf("%s:\n%s", title, tail)
		}
	})
}
