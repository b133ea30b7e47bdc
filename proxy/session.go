package proxy

import (
	"context"
	"errors"
	"io"
	"net"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"
	"go.uber.org/zap"
)

// lingerTime is how long a closing session keeps reading, so that unread
// input does not reset the connection under its last responses.
const lingerTime = 250 * time.Millisecond

// A session is one client connection and its one upstream connection.
//
// The request loop (run) admits and forwards requests in order. The response
// loop (relayResponses) streams the answers back. Whenever the request loop has
// an answer of its own, it first waits until every earlier one is written
// (settle), so responses cannot be reordered and never share the socket.
type session struct {
	server *Server
	limits *Limits
	node   int32 // the broker whose port was dialled, or anyBroker

	ctx context.Context
	end context.CancelCauseFunc

	// These belong to the request loop.
	client        *endpoint
	requests      pipe
	upstream      *brokerConn
	call          call
	frame         frame
	frameClaim    claim
	decodingClaim claim
	login         loginState
	heldUp        bool // see expectAcks
	formatter     *kmsg.RequestFormatter
	clientID      string
	nullClientID  bool
	shortClientID string
	software      string

	// These join the two loops.
	expected   chan expectation
	unanswered atomic.Int32
	answered   chan struct{} // signalled when unanswered falls
	relayDone  chan struct{}
}

func newSession(server *Server, conn net.Conn, node int32) *session {
	s := &session{server: server, limits: &server.config.Limits, node: node}
	s.ctx, s.end = context.WithCancelCause(context.Background())
	s.client = newEndpoint(conn, false, s.limits, &server.counters.bytesToClients)
	if peer, ok := conn.RemoteAddr().(*net.TCPAddr); ok && peer.IP.IsLoopback() {
		s.client.stopPacing()
	}
	s.requests.src, s.requests.conduits = s.client, server.conduits
	s.frameClaim.evict, s.decodingClaim.evict = s.evict, s.evict
	return s
}

func (s *session) run() {
	var err error
	for err == nil {
		if err = s.requests.await(); err == nil {
			err = s.serveRequest()
			s.releaseFrame()
			s.server.decoding.release(&s.decodingClaim)
		}
	}
	s.close(err)
}

func (s *session) serveRequest() error {
	h, err := s.readHeader()
	if err != nil {
		return err
	}
	c := &s.call
	*c = call{session: s, header: h, rules: s.server.rules.Load()}

	api := s.server.apis.find(h.key, h.version)
	if api == nil {
		return c.refuseAPI()
	}
	if err := c.checkSize(); err != nil {
		return err
	}
	if err := c.checkLogin(); err != nil {
		return err
	}
	return api.serve(c)
}

// prepareUpstream connects at the first request, so that a bare TCP probe
// costs the cluster nothing, and keeps the proxy's own login fresh.
func (s *session) prepareUpstream() error {
	if s.upstream != nil {
		return s.keepLoggedIn()
	}
	defer s.noteDelay(time.Now())
	upstream, err := s.server.connect(s.ctx, s.node)
	if err != nil {
		s.server.probeSoon() // the broker may have moved
		return err
	}
	s.upstream = upstream
	s.requests.dst, upstream.responses.dst = upstream.endpoint, s.client
	upstream.responses.conduits = s.server.conduits
	s.expected = make(chan expectation, s.limits.InFlight)
	s.answered = make(chan struct{}, 1)
	s.relayDone = make(chan struct{})
	context.AfterFunc(s.ctx, func() { _ = upstream.Close() })
	go s.relayResponses()
	return nil
}

// drain lets the session finish what its client has sent, and then close.
func (s *session) drain() { s.requests.stop() }

// abort closes the session at once.
func (s *session) abort(cause error) {
	s.end(cause)
	_ = s.client.Close()
}

// close delivers what was admitted before cause, and then hangs up.
func (s *session) close(cause error) {
	if _, own := errors.AsType[*fault](cause); s.ctx.Err() != nil && (!own || isFault(cause, disconnected)) {
		cause = context.Cause(s.ctx) // the request loop only saw the effect
	}
	s.report(cause)
	if s.upstream != nil {
		if !errors.Is(cause, errStopped) {
			defer time.AfterFunc(hangUpCheck, func() { s.abort(cause) }).Stop()
		}
		_ = s.settle() // there is nobody left to tell of a second error
		s.end(cause)
		<-s.relayDone
		s.linger()
	}
	s.abort(cause)
	s.requests.release()
}

func (s *session) linger() {
	if conn, ok := s.client.Conn.(interface{ CloseWrite() error }); ok && conn.CloseWrite() == nil {
		_ = s.client.SetReadDeadline(time.Now().Add(lingerTime))
		_, _ = io.Copy(io.Discard, s.client.Conn)
	}
}

func (s *session) report(cause error) {
	level := zap.DebugLevel
	if s.server.counters.countFault(cause) {
		level = zap.WarnLevel
	}
	if line := s.server.log.Check(level, "connection closed"); line != nil {
		fields := []zap.Field{zap.Error(cause), zap.Stringer("client_addr", s.client.RemoteAddr()), zap.String("client_id", s.shortClientID)}
		if s.upstream != nil {
			fields = append(fields, zap.String("broker", s.upstream.address))
		}
		line.Write(fields...)
	}
}
