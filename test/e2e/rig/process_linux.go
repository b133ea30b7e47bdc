package rig

import (
	"os/exec"
	"syscall"
)

// dieWithParent covers the ends that run no clean-up: a panic, a timeout, SIGKILL.
func dieWithParent(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
}
