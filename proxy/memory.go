package proxy

import (
	"fmt"
	"time"
)

// A request draws on two budgets: on frames while it is too large for one
// buffer, and then on decoding if it is read field by field. It never asks in
// the other order, so the two cannot deadlock.
const (
	// decodingFactor is how many times its size a request can take once it is
	// decoded, refused and answered.
	decodingFactor = 128
	// freeToDecode is above Milvus's regular requests, which so never wait.
	freeToDecode = 1 << 10
)

// takeFrame consumes a whole request. One that fits a buffer stays where it
// was read. A larger one takes buffers as its bytes arrive, so announcing a
// size costs nothing.
func (s *session) takeFrame(size int) (*frame, error) {
	f := &s.frame
	f.parts = f.parts[:0]
	if size <= bufferSize {
		data, err := s.requests.take(size)
		f.parts = append(f.parts, data)
		return f, err
	}
	if err := s.requests.flush(); err != nil {
		return nil, err
	}
	defer s.noteDelay(time.Now())
	for left := size; left > 0; left -= bufferSize {
		waited, err := s.server.frames.grow(s.ctx, &s.frameClaim, 1, buffersFor(left))
		if err != nil {
			return nil, fmt.Errorf("waiting for memory: %w", err)
		}
		s.requests.excuse(waited)
		buf := newBuffer()
		part := buf[:min(left, bufferSize)]
		f.held, f.parts = append(f.held, buf), append(f.parts, part)
		if err := s.requests.takeInto(part); err != nil {
			return nil, err
		}
	}
	s.server.frames.complete(&s.frameClaim)
	s.requests.rest()
	return f, nil
}

func (s *session) releaseFrame() {
	s.frame.release()
	s.server.frames.release(&s.frameClaim)
}

// roomToDecode reserves, until the call ends, what size bytes can decode to.
func (s *session) roomToDecode(size int) error {
	if size <= freeToDecode {
		return nil
	}
	if err := s.settle(); err != nil { // so the room is not held behind a long poll
		return err
	}
	decoding := s.server.decoding
	units := min(buffersFor(size*decodingFactor), decoding.total)
	if _, err := decoding.grow(s.ctx, &s.decodingClaim, units, units); err != nil {
		return fmt.Errorf("waiting for memory: %w", err)
	}
	decoding.complete(&s.decodingClaim)
	return nil
}

// evict gives up a request that has kept others waiting for memory too long.
func (s *session) evict(arriving bool) {
	switch {
	case !arriving:
		s.abort(clientFault(overLimit, "a large request waited %s on its broker, or on a client that does not read, "+
			"while others needed its memory (limits.buffered_bytes)", brokerPatience))
	case !s.client.hasInput(): // otherwise the delay is the proxy's own, such as a lack of CPU
		s.abort(clientFault(stalled, "a large request stalled while others waited for memory (limits.buffered_bytes)"))
	}
}
