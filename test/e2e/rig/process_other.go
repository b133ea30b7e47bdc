//go:build !linux

package rig

import "os/exec"

// dieWithParent has no counterpart outside Linux, where a test binary that crashes leaves its children behind.
func dieWithParent(*exec.Cmd) {}
