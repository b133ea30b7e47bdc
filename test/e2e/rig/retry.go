package rig

import (
	"errors"
	"fmt"
	"testing"
	"time"
)

// errExited ends a retry at once: a process that is gone will not become ready.
var errExited = errors.New("exited")

// Eventually repeats attempt until it succeeds, and fails the test with its last error if it never does.
func Eventually(t testing.TB, attempt func() error) {
	t.Helper()
	if err := retry(attempt); err != nil {
		t.Fatal(err)
	}
}

func retry(attempt func() error) error {
	deadline := time.Now().Add(Patience)
	for {
		err := attempt()
		if err == nil || errors.Is(err, errExited) {
			return err
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("still after %v: %w", Patience, err)
		}
		time.Sleep(50 * time.Millisecond)
	}
}
