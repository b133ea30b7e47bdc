package proxy

import "github.com/topicgate/topicgate/policy"

const (
	// produceFieldsLen covers a Produce of one partition up to its records.
	produceFieldsLen = 26 + policy.MaxNameLength
	// maxStreams bounds the unfinished requests at the brokers, which set aside
	// the whole announced size of each. Further ones are held until they are whole.
	maxStreams = 16
)

// streamProduce forwards a large Produce as it arrives, if its start shows all
// that there is to check: one allowed topic, whose records end the frame.
// Milvus sends no other kind.
func (c *call) streamProduce() (streamed bool, err error) {
	start, err := c.requests.peek(c.bodyAt + produceFieldsLen)
	if err != nil {
		return false, err
	}
	c.frame.parts = append(c.frame.parts[:0], start)
	w, err := walkProduce(c.header, &c.frame, c.limits)
	if err != nil || w.topics != 1 || w.transactional {
		return false, nil // the walk of the whole frame decides
	}
	if err := c.prepareUpstream(); err != nil {
		return false, err
	}
	if err := c.waitForSlot(); err != nil {
		return false, err
	}
	// Only behind a whole request can it be seen whether its client is still
	// there, and whether the login will outlast it.
	if c.heldUp || c.upstream.expiresSoon() {
		return false, nil
	}
	defer c.server.streams.Add(-1)
	if name := w.text(); c.server.streams.Add(1) > maxStreams || !c.admitIfAllowed(name) {
		return false, nil
	}
	if w.acks != 0 {
		if err := c.expectAcks(nil); err != nil {
			return false, err
		}
	}
	c.requests.restartClock() // those waits were not the client's delay
	if err = c.requests.stream(c.size); err != nil && w.acks != 0 {
		c.unanswered.Add(-1) // a broker does not answer half a request
	}
	return true, err
}

// admitIfAllowed reports nothing about a topic that the policy refuses.
func (c *call) admitIfAllowed(topic []byte) bool {
	return c.countKnownUse(topic) || c.rules.Policy.Allows(string(topic)) && c.admit(string(topic))
}
