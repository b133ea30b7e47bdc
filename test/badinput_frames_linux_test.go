package test

import (
	"bytes"
	"net"
	"slices"
	"testing"

	"github.com/twmb/franz-go/pkg/kbin"
	"github.com/twmb/franz-go/pkg/kmsg"

	kt "github.com/topicgate/topicgate/internal/kafkatest"
)

// rawRequest puts any body behind a good header.
func rawRequest(key kmsg.Key, version byte, body ...[]byte) []byte {
	return kt.Resize(append([]byte{0, 0, 0, 0, 0, byte(key), 0, version, 0, 0, 0, 1, 0, 0}, slices.Concat(body...)...))
}

func TestBadInputLengths(t *testing.T) {
	survives(t, func(tr *trial) {
		for _, length := range []int32{-1 << 31, -1, 0, 9} {
			tr.expectRefusal(kbin.AppendInt32(nil, length), "too short for its header")
		}
		for _, length := range []int32{16<<20 + 1, 1<<31 - 1} {
			tr.expectRefusal(kbin.AppendInt32(nil, length), "limits.produce_bytes")
		}
		tr.expectRefusal(rawRequest(kmsg.Metadata, 4, make([]byte, 128<<10)), "limits.request_bytes")
	})
}

func TestBadInputTruncatedAndStalledFrames(t *testing.T) {
	survives(t, func(tr *trial) {
		frame := kt.Encode(kt.Produce(7, -1, make([]byte, 200<<10), dml0), 1)
		for _, sent := range []int{1, 4, 13, 17, 100, 64 << 10, len(frame) - 1} {
			client := tr.dial()
			client.SendBytes(frame[:sent])
			_ = client.Conn.(*net.TCPConn).CloseWrite()
			client.ExpectClose()
			tr.expectService(100)
		}
		for _, sent := range []int{1, len(frame) - 1} {
			tr.expectRefusal(frame[:sent], "limits.frame_timeout")
		}
	}, "TOPICGATE_LIMITS_FRAME_TIMEOUT=500ms")
}

func TestBadInputOtherProtocols(t *testing.T) {
	survives(t, func(tr *trial) {
		tr.expectRefusal([]byte("GET /metrics HTTP/1.1\r\nHost: localhost\r\n\r\n"), "speaks HTTP")
		tr.expectRefusal([]byte{0x16, 3, 1, 0, 6, 1, 0, 0, 2, 3, 3}, "speaks TLS")
	})
}

func TestBadInputHugeCounts(t *testing.T) {
	survives(t, func(tr *trial) {
		count, compact, noTags := kbin.AppendInt32(nil, 1<<31-1), kbin.AppendUvarint(nil, 1<<31-1), []byte{0}
		tr.expectRefusal(rawRequest(kmsg.Metadata, 4, count), "cannot be decoded")
		tr.expectRefusal(rawRequest(kmsg.Metadata, 9, noTags, compact), "cannot be decoded")
		tr.expectRefusal(rawRequest(kmsg.Metadata, 9, compact), "cannot be decoded")                             // the header's tags
		tr.expectRefusal(rawRequest(kmsg.Metadata, 9, noTags, []byte{1, 0, 0, 0}, compact), "cannot be decoded") // the body's
		acksAndTimeout, oneTopic := make([]byte, 6), []byte{0, 0, 0, 1, 0, 1, 'x'}
		tr.expectRefusal(rawRequest(kmsg.Produce, 2, acksAndTimeout, count), "limits.topics")
		tr.expectRefusal(rawRequest(kmsg.Produce, 2, acksAndTimeout, oneTopic, count), "do not add up")
	})
}

func TestBadInputProduceOfEmptyTopics(t *testing.T) {
	survives(t, func(tr *trial) {
		req := &kmsg.ProduceRequest{Version: 7, Acks: -1, Topics: make([]kmsg.ProduceRequestTopic, 200_000)}
		tr.expectRefusal(kt.Encode(req, 1), "limits.topics")
	})
}

func TestBadInputFromTheBroker(t *testing.T) {
	survives(t, func(tr *trial) {
		// Neither response has room for an address, so no garbage can be dialled.
		streamed, decoded := kt.Encode(&kmsg.HeartbeatRequest{}, 1), kt.Encode(&kmsg.ApiVersionsRequest{}, 1)
		junk := func(size int) []byte {
			return kt.Resize(append([]byte{0, 0, 0, 0, 0, 0, 0, 1}, bytes.Repeat([]byte{0x7f}, size-4)...))
		}
		for _, tc := range []struct {
			request, answer []byte
			reason          string
		}{
			{streamed, []byte{0xff, 0xfe, 0xfd, 0xfc}, "is it Kafka?"},
			{streamed, []byte("HTTP/1.1 400 Bad Request\r\n\r\n"), "speaks HTTP"},
			{streamed, kt.EncodeResponse(&kmsg.HeartbeatResponse{}, 2), "correlation id 2 where 1 is due"},
			{decoded, []byte{0x7f, 0xff, 0xff, 0xff, 0, 0, 0, 1}, "limits.response_bytes"},
			{decoded, junk(100), "cannot be decoded"},
			{decoded, junk(16 << 20), "cannot be decoded"},
			{decoded, junk(64 << 20), "limits.response_bytes"},
			{decoded, junk(100)[:50], "limits.frame_timeout"},
		} {
			tr.broker.Handle(func(r kt.Request) kmsg.Response {
				if r.FromProxy() || r.Key() == kmsg.Produce.Int16() {
					return tr.broker.Answer(r)
				}
				_, _ = r.Conn.Write(tc.answer)
				return nil
			})
			tr.expectRefusal(tc.request, tc.reason)
		}
	}, "TOPICGATE_LIMITS_FRAME_TIMEOUT=2s")
}
