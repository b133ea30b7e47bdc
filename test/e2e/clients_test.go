package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/test/e2e/clients"
	"github.com/topicgate/topicgate/test/e2e/rig"
)

// topicRefused is error 29 in each client's words.
const topicRefused = `(?i)topic.?authorization.?failed|TopicAuthorizationException|not authorized to access this topic`

// Kafka would let this user do anything to these topics, so every refusal is the gate's.
func TestOtherClientsWorkWithinThePolicy(t *testing.T) {
	t.Parallel()
	for name, newClient := range clients.All {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			kafka, p := kafkaOpenToCreation(t)
			allowed, missing, forbidden, group := p.dml(0), p.dml(1), p.name("payroll"), p.name("group")
			kafka.CreateTopics(t, allowed, forbidden)
			kafka.AwaitCoordinator(t)
			gate := rig.StartGate(t, kafka, p.policy("enforce"))
			client := newClient(t, clients.Target{Kafka: kafka, Addr: gate.Addr(), User: privileged})

			listed, err := client.List()
			require.NoError(t, err)
			assert.Equal(t, []string{allowed}, listed)

			values := []string{"one", "two", "three"}
			require.NoError(t, client.Produce(allowed, values...))
			consumed, err := client.Consume(allowed, group, len(values))
			require.NoError(t, err)
			assert.Equal(t, values, consumed)
			assert.EqualValues(t, len(values), committedOffset(t, kafka, group, allowed))

			assert.Regexp(t, topicRefused, client.Produce(forbidden, "secret"))
			_, err = client.Consume(forbidden, group, 1)
			assert.Regexp(t, topicRefused, err)
			assert.Zero(t, offsetAt(t, kafka, forbidden, logEnd), "messages in the forbidden topic")

			assert.NoError(t, client.Create(allowed))
			assert.ErrorContains(t, client.Create(missing), "provision")
			assert.ErrorContains(t, client.Create(p.dml(channels)), "milvus.dml_channels")
			requireOnlyTopics(t, kafka, p, allowed, forbidden)

			refusals := map[string]string{}
			for _, line := range gate.StopAndListRefusals(t) {
				refusals[line.Topic] = line.Reason
				assert.NotEqual(t, "unsupported_request", line.Reason, line.API)
			}
			assert.Equal(t, map[string]string{forbidden: "not_in_scheme", missing: "not_provisioned", p.dml(channels): "index_out_of_range"}, refusals)
		})
	}
}

// The tool prefers APIs that the gate does not advertise, and must fall back on Metadata.
func TestKafkaTopicsDescribesThroughTheGate(t *testing.T) {
	t.Parallel()
	kafka, p := kafkaOpenToCreation(t)
	kafka.CreatePartitionedTopics(t, 3, p.dml(0), p.name("payroll"))
	gate := rig.StartGate(t, kafka, p.policy("enforce"))

	description, err := clients.NewJava(t, clients.Target{Kafka: kafka, Addr: gate.Addr(), User: privileged}).Describe()
	require.NoError(t, err)
	t.Log(description)
	require.Regexp(t, "Topic: "+p.dml(0)+`\s.*PartitionCount: 3.*max.message.bytes=10485760`, description)
	require.NotContains(t, description, "payroll")
	require.Empty(t, gate.StopAndListRefusals(t))
}

// committedOffset asks Kafka directly about a topic's first partition. It is -1 without a commit.
func committedOffset(t *testing.T, kafka *rig.Cluster, group, topic string) int64 {
	t.Helper()
	request := &kmsg.OffsetFetchRequest{Version: 7, Group: group, Topics: []kmsg.OffsetFetchRequestTopic{{Topic: topic, Partitions: []int32{0}}}}
	response := rig.Dial(t, kafka.Addr(), rig.Admin).Do(t, request).(*kmsg.OffsetFetchResponse)
	require.Zero(t, response.ErrorCode)
	return response.Topics[0].Partitions[0].Offset
}
