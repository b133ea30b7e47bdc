package e2e

import (
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/test/e2e/milvus"
	"github.com/topicgate/topicgate/test/e2e/rig"
)

func TestWaitingCallsFinishOnceAMissingTopicIsCreated(t *testing.T) {
	forEachStack(t, func(t *testing.T, stack milvus.Stack) {
		kafka, p := sharedKafka(t), newPrefix()
		kafka.Allow(t, tenant, p.topics(), readWrite...)
		kafka.Allow(t, tenant, p.groups(), kmsg.ACLOperationRead)
		gate := rig.StartGate(t, kafka, p.policy("enforce"))
		client := milvus.Start(t, gate.Addr(), tenant)
		// With a topic each, the log shows that the writer and the reader have both been turned away.
		writerTopic, readerTopic := p.dml(0), p.dml(1)

		written := make(chan error, 1)
		go func() {
			_, err := client.Channel(stack, writerTopic).Write([]byte("insert"))
			written <- err
		}()
		reader, err := client.Channel(stack, readerTopic).Read(p.name("reader"), milvus.Earliest)
		require.NoError(t, err)
		for _, topic := range []string{writerTopic, readerTopic} {
			gate.AwaitAudit(t, rig.AuditLine{Verdict: "missing", Reason: "not_provisioned", Topic: topic})
		}
		require.Empty(t, written, "the write ended before its topic existed")

		kafka.CreateTopics(t, writerTopic, readerTopic)

		require.NoError(t, <-written)
		require.EqualValues(t, 1, offsetAt(t, kafka, writerTopic, logEnd))
		requireReads(t, reader, write(t, client.Channel(stack, readerTopic), 100))
	})
}

func TestClientRecoversOnceATopicWithoutACLIsProvisioned(t *testing.T) {
	forEachStack(t, func(t *testing.T, stack milvus.Stack) {
		kafka, p := sharedKafka(t), newPrefix()
		topic := p.dml(0)
		kafka.Allow(t, tenant, p.groups(), kmsg.ACLOperationRead)
		gate := rig.StartGate(t, kafka, p.policy("enforce"))
		channel := milvus.Start(t, gate.Addr(), tenant).Channel(stack, topic)

		reader, err := channel.Read(p.name("reader"), milvus.Earliest)
		require.NoError(t, err)
		message := milvus.Message{Payload: []byte("insert")}
		_, err = channel.Write(message.Payload)
		require.ErrorContains(t, err, "Topic authorization failed")
		gate.AwaitAudit(t, rig.AuditLine{Verdict: "broker_denied", Topic: topic})

		kafka.CreateTopics(t, topic)
		kafka.Allow(t, tenant, rig.Topic(topic), readWrite...)

		// Writes fail at once until librdkafka next refreshes its metadata.
		rig.Eventually(t, func() (err error) {
			message.Offset, err = channel.Write(message.Payload)
			return err
		})
		requireReads(t, reader, message)
		require.EqualValues(t, 1, offsetAt(t, kafka, topic, logEnd))
	})
}
