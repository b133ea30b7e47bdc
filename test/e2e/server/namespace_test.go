//go:build linux && amd64

package server

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"
)

// isolatedVariable is set for the copy of the test binary that rerunIsolated starts.
const isolatedVariable = "E2E_ISOLATED"

func isIsolated() bool { return os.Getenv(isolatedVariable) != "" }

// rerunIsolated runs t again, in a process with a network and mounts of its own, and takes over its result.
func rerunIsolated(t *testing.T) {
	self, err := os.Executable()
	require.NoError(t, err)
	cmd := exec.Command(self, "-test.v", "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), isolatedVariable+"=1")
	cmd.SysProcAttr = &syscall.SysProcAttr{Unshareflags: syscall.CLONE_NEWNET | syscall.CLONE_NEWNS, Pdeathsig: syscall.SIGKILL}
	if os.Geteuid() != 0 {
		cmd.SysProcAttr.Cloneflags = syscall.CLONE_NEWUSER
		cmd.SysProcAttr.UidMappings = []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}}
		cmd.SysProcAttr.GidMappings = []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}}
	}
	runtime.LockOSThread() // Pdeathsig follows the thread that forked
	defer runtime.UnlockOSThread()
	output, err := cmd.CombinedOutput()
	t.Logf("in its own namespaces:\n%s", output)
	require.NoError(t, err)
	require.Contains(t, string(output), "--- PASS: "+t.Name())
}

// furnishNamespaces makes the new namespaces fit for Milvus.
func furnishNamespaces() error {
	interfaces, err := net.Interfaces()
	if err != nil {
		return err
	}
	for _, found := range interfaces {
		// In a new namespace all is down, also the tunnel devices that some kernels put in each.
		if found.Flags&net.FlagUp != 0 {
			return fmt.Errorf("%s is up, so this is no new network namespace: unset %s", found.Name, isolatedVariable)
		}
	}
	// Milvus locks a pid file, and leaves notes on its processes, at fixed paths.
	for _, dir := range []string{"/run", "/tmp/milvus"} {
		if err := os.MkdirAll(dir, 0o755); err != nil {
			return err
		}
		if err := syscall.Mount("tmpfs", dir, "tmpfs", 0, ""); err != nil {
			return fmt.Errorf("mounting a private %s: %w", dir, err)
		}
	}
	return raiseLoopback()
}

func raiseLoopback() error {
	socket, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_DGRAM|syscall.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer func() { _ = syscall.Close(socket) }()
	request := struct { // the kernel's ifreq
		name  [syscall.IFNAMSIZ]byte
		flags uint16
		_     [22]byte
	}{name: [syscall.IFNAMSIZ]byte{'l', 'o'}, flags: syscall.IFF_UP}
	if _, _, errno := syscall.Syscall(syscall.SYS_IOCTL, uintptr(socket), syscall.SIOCSIFFLAGS, uintptr(unsafe.Pointer(&request))); errno != 0 {
		return fmt.Errorf("bringing loopback up: %w", errno)
	}
	return nil
}
