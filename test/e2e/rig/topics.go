package rig

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// CreateTopics provisions topics as Milvus needs them: one partition, and messages of up to 10 MiB.
func (c *Cluster) CreateTopics(t testing.TB, topics ...string) {
	t.Helper()
	c.CreatePartitionedTopics(t, 1, topics...)
}

// CreatePartitionedTopics is CreateTopics with any number of partitions.
func (c *Cluster) CreatePartitionedTopics(t testing.TB, partitions int32, topics ...string) {
	t.Helper()
	c.CreateConfiguredTopics(t, partitions, map[string]string{"max.message.bytes": "10485760"}, topics...)
}

// CreateConfiguredTopics creates topics that differ from the broker's defaults only in configs.
func (c *Cluster) CreateConfiguredTopics(t testing.TB, partitions int32, configs map[string]string, topics ...string) {
	t.Helper()
	request := Create(partitions, topics...)
	for i := range request.Topics {
		request.Topics[i].ReplicationFactor = int16(c.replicas())
		for name, value := range configs {
			request.Topics[i].Configs = append(request.Topics[i].Configs, kmsg.CreateTopicsRequestTopicConfig{Name: name, Value: &value})
		}
	}
	for _, topic := range c.ask(t, request).(*kmsg.CreateTopicsResponse).Topics {
		require.NoError(t, kerr.ErrorForCode(topic.ErrorCode), "creating %s", topic.Topic)
	}
	c.AwaitTopics(t, topics...)
}

// AwaitTopics waits until every broker knows the topics and serves the partitions that it leads.
func (c *Cluster) AwaitTopics(t testing.TB, topics ...string) {
	t.Helper()
	for _, b := range c.running() {
		Eventually(t, func() error { return b.checkServes(topics) })
	}
}

// Topics returns the number of partitions of every topic but the broker's own.
func (c *Cluster) Topics(t testing.TB) map[string]int {
	t.Helper()
	topics := map[string]int{}
	for _, topic := range c.ask(t, ListAll()).(*kmsg.MetadataResponse).Topics {
		if !topic.IsInternal {
			topics[*topic.Topic] = len(topic.Partitions)
		}
	}
	return topics
}

// checkServes asks for offsets too, because a broker names itself the leader a moment before it acts as one.
func (b *Broker) checkServes(topics []string) error {
	metadata, err := b.ask(Lookup(topics...))
	if err != nil {
		return err
	}
	for _, topic := range metadata.(*kmsg.MetadataResponse).Topics {
		if err := kerr.ErrorForCode(topic.ErrorCode); err != nil {
			return fmt.Errorf("%s on broker %d: %w", *topic.Topic, b.ID, err)
		}
		for _, partition := range topic.Partitions {
			err := kerr.ErrorForCode(partition.ErrorCode)
			if partition.Leader == b.ID {
				err = b.checkLeads(*topic.Topic, partition.Partition)
			}
			if err != nil {
				return fmt.Errorf("%s/%d on broker %d: %w", *topic.Topic, partition.Partition, b.ID, err)
			}
		}
	}
	return nil
}

func (b *Broker) checkLeads(topic string, partition int32) error {
	request := kmsg.NewPtrListOffsetsRequest()
	request.Version = 2
	request.Topics = []kmsg.ListOffsetsRequestTopic{{
		Topic:      topic,
		Partitions: []kmsg.ListOffsetsRequestTopicPartition{{Partition: partition, Timestamp: -1}},
	}}
	response, err := b.ask(request)
	if err != nil {
		return err
	}
	return kerr.ErrorForCode(response.(*kmsg.ListOffsetsResponse).Topics[0].Partitions[0].ErrorCode)
}
