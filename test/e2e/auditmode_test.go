package e2e

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/test/e2e/milvus"
	"github.com/topicgate/topicgate/test/e2e/rig"
)

func TestAuditModeLetsMilvusCreateAndSaysSo(t *testing.T) {
	forEachStack(t, func(t *testing.T, stack milvus.Stack) {
		kafka, p := kafkaOpenToCreation(t)
		gate := rig.StartGate(t, kafka, p.policy("audit"))
		client := milvus.Start(t, gate.Addr(), privileged)

		for topic, reason := range map[string]string{p.dml(0): "not_provisioned", p.typo().dml(0): "wrong_prefix"} {
			channel := client.Channel(stack, topic)
			message := write(t, channel, 100)
			reader, err := channel.Read(p.name("reader"), milvus.Earliest)
			require.NoError(t, err)
			requireReads(t, reader, message)
			gate.AwaitAudit(t, rig.AuditLine{Verdict: "would_deny", Reason: reason, Topic: topic, API: "Metadata"})
		}
	})
}

func TestAuditModeAutoCreatesAsKafkaDoes(t *testing.T) {
	t.Parallel()
	kafka, p := kafkaOpenToCreation(t)
	settings := p.policy("audit")
	settings["milvus.dml_channels"] = 100 // one for each version
	gate := rig.StartGate(t, kafka, settings)
	direct, gated := rig.Dial(t, kafka.Addr(), privileged), rig.Dial(t, gate.Addr(), privileged)

	for _, version := range gated.Versions(t, kmsg.Metadata) {
		control := p.name(fmt.Sprint("control-", version))
		code := metadataCodes(direct.Do(t, at(version, rig.AutoCreate(control))))[control]
		inside, outside := p.dml(int(version)), p.typo().dml(int(version))

		response := gated.Do(t, at(version, rig.AutoCreate(inside, outside)))

		assert.Equal(t, map[string]int16{inside: code, outside: code}, metadataCodes(response), "v%d", version)
		kafka.AwaitTopics(t, inside, outside)
		gate.AwaitAudit(t, rig.AuditLine{Verdict: "would_deny", Reason: "not_provisioned", Topic: inside, API: "Metadata"})
		gate.AwaitAudit(t, rig.AuditLine{Verdict: "would_deny", Topic: outside, API: "Metadata"})
	}
}

func TestAuditModeForwardsCreateTopics(t *testing.T) {
	t.Parallel()
	kafka, p := kafkaOpenToCreation(t)
	gate := rig.StartGate(t, kafka, p.policy("audit"))
	conn := rig.Dial(t, gate.Addr(), privileged)

	for _, version := range conn.Versions(t, kmsg.CreateTopics) {
		for topic, reason := range map[string]string{p.dml(int(version)): "not_provisioned", p.typo().dml(int(version)): "wrong_prefix"} {
			require.Zero(t, createOne(t, conn, version, topic).ErrorCode, "v%d, %s", version, topic)
			kafka.AwaitTopics(t, topic)
			gate.AwaitAudit(t, rig.AuditLine{Verdict: "would_deny", Reason: reason, Topic: topic, API: "CreateTopics"})
			assert.Equal(t, kerr.TopicAlreadyExists.Code, createOne(t, conn, version, topic).ErrorCode, "v%d, %s", version, topic)
		}
	}
}

func TestAuditModeReportsNothingAboutProvisionedTopics(t *testing.T) {
	t.Parallel()
	kafka, p := kafkaOpenToCreation(t)
	kafka.CreateTopics(t, p.dml(0))
	gate := rig.StartGate(t, kafka, p.policy("audit"))
	conn := rig.Dial(t, gate.Addr(), privileged)

	for _, version := range conn.Versions(t, kmsg.Metadata) {
		assert.Equal(t, map[string]int16{p.dml(0): 0}, metadataCodes(conn.Do(t, at(version, rig.AutoCreate(p.dml(0))))))
	}

	require.Empty(t, gate.StopAndListRefusals(t))
}
