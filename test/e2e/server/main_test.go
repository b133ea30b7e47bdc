//go:build linux && amd64

package server

import (
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/topicgate/topicgate/test/e2e/rig"
)

func TestMain(m *testing.M) {
	if isIsolated() {
		if err := furnishNamespaces(); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
	}
	os.Exit(rig.Run(m))
}

func TestMilvus(t *testing.T) {
	for _, r := range releases {
		t.Run(r.version, func(t *testing.T) {
			t.Parallel()
			if !isIsolated() {
				fillCaches(t, r)
				rerunIsolated(t)
				return
			}
			kafka := rig.StartCluster(t, rig.Options{Users: []rig.User{sidecar}})
			t.Run("keeps its data through a restart", func(t *testing.T) { testRestart(t, r, kafka) })
			t.Run("creates nothing with a wrong prefix", func(t *testing.T) { testWrongPrefix(t, r, kafka) })
		})
	}
}

// fillCaches downloads what the test needs while there is still a network.
func fillCaches(t *testing.T, r release) {
	r.python(t)
	require.NoError(t, rig.Topicgate(t, nil, "version").Err())
	rig.StartCluster(t, rig.Options{Brokers: -1}) // the jars, and no broker
}
