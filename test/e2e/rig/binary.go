package rig

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// buildGate builds the checkout's topicgate, once a run, and returns the binary's path.
// E2E_TOPICGATE names another, such as a release build for the benchmark.
var buildGate = sync.OnceValues(func() (string, error) {
	if binary := os.Getenv("E2E_TOPICGATE"); binary != "" {
		return binary, nil
	}
	goMod, err := exec.Command("go", "env", "GOMOD").Output()
	if err != nil {
		return "", fmt.Errorf("locating this module: %w", err)
	}
	binary := filepath.Join(runDir, "topicgate")
	build := exec.Command("go", "build", "-race", "-o", binary, "./cmd/topicgate")
	build.Dir = filepath.Join(filepath.Dir(strings.TrimSpace(string(goMod))), "..", "..")
	return binary, runToEnd(build)
})

// gateCommand returns a command that runs topicgate, untouched by any settings in the developer's environment.
func gateCommand(args ...string) (*exec.Cmd, error) {
	binary, err := buildGate()
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(binary, args...)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "TOPICGATE_") })
	// A race ends the process with its report as the last output, and a clean exit does not linger for a second.
	cmd.Env = append(cmd.Env, "GORACE=halt_on_error=1 atexit_sleep_ms=0")
	return cmd, nil
}
