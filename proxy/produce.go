package proxy

import (
	"encoding/binary"
	"errors"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// errUnacknowledged closes a connection as a broker does when a Produce with
// acks=0 fails: there is no response to carry the error.
var errUnacknowledged = errors.New("a Produce with acks=0 was refused")

// A stretch is the bytes [from, to) of a frame.
type stretch struct{ from, to int }

// produce forwards the client's own bytes, less those of refused topics.
func (c *call) produce() error {
	if c.size > bufferSize {
		if streamed, err := c.streamProduce(); streamed || err != nil {
			return err
		}
	}
	f, err := c.takeRequest()
	if err != nil {
		return err
	}
	w, err := walkProduce(c.header, f, c.limits)
	if err != nil {
		return err
	}
	code := c.rules.refusal()
	if w.transactional {
		code = kerr.TransactionalIDAuthorizationFailed.Code
		c.refuseUnsupported(noTransactions)
	}

	var cuts []stretch
	var refusals []kmsg.ProduceResponseTopic
	for range w.topics {
		from := w.at
		name := w.text()
		if !w.transactional && (c.countKnownUse(name) || c.admit(string(name))) {
			w.skipPartitions(nil)
			continue
		}
		if len(cuts) == 0 {
			if err := c.roomToRefuse(w.fieldBytes); err != nil {
				return err
			}
		}
		refusals = append(refusals, w.refuseTopic(string(name), code))
		cuts = append(cuts, stretch{from, w.at})
	}
	if len(cuts) == 0 && !w.transactional {
		return c.forwardProduce(f, w.acks)
	}
	return c.produceInPart(w, cuts, refusals)
}

// roomToRefuse treats a Produce as the decoded request that its refusals make it.
func (c *call) roomToRefuse(fieldBytes int) error {
	if fieldBytes > c.limits.RequestBytes {
		return tooLarge("apart from its records, a refused Produce", fieldBytes, c.limits.RequestBytes, "limits.request_bytes")
	}
	return c.roomToDecode(fieldBytes)
}

func (c *call) forwardProduce(f *frame, acks int) error {
	if acks != 0 {
		if err := c.expectAcks(nil); err != nil {
			return err
		}
	}
	if len(f.parts) == 1 {
		return c.requests.pass(c.size)
	}
	return c.insertStretch(f, stretch{0, c.size})
}

// expectAcks drops a write that was held up here until its client gave up on
// it. Sent now, it could land behind the client's retry and later writes.
func (c *call) expectAcks(intercept interceptor) error {
	if err := c.waitForSlot(); err != nil {
		return err
	}
	if c.heldUp {
		if c.client.hungUp() {
			return errClientLeft
		}
		c.heldUp = c.requests.buffered() > 0 || c.client.hasInput() // which has waited too, and may hide the close
	}
	return c.expect(expectation{c.correlation, intercept})
}

// noteDelay is deferred by whatever may keep a request waiting.
func (s *session) noteDelay(since time.Time) {
	s.heldUp = s.heldUp || time.Since(since) > time.Second
}

func (c *call) produceInPart(w produceWalk, cuts []stretch, refusals []kmsg.ProduceResponseTopic) error {
	req := &kmsg.ProduceRequest{Version: c.version}
	resp, anyAdmitted := req.ResponseKind(), len(cuts) < w.topics
	if w.acks == 0 {
		if anyAdmitted {
			if err := c.insertWithout(w, cuts); err != nil {
				return err
			}
		}
		return errUnacknowledged
	}
	if anyAdmitted {
		var err error
		resp, err = c.askWith(req, func(_ kmsg.Request, intercept interceptor) error {
			if err := c.expectAcks(intercept); err != nil {
				return err
			}
			defer c.releaseFrame()
			return c.insertWithout(w, cuts)
		}, takeResponse)
		if err != nil {
			return err
		}
	}
	produced := resp.(*kmsg.ProduceResponse)
	produced.Topics = append(produced.Topics, refusals...)
	return c.reply(produced)
}

// insertWithout sends the walked request upstream without the cut topics.
func (c *call) insertWithout(w produceWalk, cuts []stretch) error {
	size := c.size - sizeLen
	for _, cut := range cuts {
		size -= cut.to - cut.from
	}
	start := w.appendTo(nil, 0, w.topicsAt)
	binary.BigEndian.PutUint32(start, uint32(size))
	binary.BigEndian.PutUint32(start[w.topicsAt-4:], uint32(w.topics-len(cuts)))
	if err := c.requests.insert(start); err != nil {
		return err
	}
	from := w.topicsAt
	for _, cut := range append(cuts, stretch{c.size, c.size}) {
		if err := c.insertStretch(w.frame, stretch{from, cut.from}); err != nil {
			return err
		}
		from = cut.to
	}
	return nil
}

func (c *call) insertStretch(f *frame, s stretch) error {
	for part := range f.span(s.from, s.to) {
		if err := c.requests.insert(part); err != nil {
			return err
		}
	}
	return nil
}

// refuseTopic moves past a topic's partitions and answers each with code.
func (w *produceWalk) refuseTopic(name string, code int16) kmsg.ProduceResponseTopic {
	topic := kmsg.ProduceResponseTopic{Topic: name}
	w.skipPartitions(func(index int32) {
		p := kmsg.NewProduceResponseTopicPartition()
		p.Partition, p.ErrorCode, p.BaseOffset = index, code, -1
		topic.Partitions = append(topic.Partitions, p)
	})
	return topic
}
