//go:build linux && amd64

package server

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/test/e2e/rig"
)

func testWrongPrefix(t *testing.T, r release, kafka *rig.Cluster) {
	const typo = "prdo"
	m, gate := deploy(t, r, kafka, typo, rig.Settings{"milvus.cluster": prefix})
	provisioned := kafka.Topics(t)
	// The broker would now create these topics, so only the gate stands in the way.
	kafka.Allow(t, sidecar, rig.TopicsUnder(typo), kmsg.ACLOperationAll)

	m.start(t)
	assert.ErrorContains(t, rig.Exec(t, m.step("create")).Err(), "Topic authorization failed")
	gate.AwaitAudit(t, rig.AuditLine{Verdict: "deny", Reason: "wrong_prefix", API: "Metadata"})
	m.process.Kill()
	gate.Stop(t)
	assert.Equal(t, provisioned, kafka.Topics(t))

	findings := report(t, gate)
	require.NotEmpty(t, findings)
	for _, got := range findings {
		assert.Equal(t, finding{Reason: "wrong_prefix", Setting: "milvus.cluster", Expected: prefix, Actual: typo}, got)
	}
}

type finding struct{ Reason, Setting, Expected, Actual string }

// report returns what `topicgate report` finds in the gate's output, as a pod's log would hold it.
func report(t *testing.T, gate *rig.Gate) []finding {
	file := filepath.Join(t.TempDir(), "pod.log")
	require.NoError(t, os.WriteFile(file, []byte(gate.Printed()), 0o600))
	result := rig.Topicgate(t, nil, "report", "--format=json", file)
	require.NoError(t, result.Err())
	var parsed struct{ Findings []finding }
	require.NoError(t, json.Unmarshal([]byte(result.Stdout), &parsed))
	return parsed.Findings
}
