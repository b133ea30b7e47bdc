//go:build linux && amd64

package server

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/topicgate/topicgate/test/e2e/rig"
)

// prefix is the one that topics are provisioned for.
const prefix = "prod"

// sidecar has only the rights that provision grants.
const sidecar rig.User = "sidecar"

// gateAddr is fixed because the gate reads the file that holds it. In this network nothing else can take it.
const gateAddr = "127.0.0.1:19092"

func login(user rig.User) rig.Settings {
	return rig.Settings{"kafka.sasl.mechanism": "PLAIN", "kafka.sasl.username": user, "kafka.sasl.password": user.Password()}
}

// deploy takes an operator's steps: provision, check, serve. Milvus is configured, but not started.
// Its file gives the policy, apart from what is pinned.
func deploy(t *testing.T, r release, kafka *rig.Cluster, milvusPrefix string, pinned rig.Settings) (*milvus, *rig.Gate) {
	t.Helper()
	m := newMilvus(t, r, milvusPrefix)
	settings := pinned.With(rig.Settings{
		"kafka.brokers":       kafka.Addr(),
		"listen.address":      gateAddr,
		"milvus.config_files": []string{m.configFile()},
		"milvus.version":      r.version,
	})
	provision := []string{"provision", "--replication=1", "--acls", "--principal=User:" + string(sidecar)}
	require.NoError(t, rig.Topicgate(t, settings.With(login(rig.Admin)), provision...).Err())
	kafka.AwaitTopics(t, slices.Collect(maps.Keys(kafka.Topics(t)))...)

	settings = settings.With(login(sidecar))
	// Kafka applies ACLs a moment after it has accepted them.
	rig.Eventually(t, func() error { return rig.Topicgate(t, settings, "check", "--replication=1").Err() })
	return m, rig.StartGate(t, kafka, settings)
}
