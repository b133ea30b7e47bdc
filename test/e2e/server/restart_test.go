//go:build linux && amd64

package server

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/test/e2e/rig"
)

func testRestart(t *testing.T, r release, kafka *rig.Cluster) {
	m, gate := deploy(t, r, kafka, prefix, nil)
	provisioned := kafka.Topics(t)
	created := rig.Dial(t, kafka.Addr(), sidecar).Do(t, rig.Create(1, prefix+"-more")).(*kmsg.CreateTopicsResponse)
	require.Equal(t, kerr.TopicAuthorizationFailed.Code, created.Topics[0].ErrorCode, "the sidecar's user must lack Create")

	m.start(t)
	m.run(t, "create", "fill", "search", "change")
	m.process.Kill() // a crash, so that the changes can only come back from Kafka
	m.start(t)
	m.run(t, "search_again", "drop")
	m.process.Kill()

	assert.Empty(t, gate.StopAndListRefusals(t))
	assert.Equal(t, provisioned, kafka.Topics(t))
	assert.ElementsMatch(t, slices.Collect(maps.Keys(provisioned)), topicsWritten(t, gate),
		"the plan must hold no more than Milvus uses")
}

func topicsWritten(t *testing.T, gate *rig.Gate) []string {
	topics := map[string]bool{}
	for _, line := range gate.Audit(t) {
		if line.API == "Produce" {
			topics[line.Topic] = true
		}
	}
	return slices.Collect(maps.Keys(topics))
}
