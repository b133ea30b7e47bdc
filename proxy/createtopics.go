package proxy

import (
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// createTopics looks the topics up in the request's own slot, under the
// client's own rights, and answers with what is there.
func (c *call) createTopics(req *kmsg.CreateTopicsRequest) error {
	names := each(req.Topics, func(t kmsg.CreateTopicsRequestTopic) string { return t.Topic })
	listed := make(map[string]int, len(names))
	for _, name := range names {
		listed[name]++
	}
	names = distinct(names)
	inPolicy := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		c.screen(name)
		return !c.rules.Policy.Allows(name)
	})

	lookup, err := ask[*kmsg.MetadataResponse](c.ask, lookupRequest(inPolicy...))
	if err != nil {
		return err
	}
	if !c.rules.enforcing() {
		c.reportLookup(lookup, true, func(topic string) { c.admit(topic) })
		return c.forward(req)
	}
	c.reportLookup(lookup, true, func(topic string) { c.record(Existing, topic, provisioned) })

	found := make(map[string]kmsg.MetadataResponseTopic, len(lookup.Topics))
	for _, t := range lookup.Topics {
		found[*t.Topic] = t
	}
	resp := req.ResponseKind().(*kmsg.CreateTopicsResponse)
	resp.Topics = each(names, func(name string) kmsg.CreateTopicsResponseTopic {
		if d := c.rules.Policy.Decide(name); !d.Allowed {
			return failedCreation(name, kerr.PolicyViolation.Code, string(d.Reason)+": "+d.Hint)
		}
		if listed[name] > 1 {
			return failedCreation(name, kerr.InvalidRequest.Code, "the topic is listed more than once")
		}
		if t, ok := found[name]; ok {
			return c.answerCreation(t)
		}
		return failedCreation(name, kerr.UnknownServerError.Code, "the broker did not answer for this topic")
	})
	return c.reply(resp)
}

func (c *call) answerCreation(t kmsg.MetadataResponseTopic) kmsg.CreateTopicsResponseTopic {
	name := *t.Topic
	switch {
	case t.ErrorCode == kerr.UnknownTopicOrPartition.Code:
		return failedCreation(name, kerr.PolicyViolation.Code, string(NotProvisioned)+": "+notProvisioned.Hint)
	case t.ErrorCode == kerr.TopicAuthorizationFailed.Code:
		return failedCreation(name, t.ErrorCode, notAuthorized.Hint)
	case t.ErrorCode != 0:
		return failedCreation(name, t.ErrorCode, "the broker could not look the topic up")
	case c.rules.CreateExistingFails:
		return failedCreation(name, kerr.TopicAlreadyExists.Code, provisioned.Hint)
	}
	existing := kmsg.NewCreateTopicsResponseTopic()
	existing.Topic, existing.Configs = name, []kmsg.CreateTopicsResponseTopicConfig{}
	if len(t.Partitions) > 0 {
		existing.NumPartitions, existing.ReplicationFactor = int32(len(t.Partitions)), int16(len(t.Partitions[0].Replicas))
	}
	return existing
}

func failedCreation(name string, code int16, why string) kmsg.CreateTopicsResponseTopic {
	t := kmsg.NewCreateTopicsResponseTopic()
	t.Topic, t.ErrorCode, t.ErrorMessage = name, code, ownMessage(why)
	return t
}

// ownMessage marks an error message as the proxy's, so nobody searches the broker's log for it.
func ownMessage(text string) *string { return kmsg.StringPtr("topicgate: " + text) }
