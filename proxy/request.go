package proxy

import (
	"encoding/binary"

	"github.com/twmb/franz-go/pkg/kmsg"
)

const (
	sizeLen = 4
	// fixedHeaderLen covers the size, key, version, correlation id and the
	// length of the client id.
	fixedHeaderLen = sizeLen + 10
)

// A header is the start of a request, up to its client id. The tags that
// follow in flexible versions count as body.
type header struct {
	size        int // of the whole frame, with its length prefix
	bodyAt      int
	key         int16
	version     int16
	correlation int32
}

func int16At(data []byte, at int) int16 { return int16(binary.BigEndian.Uint16(data[at:])) }
func int32At(data []byte, at int) int32 { return int32(binary.BigEndian.Uint32(data[at:])) }

// readHeader looks at the next request without consuming it.
func (s *session) readHeader() (header, error) {
	start, err := s.requests.peek(sizeLen)
	if err != nil {
		return header{}, err
	}
	size := int(int32At(start, 0))
	if size < fixedHeaderLen-sizeLen || size > max(s.limits.ProduceBytes, s.limits.RequestBytes) {
		return header{}, badRequestSize(start, s.limits)
	}
	if start, err = s.requests.peek(fixedHeaderLen); err != nil {
		return header{}, err
	}
	idLen := int(int16At(start, 12))
	h := header{
		size:        sizeLen + size,
		bodyAt:      fixedHeaderLen + max(idLen, 0),
		key:         int16At(start, 4),
		version:     int16At(start, 6),
		correlation: int32At(start, 8),
	}
	if idLen < -1 || h.bodyAt > h.size {
		return h, clientFault(malformed, "a request of %d bytes announces a client id of %d", size, idLen)
	}
	if start, err = s.requests.peek(h.bodyAt); err != nil {
		return h, err
	}
	s.identify(start[fixedHeaderLen:], idLen < 0)
	return h, nil
}

func badRequestSize(start []byte, limits *Limits) error {
	size := int(int32At(start, 0))
	switch protocol := guessProtocol(start); {
	case protocol == "TLS":
		return clientFault(malformed, "the client speaks TLS, but topicgate's ports are plaintext: set Milvus's "+
			"kafka.securityProtocol to PLAINTEXT (SASL_PLAINTEXT with pass-through SASL), and kafka.tls.enabled here for the brokers")
	case protocol == "HTTP":
		return clientFault(malformed, "the client speaks HTTP on a Kafka port: probes and metrics are served on admin.address")
	case size > 0 && size > limits.ProduceBytes:
		return tooLarge("a request", size, limits.ProduceBytes, "limits.produce_bytes")
	}
	return clientFault(malformed, "a request announces a length of %d, too short for its header", size)
}

func tooLarge(what string, size, limit int, setting string) error {
	return clientFault(overLimit, "%s announces %d bytes, over the limit of %d; if that is meant, raise %s", what, size, limit, setting)
}

// identify keeps the client id, copying it only when it changes.
func (s *session) identify(id []byte, null bool) {
	if s.formatter != nil && string(id) == s.clientID && null == s.nullClientID {
		return
	}
	s.clientID, s.nullClientID = string(id), null
	s.shortClientID = clip(s.clientID)
	s.formatter = kmsg.NewRequestFormatter()
	if !null {
		s.formatter = kmsg.NewRequestFormatter(kmsg.FormatterClientID(s.clientID))
	}
}
