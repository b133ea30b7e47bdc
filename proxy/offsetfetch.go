package proxy

import (
	"slices"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// offsetFetch has one topic list up to v7, and one per group from v8. A null
// list asks for all of a group's topics, so the response is filtered as well.
func (c *call) offsetFetch(req *kmsg.OffsetFetchRequest) error {
	refusals := split(&req.Topics, byTopic(c, func(t kmsg.OffsetFetchRequestTopic) string { return t.Topic }, refuseOffsetFetch))
	groupRefusals := map[string][]kmsg.OffsetFetchResponseGroupTopic{}
	for i := range req.Groups {
		g := &req.Groups[i]
		groupRefusals[g.Group] = append(groupRefusals[g.Group],
			split(&g.Topics, byTopic(c, func(t kmsg.OffsetFetchRequestGroupTopic) string { return t.Topic }, refuseGroupOffsetFetch))...)
	}
	if !c.rules.enforcing() {
		return c.forward(req)
	}

	resp, err := ask[*kmsg.OffsetFetchResponse](c.ask, req)
	if err != nil {
		return err
	}
	hidden := func(topic string) bool { return !c.rules.Policy.Allows(topic) }
	resp.Topics = slices.DeleteFunc(resp.Topics, func(t kmsg.OffsetFetchResponseTopic) bool { return hidden(t.Topic) })
	if resp.ErrorCode == 0 { // a group's error stands alone
		resp.Topics = append(resp.Topics, refusals...)
	}
	for i := range resp.Groups {
		g := &resp.Groups[i]
		g.Topics = slices.DeleteFunc(g.Topics, func(t kmsg.OffsetFetchResponseGroupTopic) bool { return hidden(t.Topic) })
		if g.ErrorCode == 0 {
			g.Topics = append(g.Topics, groupRefusals[g.Group]...)
			delete(groupRefusals, g.Group) // a group that is listed often must not multiply them
		}
	}
	return c.reply(resp)
}

func refuseOffsetFetch(t kmsg.OffsetFetchRequestTopic, code int16) kmsg.OffsetFetchResponseTopic {
	return kmsg.OffsetFetchResponseTopic{Topic: t.Topic, Partitions: each(t.Partitions,
		func(index int32) kmsg.OffsetFetchResponseTopicPartition { return noOffset(index, code) })}
}

func refuseGroupOffsetFetch(t kmsg.OffsetFetchRequestGroupTopic, code int16) kmsg.OffsetFetchResponseGroupTopic {
	return kmsg.OffsetFetchResponseGroupTopic{Topic: t.Topic, Partitions: each(t.Partitions,
		func(index int32) kmsg.OffsetFetchResponseGroupTopicPartition {
			return kmsg.OffsetFetchResponseGroupTopicPartition(noOffset(index, code))
		})}
}

func noOffset(partition int32, code int16) kmsg.OffsetFetchResponseTopicPartition {
	return kmsg.OffsetFetchResponseTopicPartition{Partition: partition, Offset: -1, LeaderEpoch: -1, Metadata: new(string), ErrorCode: code}
}
