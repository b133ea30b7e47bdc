package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/test/e2e/milvus"
	"github.com/topicgate/topicgate/test/e2e/rig"
)

// The tests that compare all of the shared cluster's topics must not run in parallel with others.

func TestNoMetadataVersionCreates(t *testing.T) {
	kafka, p := kafkaOpenToCreation(t)
	kafka.CreateTopics(t, p.dml(0))
	before := kafka.Topics(t)
	gate := rig.StartGate(t, kafka, p.policy("enforce"))
	conn := rig.Dial(t, gate.Addr(), privileged)

	want := map[string]int16{
		p.dml(0):        0,
		p.dml(1):        kerr.UnknownTopicOrPartition.Code,
		p.dml(channels): kerr.TopicAuthorizationFailed.Code,
		p.typo().dml(0): kerr.TopicAuthorizationFailed.Code,
	}
	for _, version := range conn.Versions(t, kmsg.Metadata) {
		for topic, code := range want {
			response := conn.Do(t, at(version, rig.AutoCreate(topic)))
			assert.Equal(t, map[string]int16{topic: code}, metadataCodes(response), "v%d", version)
		}
		response := conn.Do(t, at(version, rig.AutoCreate(p.dml(0), p.dml(1), p.dml(channels), p.typo().dml(0))))
		assert.Equal(t, want, metadataCodes(response), "v%d", version)
	}

	requireSameTopics(t, kafka, before)
	gate.AwaitAudit(t, rig.AuditLine{Verdict: "missing", Reason: "not_provisioned", Topic: p.dml(1), API: "Metadata"})
	gate.AwaitAudit(t, rig.AuditLine{Verdict: "deny", Reason: "index_out_of_range", Topic: p.dml(channels), API: "Metadata"})
	gate.AwaitAudit(t, rig.AuditLine{Verdict: "deny", Reason: "wrong_prefix", Topic: p.typo().dml(0), API: "Metadata"})
}

func TestNoCreateTopicsVersionCreates(t *testing.T) {
	kafka, p := kafkaOpenToCreation(t)
	before := kafka.Topics(t)
	gate := rig.StartGate(t, kafka, p.policy("enforce"))
	conn := rig.Dial(t, gate.Addr(), privileged)

	for _, version := range conn.Versions(t, kmsg.CreateTopics) {
		response := conn.Do(t, at(version, rig.Create(1, p.dml(0), p.typo().dml(0)))).(*kmsg.CreateTopicsResponse)
		require.Len(t, response.Topics, 2)
		for _, topic := range response.Topics {
			assert.Equal(t, kerr.PolicyViolation.Code, topic.ErrorCode, "v%d, %s", version, topic.Topic)
			if version > 0 { // v0, which only Kafka 3 serves, has no message
				assert.NotEmpty(t, topic.ErrorMessage, "v%d, %s", version, topic.Topic)
			}
		}
	}

	requireSameTopics(t, kafka, before)
	gate.AwaitAudit(t, rig.AuditLine{Verdict: "missing", Topic: p.dml(0), API: "CreateTopics"})
	gate.AwaitAudit(t, rig.AuditLine{Verdict: "deny", Topic: p.typo().dml(0), API: "CreateTopics"})
}

func TestNoMilvusCallCreates(t *testing.T) {
	kafka, p := kafkaOpenToCreation(t)
	before := kafka.Topics(t)
	gate := rig.StartGate(t, kafka, p.policy("enforce"))
	client := milvus.Start(t, gate.Addr(), privileged)

	// Each call gets names of its own, so that the audit log shows that each reached the gate.
	// Many wait long for a topic to appear, so none is waited for.
	calls := []func(topic string){func(topic string) { _ = client.CheckTopic(topic) }}
	for _, stack := range milvus.Stacks {
		calls = append(calls,
			func(topic string) { _, _ = client.Channel(stack, topic).Write([]byte("insert")) },
			func(topic string) { _, _ = client.Channel(stack, topic).Read(p.name("reader"), milvus.Earliest) },
		)
	}
	for i, call := range calls {
		go call(p.dml(i))
		go call(p.typo().dml(i))
	}
	for i := range calls {
		gate.AwaitAudit(t, rig.AuditLine{Verdict: "missing", Topic: p.dml(i)})
		gate.AwaitAudit(t, rig.AuditLine{Verdict: "deny", Topic: p.typo().dml(i)})
	}
	_, err := client.CheckHealth()
	require.NoError(t, err)
	for _, stack := range milvus.Stacks {
		_, err := client.Channel(stack, p.dml(channels)).Write([]byte("insert"))
		require.ErrorContains(t, err, "Topic authorization failed")
	}

	requireSameTopics(t, kafka, before)
}

func TestCreateTopicsReturnsTheProvisionedTopic(t *testing.T) {
	t.Parallel()
	kafka, p := sharedKafka(t), newPrefix()
	provisioned, withoutACL := p.dml(0), p.dml(1)
	kafka.CreatePartitionedTopics(t, 3, provisioned)
	kafka.Allow(t, tenant, rig.Topic(provisioned), readWrite...)
	requireMayNotCreate(t, kafka, tenant, provisioned)
	gate := rig.StartGate(t, kafka, p.policy("enforce"))
	conn := rig.Dial(t, gate.Addr(), tenant)

	for _, version := range conn.Versions(t, kmsg.CreateTopics) {
		topic := createOne(t, conn, version, provisioned)
		assert.Zero(t, topic.ErrorCode, "v%d", version)
		if version >= 5 {
			assert.EqualValues(t, 3, topic.NumPartitions)
			assert.EqualValues(t, 1, topic.ReplicationFactor)
			assert.Zero(t, topic.ConfigErrorCode)
		}
		assert.Equal(t, kerr.TopicAuthorizationFailed.Code, createOne(t, conn, version, withoutACL).ErrorCode, "v%d", version)
	}

	gate.AwaitAudit(t, rig.AuditLine{Verdict: "existing", Topic: provisioned, API: "CreateTopics"})
	gate.AwaitAudit(t, rig.AuditLine{Verdict: "broker_denied", Topic: withoutACL, API: "CreateTopics"})
}

func requireSameTopics(t *testing.T, kafka *rig.Cluster, before map[string]int) {
	t.Helper()
	require.Equal(t, before, settledTopics(t, kafka), "the cluster's topics")
}

// requireOnlyTopics looks only under a prefix, so it may run beside other tests.
func requireOnlyTopics(t *testing.T, kafka *rig.Cluster, p prefix, want ...string) {
	t.Helper()
	var got []string
	for topic := range settledTopics(t, kafka) {
		if strings.HasPrefix(topic, string(p)) {
			got = append(got, topic)
		}
	}
	require.ElementsMatch(t, want, got, "the topics under %s", p)
}

// settledTopics allows for auto-creation being asynchronous. A broker passes creations on in order,
// so once a marker that it was asked for last has appeared, any earlier topic has too.
func settledTopics(t *testing.T, kafka *rig.Cluster) map[string]int {
	t.Helper()
	marker := newPrefix().name("marker")
	rig.Dial(t, kafka.Addr(), rig.Admin).Do(t, rig.AutoCreate(marker))
	kafka.AwaitTopics(t, marker)
	topics := kafka.Topics(t)
	delete(topics, marker)
	return topics
}

func createOne(t *testing.T, conn *rig.Conn, version int16, topic string) kmsg.CreateTopicsResponseTopic {
	t.Helper()
	response := conn.Do(t, at(version, rig.Create(1, topic))).(*kmsg.CreateTopicsResponse)
	require.Len(t, response.Topics, 1)
	require.Equal(t, topic, response.Topics[0].Topic)
	return response.Topics[0]
}

func metadataCodes(response kmsg.Response) map[string]int16 {
	codes := map[string]int16{}
	for _, topic := range response.(*kmsg.MetadataResponse).Topics {
		codes[*topic.Topic] = topic.ErrorCode
	}
	return codes
}
