package rig

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"time"
)

// A Process is a child that does not outlive the test binary.
type Process struct {
	cmd    *exec.Cmd
	exited chan struct{}
	err    error // of Wait; set before exited is closed
}

var running sync.Map // of *Process

// Spawn starts cmd.
func Spawn(cmd *exec.Cmd) (*Process, error) {
	p := &Process{cmd: cmd, exited: make(chan struct{})}
	dieWithParent(cmd)
	started := make(chan error)
	go func() {
		// To the kernel the parent is the thread that forked, so that thread must live as long as the child.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		if err := cmd.Start(); err != nil {
			started <- err
			return
		}
		running.Store(p, nil)
		started <- nil
		p.err = cmd.Wait()
		running.Delete(p)
		close(p.exited)
	}()
	if err := <-started; err != nil {
		return nil, err
	}
	return p, nil
}

// Kill ends the process without warning and waits until it is gone.
func (p *Process) Kill() {
	_ = p.cmd.Process.Kill() // fails only if it has ended already
	<-p.exited
}

// stop sends sig and returns an error unless the process then exits with 0.
func (p *Process) stop(sig os.Signal) error {
	if err := p.checkAlive(); err != nil {
		return err
	}
	if err := p.cmd.Process.Signal(sig); err != nil {
		return err
	}
	select {
	case <-p.exited:
		return p.err
	case <-time.After(Patience):
		p.Kill()
		return fmt.Errorf("still running %v after signal %q", Patience, sig)
	}
}

func (p *Process) checkAlive() error {
	select {
	case <-p.exited:
		return fmt.Errorf("%w unasked: %v", errExited, p.cmd.ProcessState)
	default:
		return nil
	}
}

// runToEnd runs cmd and, if it fails, returns an error with its output.
func runToEnd(cmd *exec.Cmd) error {
	var output Output
	cmd.Stdout, cmd.Stderr = &output, &output
	p, err := Spawn(cmd)
	if err != nil {
		return err
	}
	<-p.exited
	if p.err != nil {
		return fmt.Errorf("%v: %w\n%s", cmd, p.err, output.Tail())
	}
	return nil
}

func killAll() {
	for p := range running.Range {
		p.(*Process).Kill()
	}
}
