package e2e

import (
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/test/e2e/milvus"
	"github.com/topicgate/topicgate/test/e2e/rig"
)

// These tests use no gate. They show that the calls that the gate must stop do create topics on this Kafka.

func TestGoingDirectMilvusCreatesTopics(t *testing.T) {
	forEachStack(t, func(t *testing.T, stack milvus.Stack) {
		kafka, p := kafkaOpenToCreation(t)
		client := milvus.Start(t, kafka.Addr(), privileged)

		write(t, client.Channel(stack, p.dml(0)), 1)
		_, err := client.Channel(stack, p.dml(1)).Read(p.name("reader"), milvus.Earliest)
		require.NoError(t, err)

		kafka.AwaitTopics(t, p.dml(0), p.dml(1))
	})
}

func TestGoingDirectEveryMetadataVersionCreates(t *testing.T) {
	t.Parallel()
	kafka, p := kafkaOpenToCreation(t)
	direct := rig.Dial(t, kafka.Addr(), privileged)
	for _, version := range direct.Versions(t, kmsg.Metadata) {
		topic := p.dml(int(version))
		direct.Do(t, at(version, rig.AutoCreate(topic)))
		kafka.AwaitTopics(t, topic)
	}
}

// kafkaOpenToCreation returns a new prefix under which the privileged user may do anything.
func kafkaOpenToCreation(t *testing.T) (*rig.Cluster, prefix) {
	t.Helper()
	kafka, p := sharedKafka(t), newPrefix()
	kafka.Allow(t, privileged, p.topics(), kmsg.ACLOperationAll)
	kafka.Allow(t, privileged, p.groups(), kmsg.ACLOperationAll)
	return kafka, p
}
