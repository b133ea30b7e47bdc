package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/topicgate/topicgate/test/e2e/milvus"
	"github.com/topicgate/topicgate/test/e2e/rig"
)

// An upgrade ships a new key with a value of its own, which hides the legacy key that held the prefix.
func TestReportExplainsAPrefixThatAnUpgradeChanged(t *testing.T) {
	t.Parallel()
	kafka, p := kafkaOpenToCreation(t)
	legacy := "common.chanNamePrefix.cluster: " + string(p) + "\nrootCoord.dmlChannelNum: 2"
	provisioned := []string{p.dml(0), p.dml(1)}
	kafka.CreateTopics(t, provisioned...)
	gate := rig.StartGate(t, kafka, p.policy("enforce"))
	writeToEachChannel := func(files milvusFiles) (errs []error) {
		dir, _ := files.write(t)
		client := milvus.Start(t, gate.Addr(), privileged, milvus.ConfigDir(dir))
		defer client.Kill()
		names, err := client.Names()
		require.NoError(t, err)
		for i, stack := range milvus.Stacks {
			_, err := client.Channel(stack, names.DML[i]).Write([]byte("insert"))
			errs = append(errs, err)
		}
		return errs
	}

	for _, err := range writeToEachChannel(milvusFiles{shipped, legacy}) {
		require.NoError(t, err)
	}
	for _, err := range writeToEachChannel(milvusFiles{shipped, "msgChannel.chanNamePrefix.cluster: " + string(p.typo()), legacy}) {
		require.ErrorContains(t, err, "Topic authorization failed")
	}
	requireOnlyTopics(t, kafka, p, provisioned...)

	gate.Stop(t)
	log := filepath.Join(t.TempDir(), "container.log")
	require.NoError(t, os.WriteFile(log, []byte(gate.Printed()), 0o600))
	report := rig.Topicgate(t, nil, "report", log)
	require.NoError(t, report.Err())
	t.Log(report.Stdout)
	head := strings.Join(strings.SplitN(report.Stdout, "\n", 7)[:6], "\n")
	for _, text := range []string{
		"wrong_prefix", `the prefix "` + string(p.typo()) + `"`, `the policy's is "` + string(p) + `"`,
		"msgChannel.chanNamePrefix.cluster", "common.chanNamePrefix.cluster",
	} {
		require.Contains(t, head, text)
	}
	require.Subset(t, strings.Fields(report.Stdout), []string{p.typo().dml(0), p.typo().dml(1)})
}
