package proxy

import (
	"encoding/binary"

	"github.com/twmb/franz-go/pkg/kbin"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

const (
	consumerReplicaID = -1
	// A Fetch with one of these epochs lists all that it wants.
	newSessionEpoch, noSessionEpoch = 0, -1
)

// fetch serves consumers only, and without fetch sessions: within a session a
// request can name no topic and still get records.
func (c *call) fetch(req *kmsg.FetchRequest) error {
	if req.ReplicaID != consumerReplicaID || req.ReplicaState.ID != consumerReplicaID {
		return c.closeUnsupported("a Fetch with a replica id reads past topic ACLs and is for brokers only; consumers send -1")
	}
	resp := req.ResponseKind().(*kmsg.FetchResponse)
	if req.SessionEpoch != newSessionEpoch && req.SessionEpoch != noSessionEpoch {
		resp.ErrorCode = kerr.FetchSessionIDNotFound.Code
		return c.reply(resp)
	}
	req.SessionID, req.SessionEpoch, req.ForgottenTopics = 0, noSessionEpoch, nil

	resp.Topics = split(&req.Topics, byTopic(c, func(t kmsg.FetchRequestTopic) string { return t.Topic }, refuseFetch))
	switch {
	case len(resp.Topics) == 0:
		return c.forward(req)
	case len(req.Topics) == 0:
		return c.reply(resp)
	}
	merge, err := mergeIntoFetch(resp)
	if err != nil {
		return err
	}
	if err := c.send(req, merge); err != nil {
		return err
	}
	return c.settle() // the refusals wait in memory, which only a running call has room for
}

func refuseFetch(t kmsg.FetchRequestTopic, code int16) kmsg.FetchResponseTopic {
	return kmsg.FetchResponseTopic{Topic: t.Topic, Partitions: each(t.Partitions,
		func(asked kmsg.FetchRequestTopicPartition) kmsg.FetchResponseTopicPartition {
			p := kmsg.NewFetchResponseTopicPartition()
			p.Partition, p.ErrorCode, p.HighWatermark = asked.Partition, code, -1
			p.AbortedTransactions, p.RecordBatches = []kmsg.FetchResponseTopicPartitionAbortedTransaction{}, []byte{}
			return p
		})}
}

// mergeIntoFetch returns an interceptor that puts the topics of refusals at
// the front of the broker's response, so that its records can still be streamed.
func mergeIntoFetch(refusals *kmsg.FetchResponse) (interceptor, error) {
	encoded, err := encodeResponse(refusals, 0)
	if err != nil {
		return nil, err
	}
	version, flexible := refusals.Version, refusals.IsFlexible()
	_, topicsAt, added := findFetchTopics(encoded, version, flexible)
	topics := encoded[topicsAt:]
	if flexible {
		topics = topics[:len(topics)-1] // the response's own tags
	}
	return func(responses *pipe, size int) error {
		start, err := responses.peek(min(size, bufferSize))
		if err != nil {
			return err
		}
		countAt, topicsAt, count := findFetchTopics(start, version, flexible)
		if count < 0 {
			return brokerFault(malformed, "the broker's Fetch v%d response cannot be decoded", version)
		}
		merged := append([]byte(nil), start[:countAt]...)
		if flexible {
			merged = kbin.AppendCompactArrayLen(merged, count+added)
		} else {
			merged = kbin.AppendArrayLen(merged, count+added)
		}
		merged = append(merged, topics...)
		binary.BigEndian.PutUint32(merged, uint32(len(merged)+size-topicsAt-sizeLen))

		if _, err := responses.take(topicsAt); err != nil {
			return err
		}
		if err := responses.insert(merged); err != nil {
			return err
		}
		return responses.stream(size - topicsAt)
	}, nil
}

// findFetchTopics locates the topic list in the start of a Fetch response
// frame. The count is negative if it is not there.
func findFetchTopics(start []byte, version int16, flexible bool) (countAt, topicsAt, count int) {
	r := kbin.Reader{Src: start[responseHeaderLen:]}
	if flexible {
		kmsg.SkipTags(&r)
	}
	if version >= 1 {
		r.Span(4) // the throttle time
	}
	if version >= 7 {
		r.Span(6) // the error code and the session id
	}
	countAt = len(start) - len(r.Src)
	if flexible {
		count = int(r.Uvarint()) - 1
	} else {
		count = int(r.Int32())
	}
	if !r.Ok() {
		return 0, 0, -1
	}
	return countAt, len(start) - len(r.Src), count
}
