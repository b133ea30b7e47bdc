package milvus

import (
	"context"
	"io"

	"github.com/milvus-io/milvus/pkg/v2/mq/common"
	"github.com/milvus-io/milvus/pkg/v2/mq/msgstream/mqwrapper"
	mqkafka "github.com/milvus-io/milvus/pkg/v2/mq/msgstream/mqwrapper/kafka"
	"github.com/milvus-io/milvus/pkg/v2/util/paramtable"
)

type msgStream struct{ client mqwrapper.Client }

func newMsgStream() (stack, error) {
	client, err := newMQClient()
	return msgStream{client}, err
}

func newMQClient() (mqwrapper.Client, error) {
	return mqkafka.NewKafkaClientInstanceWithConfig(context.Background(), &paramtable.Get().KafkaCfg)
}

func (m msgStream) write(topic string, payload []byte) (int64, error) {
	// This is only a handle on the process's one producer, so there is nothing to close.
	producer, err := m.client.CreateProducer(context.Background(), common.ProducerOptions{Topic: topic})
	if err != nil {
		return 0, err
	}
	id, err := producer.Send(context.Background(), &common.ProducerMessage{Payload: payload})
	if err != nil {
		return 0, err
	}
	return id.(*mqkafka.KafkaID).MessageID, nil
}

func (m msgStream) read(topic, group string, from int64) (reader, error) {
	if from == Earliest {
		consumer, err := subscribe(m.client, topic, group, common.SubscriptionPositionEarliest)
		return consumerReader{consumer}, err
	}
	consumer, err := subscribe(m.client, topic, group, common.SubscriptionPositionUnknown)
	if err != nil {
		return nil, err
	}
	return consumerReader{consumer}, consumer.Seek(&mqkafka.KafkaID{MessageID: from}, true)
}

func checkTopic(topic string) error {
	client, err := newMQClient()
	if err != nil {
		return err
	}
	// Named after the topic, the group falls under the same prefix in ACLs.
	consumer, err := subscribe(client, topic, topic, common.SubscriptionPositionUnknown)
	if err != nil {
		return err
	}
	defer consumer.Close()
	return consumer.CheckTopicValid(topic)
}

func subscribe(client mqwrapper.Client, topic, group string, position common.SubscriptionInitialPosition) (mqwrapper.Consumer, error) {
	return client.Subscribe(context.Background(), mqwrapper.ConsumerOptions{
		Topic: topic, SubscriptionName: group, SubscriptionInitialPosition: position, BufSize: 16,
	})
}

type consumerReader struct{ consumer mqwrapper.Consumer }

func (r consumerReader) next() (Message, error) {
	message, open := <-r.consumer.Chan()
	if !open {
		return Message{}, io.EOF
	}
	return Message{message.ID().(*mqkafka.KafkaID).MessageID, message.Payload()}, nil
}

func (r consumerReader) close() error {
	r.consumer.Close()
	return nil
}
