package e2e

import (
	"bytes"
	"crypto/rand"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/test/e2e/milvus"
	"github.com/topicgate/topicgate/test/e2e/rig"
)

// largestPayload leaves room for Kafka's framing within Milvus's limit of 10 MiB.
const largestPayload = 10<<20 - 1024

func TestMilvusWorksWithoutTheRightToCreate(t *testing.T) {
	forEachStack(t, func(t *testing.T, stack milvus.Stack) {
		kafka, p := sharedKafka(t), newPrefix()
		topic := p.dml(channels - 1)
		kafka.CreateTopics(t, topic)
		kafka.Allow(t, tenant, p.topics(), readWrite...)
		kafka.Allow(t, tenant, p.groups(), kmsg.ACLOperationRead)
		requireMayNotCreate(t, kafka, tenant, p.dml(0))
		gate := rig.StartGate(t, kafka, p.policy("enforce"))
		client := milvus.Start(t, gate.Addr(), tenant)
		channel := client.Channel(stack, topic)

		brokers, err := client.CheckHealth()
		require.NoError(t, err)
		require.Equal(t, []string{gate.BrokerAddr(1)}, brokers)
		require.NoError(t, client.CheckTopic(topic))

		tailing, err := channel.Read(p.name("tailing"), milvus.Earliest)
		require.NoError(t, err)
		var written []milvus.Message
		for _, size := range []int{1, 1 << 10, 1 << 20, largestPayload, 1, 2 << 20, largestPayload} {
			written = append(written, write(t, channel, size))
		}
		for size := range 100 {
			written = append(written, write(t, channel, size+1))
		}
		requireReads(t, tailing, written...)
		require.NoError(t, tailing.Close())

		checkpoint := written[3:]
		seeking, err := channel.Read(p.name("seeking"), checkpoint[0].Offset)
		require.NoError(t, err)
		requireReads(t, seeking, checkpoint...)
		require.NoError(t, seeking.Close())

		require.EqualValues(t, len(written), offsetAt(t, kafka, topic, logEnd), "messages in Kafka")
		require.Empty(t, gate.StopAndListRefusals(t))
		gate.AwaitAudit(t, rig.AuditLine{Verdict: "allow", Topic: topic})
	})
}

// write writes random bytes, which compression cannot shrink on the wire.
func write(t *testing.T, channel milvus.Channel, size int) milvus.Message {
	t.Helper()
	payload := make([]byte, size)
	_, _ = rand.Read(payload)
	offset, err := channel.Write(payload)
	require.NoError(t, err, "writing %d bytes", size)
	return milvus.Message{Offset: offset, Payload: payload}
}

func requireReads(t *testing.T, reader milvus.Reader, messages ...milvus.Message) {
	t.Helper()
	for _, want := range messages {
		got, err := reader.Next()
		require.NoError(t, err)
		require.Equal(t, want.Offset, got.Offset)
		require.True(t, bytes.Equal(want.Payload, got.Payload), "the payload at offset %d differs", want.Offset)
	}
}

func requireMayNotCreate(t *testing.T, kafka *rig.Cluster, user rig.User, topic string) {
	t.Helper()
	response := rig.Dial(t, kafka.Addr(), user).Do(t, rig.Create(1, topic)).(*kmsg.CreateTopicsResponse)
	require.Equal(t, kerr.TopicAuthorizationFailed.Code, response.Topics[0].ErrorCode)
}

// The timestamps that ListOffsets takes for the two ends of a log.
const (
	logEnd   = -1
	logStart = -2
)

// offsetAt asks Kafka directly about a topic's first partition.
func offsetAt(t *testing.T, kafka *rig.Cluster, topic string, timestamp int64) int64 {
	t.Helper()
	request := at(2, listOffsets(topic)).(*kmsg.ListOffsetsRequest)
	request.Topics[0].Partitions = []kmsg.ListOffsetsRequestTopicPartition{{Timestamp: timestamp}}
	partition := rig.Dial(t, kafka.Addr(), rig.Admin).Do(t, request).(*kmsg.ListOffsetsResponse).Topics[0].Partitions[0]
	require.NoError(t, kerr.ErrorForCode(partition.ErrorCode))
	return partition.Offset
}
