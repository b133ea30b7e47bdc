// Package kafkatest has both ends of a Kafka connection for tests: a broker
// that does as it is told and remembers what arrived, and a client that sends
// exactly what it is given.
package kafkatest

import (
	"encoding/binary"
	"io"
	"net"
	"slices"
	"sync"
	"testing"

	"github.com/twmb/franz-go/pkg/kbin"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// Request is one that arrived at a Broker.
type Request struct {
	kmsg.Request
	Correlation int32
	ClientID    *string
	// Frame is all of its bytes.
	Frame []byte
	// Conn is for handlers that misbehave.
	Conn net.Conn
}

// FromProxy reports whether the proxy sent the request for itself.
func (r Request) FromProxy() bool { return r.ClientID != nil && *r.ClientID == "topicgate" }

// A Handler returns the response to a request, or nil for none.
type Handler func(Request) kmsg.Response

// Broker is a one-node cluster on loopback.
type Broker struct {
	listener net.Listener
	tasks    sync.WaitGroup

	mu      sync.Mutex
	handler Handler
	seen    []Request
	forgets bool
	conns   map[net.Conn]bool
}

// NewBroker starts a broker that answers with Broker.Answer until the test ends.
func NewBroker(t testing.TB) *Broker {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	return NewBrokerOn(t, listener)
}

// NewBrokerOn is NewBroker on a given listener.
func NewBrokerOn(t testing.TB, listener net.Listener) *Broker {
	b := &Broker{listener: listener, conns: map[net.Conn]bool{}}
	b.handler = b.Answer
	b.tasks.Go(b.accept)
	t.Cleanup(b.Close)
	return b
}

// Addr returns the broker's host:port.
func (b *Broker) Addr() string { return b.listener.Addr().String() }

// Handle replaces the handler. Each connection calls it for one request at a time.
func (b *Broker) Handle(handler Handler) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.handler = handler
}

// HandleKey has handler answer one API, and the present handler the rest.
func (b *Broker) HandleKey(key kmsg.Key, handler Handler) {
	b.mu.Lock()
	defer b.mu.Unlock()
	others := b.handler
	b.handler = func(r Request) kmsg.Response {
		if r.Key() == key.Int16() {
			return handler(r)
		}
		return others(r)
	}
}

// TakeRequests returns the requests of clients that arrived since the last call.
func (b *Broker) TakeRequests() []Request {
	b.mu.Lock()
	defer b.mu.Unlock()
	seen := slices.DeleteFunc(b.seen, Request.FromProxy)
	b.seen = nil
	return seen
}

// Forget stops the broker from keeping requests, of which a flood brings too many.
func (b *Broker) Forget() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.seen, b.forgets = nil, true
}

// Connections counts the open ones.
func (b *Broker) Connections() int {
	b.mu.Lock()
	defer b.mu.Unlock()
	return len(b.conns)
}

// Close stops the broker and cuts its connections.
func (b *Broker) Close() {
	_ = b.listener.Close()
	b.mu.Lock()
	for conn := range b.conns {
		_ = conn.Close()
	}
	b.conns = nil
	b.mu.Unlock()
	b.tasks.Wait()
}

func (b *Broker) accept() {
	for {
		conn, err := b.listener.Accept()
		if err != nil {
			return
		}
		b.mu.Lock()
		if b.conns == nil {
			_ = conn.Close()
		} else {
			b.conns[conn] = true
			b.tasks.Go(func() { b.serve(conn) })
		}
		b.mu.Unlock()
	}
}

func (b *Broker) serve(conn net.Conn) {
	defer func() {
		_ = conn.Close()
		b.mu.Lock()
		defer b.mu.Unlock()
		delete(b.conns, conn)
	}()
	for {
		frame, err := ReadFrame(conn)
		if err != nil {
			return
		}
		req, ok := ParseRequest(frame)
		req.Conn = conn
		b.mu.Lock()
		if !b.forgets {
			b.seen = append(b.seen, req)
		}
		handler := b.handler
		b.mu.Unlock()
		if !ok {
			return
		}
		if resp := handler(req); resp != nil {
			if _, err := conn.Write(EncodeResponse(resp, req.Correlation)); err != nil {
				return
			}
		}
	}
}

// ParseRequest reads a whole frame. It leaves Request nil if the frame is not one.
func ParseRequest(frame []byte) (Request, bool) {
	r := kbin.Reader{Src: frame[4:]}
	key, version := r.Int16(), r.Int16()
	parsed := Request{Frame: frame, Correlation: r.Int32(), ClientID: r.NullableString()}
	req := kmsg.RequestForKey(key)
	if req == nil {
		return parsed, false
	}
	req.SetVersion(version)
	if req.IsFlexible() {
		kmsg.SkipTags(&r)
	}
	if !r.Ok() || req.ReadFrom(r.Src) != nil {
		return parsed, false
	}
	parsed.Request = req
	return parsed, true
}

// ReadFrame reads one frame, with its length.
func ReadFrame(from io.Reader) ([]byte, error) {
	frame := make([]byte, 4)
	if _, err := io.ReadFull(from, frame); err != nil {
		return nil, err
	}
	size := binary.BigEndian.Uint32(frame)
	if size > 100<<20 { // as a real broker
		return nil, io.ErrShortBuffer
	}
	whole := make([]byte, 4+size)
	_, err := io.ReadFull(from, whole[copy(whole, frame):])
	return whole, err
}

// EncodeResponse returns the whole frame of a response.
func EncodeResponse(resp kmsg.Response, correlation int32) []byte {
	frame := kbin.AppendInt32(make([]byte, 4), correlation)
	if hasHeaderTags(resp) {
		frame = append(frame, 0)
	}
	return Resize(resp.AppendTo(frame))
}

// Resize sets a frame's length to what follows it.
func Resize(frame []byte) []byte {
	binary.BigEndian.PutUint32(frame, uint32(len(frame)-4))
	return frame
}

func hasHeaderTags(resp kmsg.Response) bool {
	return resp.IsFlexible() && resp.Key() != kmsg.ApiVersions.Int16()
}
