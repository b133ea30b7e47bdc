package proxy

import (
	"encoding/binary"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// lastPlainMetadata is the last version without flexible encoding. The next
// has no further field.
const lastPlainMetadata = 8

// listTopics asks for all topics, and decodes only those in policy. Milvus's
// health check does this, and a shared cluster's answer can be many times the
// sidecar's memory once decoded.
func (c *call) listTopics(req kmsg.Request) (kmsg.Response, error) {
	req.SetVersion(min(req.GetVersion(), lastPlainMetadata))
	return c.askWith(req, c.send, func(responses *pipe, size int) ([]byte, error) {
		return siftListing(responses, size, req.GetVersion(), c.rules.Policy.Allows)
	})
}

// siftListing consumes a Metadata v4-8 response, and returns its frame without
// the topics that are not wanted.
func siftListing(responses *pipe, size int, version int16, wanted func(topic string) bool) ([]byte, error) {
	s := &sieve{from: responses, left: size, keeping: true}
	s.skip(responseHeaderLen + 4) // and the throttle time
	for n := s.count(); n > 0 && s.err == nil; n-- {
		s.skip(4) // a broker's id, host, port and rack
		s.text()
		s.skip(4)
		s.text()
	}
	s.text()  // the cluster id
	s.skip(4) // the controller

	countAt, kept := len(s.kept), 0
	for n := s.count(); n > 0 && s.err == nil; n-- {
		start := len(s.kept)
		s.skip(2) // the error code
		if s.keeping = wanted(string(s.text())); s.keeping {
			kept++
		} else {
			s.kept = s.kept[:start]
		}
		s.skipTopic(version)
		s.keeping = true
	}
	s.skip(s.left)
	if s.err != nil {
		return nil, s.err
	}
	binary.BigEndian.PutUint32(s.kept[countAt:], uint32(kept))
	return s.kept, nil
}

// A sieve reads the fields of a response as they arrive, and copies them while
// it is keeping. After an error it reads nothing more.
type sieve struct {
	from    *pipe
	left    int
	keeping bool
	kept    []byte
	err     error
}

// skipTopic moves past what follows a topic's name.
func (s *sieve) skipTopic(version int16) {
	fixed, lists := 10, 2 // a partition's error code, index and leader; its replicas and in-sync replicas
	if version >= 5 {
		lists++ // the offline replicas
	}
	if version >= 7 {
		fixed += 4 // the leader epoch
	}
	s.skip(1) // whether it is internal
	for n := s.count(); n > 0 && s.err == nil; n-- {
		s.skip(fixed)
		for range lists {
			s.skip(4 * s.count())
		}
	}
	if version >= 8 {
		s.skip(4) // the authorized operations
	}
}

// take returns n <= bufferSize bytes, or nil after an error.
func (s *sieve) take(n int) (data []byte) {
	if s.err == nil && n > s.left {
		s.err = brokerFault(malformed, "the broker's Metadata response is cut short")
	}
	if s.err == nil && s.keeping {
		s.err = checkResponseSize(len(s.kept)+n, s.from.src.limits)
	}
	if s.err == nil {
		data, s.err = s.from.take(n)
	}
	if s.left -= len(data); s.keeping {
		s.kept = append(s.kept, data...)
	}
	return data
}

func (s *sieve) skip(n int) {
	for ; n > 0 && s.err == nil; n -= bufferSize {
		s.take(min(n, bufferSize))
	}
}

// count and text take a negative length for null, as kmsg does.
func (s *sieve) count() int {
	if data := s.take(4); data != nil {
		return max(0, int(int32At(data, 0)))
	}
	return 0
}

func (s *sieve) text() []byte {
	if data := s.take(2); data != nil {
		return s.take(max(0, int(int16At(data, 0))))
	}
	return nil
}
