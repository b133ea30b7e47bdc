package rig

import (
	"crypto/sha256"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Python returns the interpreter of a virtual environment with some wheels, such as "name==1.2.3".
// The environment is kept for later runs. It was made under another path, so run its tools with "python -m".
func Python(t testing.TB, requirements ...string) string {
	t.Helper()
	base, err := exec.Command("python3", "-c", "import sys; print(sys.executable, sys.version)").Output()
	require.NoError(t, err, "running python3")
	name := fmt.Sprintf("python-%.4x", sha256.Sum256(append(base, strings.Join(requirements, " ")...)))

	dir, err := cached(name, func(dir string) error {
		if err := runToEnd(exec.Command("python3", "-m", "venv", dir)); err != nil {
			return err
		}
		install := []string{"-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--only-binary=:all:"}
		return runToEnd(exec.Command(interpreterIn(dir), append(install, requirements...)...))
	})
	require.NoError(t, err, "installing %v", requirements)
	return interpreterIn(dir)
}

func interpreterIn(environment string) string { return filepath.Join(environment, "bin", "python") }
