// Package test holds black-box tests of the topicgate binary.
package test

import (
	"os"
	"testing"

	"github.com/topicgate/topicgate/test/gatetest"
)

const (
	dml0 = "by-dev-rootcoord-dml_0"
	dml1 = "by-dev-rootcoord-dml_1"
)

func TestMain(m *testing.M) { os.Exit(gatetest.Main(m)) }

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}
