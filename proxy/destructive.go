package proxy

import (
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// refuseChange refuses to alter a topic, whatever the policy and the mode.
func (c *call) refuseChange(topic string) (code int16) {
	c.record(Deny, topic, destructive)
	return kerr.TopicAuthorizationFailed.Code
}

func (c *call) deleteTopics(req *kmsg.DeleteTopicsRequest) error {
	resp := req.ResponseKind().(*kmsg.DeleteTopicsResponse)
	resp.Topics = each(req.TopicNames, func(name string) kmsg.DeleteTopicsResponseTopic {
		return kmsg.DeleteTopicsResponseTopic{Topic: &name, ErrorCode: c.refuseChange(name), ErrorMessage: ownMessage(destructive.Hint)}
	})
	return c.reply(resp)
}

func (c *call) deleteRecords(req *kmsg.DeleteRecordsRequest) error {
	resp := req.ResponseKind().(*kmsg.DeleteRecordsResponse)
	resp.Topics = each(req.Topics, func(t kmsg.DeleteRecordsRequestTopic) kmsg.DeleteRecordsResponseTopic {
		code := c.refuseChange(t.Topic)
		return kmsg.DeleteRecordsResponseTopic{Topic: t.Topic, Partitions: each(t.Partitions,
			func(p kmsg.DeleteRecordsRequestTopicPartition) kmsg.DeleteRecordsResponseTopicPartition {
				return kmsg.DeleteRecordsResponseTopicPartition{Partition: p.Partition, LowWatermark: -1, ErrorCode: code}
			})}
	})
	return c.reply(resp)
}

func (c *call) createPartitions(req *kmsg.CreatePartitionsRequest) error {
	resp := req.ResponseKind().(*kmsg.CreatePartitionsResponse)
	resp.Topics = each(req.Topics, func(t kmsg.CreatePartitionsRequestTopic) kmsg.CreatePartitionsResponseTopic {
		return kmsg.CreatePartitionsResponseTopic{Topic: t.Topic, ErrorCode: c.refuseChange(t.Topic)}
	})
	return c.reply(resp)
}
