package proxy

import (
	"context"
	"errors"
	"time"
)

// hangUpCheck is how often a session that waits for its broker looks whether
// the client is still there. A broker's delay alone never ends a session.
const hangUpCheck = 5 * time.Second

var (
	errClientLeft = errors.New("the client left")
	errIdleClose  = errors.New("the broker closed an idle connection")
)

// An expectation is a response that the broker owes.
type expectation struct {
	correlation int32
	intercept   interceptor // nil has the response streamed
}

// An interceptor consumes a response, whose whole frame has size bytes.
type interceptor func(responses *pipe, size int) error

// expect must precede the request's last byte going upstream.
func (s *session) expect(e expectation) error {
	if err := s.waitForSlot(); err != nil {
		return err
	}
	s.unanswered.Add(1)
	s.expected <- e
	return nil
}

// settle waits until every forwarded request is answered and the answers are
// written. Until it next forwards, the request loop may then write to the client.
func (s *session) settle() error { return s.waitForAtMost(0) }

// waitForSlot waits until one more request may be in flight.
func (s *session) waitForSlot() error { return s.waitForAtMost(s.limits.InFlight - 1) }

func (s *session) waitForAtMost(unanswered int) error {
	enough := func() bool { return int(s.unanswered.Load()) <= unanswered }
	if unanswered > 0 && enough() {
		return nil
	}
	if err := s.requests.flush(); err != nil {
		return err
	}
	defer s.noteDelay(time.Now())
	for !enough() {
		select {
		case <-s.answered:
		case <-s.ctx.Done():
			// A broker closes right behind some answers, such as a failed login.
			if !enough() {
				return context.Cause(s.ctx)
			}
		case <-time.After(hangUpCheck):
			if s.client.hungUp() {
				s.abort(errClientLeft)
			}
		}
	}
	return nil
}

// relayResponses always waits on the upstream socket, so it also sees a broker
// close an idle connection.
func (s *session) relayResponses() {
	defer close(s.relayDone)
	responses := &s.upstream.responses
	defer responses.release()

	var err error
	for err == nil {
		err = s.relayBatch(responses)
	}
	_ = responses.flush() // the answers before a bad one are good
	if isFault(err, disconnected) && s.unanswered.Load() == 0 {
		err = errIdleClose
	}
	s.end(err)
	s.requests.stop()
}

// relayBatch relays the responses that arrive together, in one write.
func (s *session) relayBatch(responses *pipe) error {
	var count int32
	for count == 0 || responses.buffered() > 0 {
		if err := responses.await(); err != nil {
			return err
		}
		if err := s.relayResponse(responses); err != nil {
			return err
		}
		count++
	}
	if err := responses.flush(); err != nil {
		return err
	}
	s.unanswered.Add(-count)
	select {
	case s.answered <- struct{}{}:
	default:
	}
	return nil
}

func (s *session) relayResponse(responses *pipe) error {
	var e expectation
	select {
	case e = <-s.expected:
	default:
		return brokerFault(malformed, "the broker sent data that answers no request")
	}
	size, err := readResponseHeader(responses, e.correlation)
	switch {
	case err != nil:
		return err
	case e.intercept != nil:
		return e.intercept(responses, size)
	}
	return responses.stream(size)
}

// readResponseHeader checks the next response without consuming it, and
// returns the size of its whole frame.
func readResponseHeader(responses *pipe, correlation int32) (int, error) {
	start, err := responses.peek(sizeLen)
	if err != nil {
		return 0, err
	}
	size := sizeLen + int(int32At(start, 0))
	switch protocol := guessProtocol(start); {
	case protocol == "TLS":
		return 0, brokerFault(malformed, "the broker expects TLS: set kafka.tls.enabled to true")
	case protocol == "HTTP":
		return 0, brokerFault(malformed, "the address speaks HTTP, not Kafka: check kafka.brokers")
	case size < responseHeaderLen:
		return 0, brokerFault(malformed, "the broker announces a response of %d bytes: is it Kafka?", size-sizeLen)
	}
	if start, err = responses.peek(responseHeaderLen); err != nil {
		return 0, err
	}
	if got := int32At(start, sizeLen); got != correlation {
		return 0, brokerFault(malformed, "the broker answers correlation id %d where %d is due", got, correlation)
	}
	return size, nil
}

// takeResponse consumes a response that is to be decoded.
func takeResponse(responses *pipe, size int) ([]byte, error) {
	if err := checkResponseSize(size, responses.src.limits); err != nil {
		return nil, err
	}
	return responses.takeAll(size)
}

func checkResponseSize(size int, limits *Limits) error {
	if size-sizeLen > limits.ResponseBytes {
		return brokerFault(overLimit, "the broker's response has %d bytes or more to decode, over the limit of %d; "+
			"if that is meant, raise limits.response_bytes", size-sizeLen, limits.ResponseBytes)
	}
	return nil
}
