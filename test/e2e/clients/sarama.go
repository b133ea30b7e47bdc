package clients

import (
	"context"
	"errors"
	"maps"
	"slices"
	"testing"

	"github.com/IBM/sarama"

	"github.com/topicgate/topicgate/test/e2e/rig"
)

type saramaClient struct {
	t      testing.TB
	addrs  []string
	config *sarama.Config
}

func newSarama(t testing.TB, target Target) Client {
	config := sarama.NewConfig()
	config.Net.SASL.Enable, config.Net.SASL.User, config.Net.SASL.Password = true, string(target.User), target.User.Password()
	config.Producer.Return.Successes = true // a SyncProducer demands it
	config.Consumer.Offsets.Initial = sarama.OffsetOldest
	return saramaClient{t, []string{target.Addr}, config}
}

func (s saramaClient) List() ([]string, error) {
	admin, err := sarama.NewClusterAdmin(s.addrs, s.config)
	if err != nil {
		return nil, err
	}
	topics, err := admin.ListTopics()
	return slices.Collect(maps.Keys(topics)), errors.Join(err, admin.Close())
}

func (s saramaClient) Create(topic string) error {
	admin, err := sarama.NewClusterAdmin(s.addrs, s.config)
	if err != nil {
		return err
	}
	err = admin.CreateTopic(topic, &sarama.TopicDetail{NumPartitions: 1, ReplicationFactor: 1}, false)
	return errors.Join(err, admin.Close())
}

func (s saramaClient) Produce(topic string, values ...string) error {
	producer, err := sarama.NewSyncProducer(s.addrs, s.config)
	if err != nil {
		return err
	}
	for _, value := range values {
		if _, _, err = producer.SendMessage(&sarama.ProducerMessage{Topic: topic, Value: sarama.StringEncoder(value)}); err != nil {
			break
		}
	}
	return errors.Join(err, producer.Close())
}

func (s saramaClient) Consume(topic, group string, n int) ([]string, error) {
	member, err := sarama.NewConsumerGroup(s.addrs, group, s.config)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(s.t.Context(), rig.Patience)
	defer cancel()
	handler := &collector{want: n}
	err = member.Consume(ctx, []string{topic}, handler)
	return handler.values, errors.Join(err, member.Close())
}

// A collector reads a topic of one partition. The session ends, and commits, when ConsumeClaim returns.
type collector struct {
	want   int
	values []string
}

func (*collector) Setup(sarama.ConsumerGroupSession) error   { return nil }
func (*collector) Cleanup(sarama.ConsumerGroupSession) error { return nil }

func (c *collector) ConsumeClaim(session sarama.ConsumerGroupSession, claim sarama.ConsumerGroupClaim) error {
	for message := range claim.Messages() {
		session.MarkMessage(message, "")
		if c.values = append(c.values, string(message.Value)); len(c.values) == c.want {
			break
		}
	}
	return nil
}
