package proxy

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"
)

const (
	// anyBroker is the node of sessions on the bootstrap port.
	anyBroker int32 = -1
	// headStart is how long one broker is tried alone before the next joins in.
	headStart = 500 * time.Millisecond
)

var ownFormatter = kmsg.NewRequestFormatter(kmsg.FormatterClientID("topicgate"))

// A brokerConn is a connection to one real broker.
type brokerConn struct {
	*endpoint
	address   string
	responses pipe

	authenticateVersion int16
	renewAt, expiresAt  time.Time // of the proxy's own login; zero if it does not expire
}

// connect opens the upstream side of a session. A broker's address is looked
// up now, not when its port was bound, since brokers move.
func (s *Server) connect(ctx context.Context, node int32) (*brokerConn, error) {
	open := func(ctx context.Context, address string) (*brokerConn, error) {
		return s.open(ctx, address, func(ctx context.Context, b *brokerConn) error {
			if s.config.SASL == nil {
				return nil // a client's own login must find the connection untouched
			}
			return s.introduce(ctx, b)
		})
	}
	if node == anyBroker {
		return firstToOpen(ctx, s.bootstrapAddresses(), open)
	}
	address, ok := s.brokers.address(node)
	if !ok {
		return nil, brokerFault(dialFailed, "broker %d has left the cluster", node)
	}
	return open(ctx, address)
}

// bootstrapAddresses lists the configured and the discovered brokers. It
// starts with another each time, so that a client which retries gets past one
// that accepts connections and does nothing.
func (s *Server) bootstrapAddresses() []string {
	all := distinct(slices.Concat(s.config.Brokers, s.brokers.addresses()))
	first := int(s.bootstrapTurn.Add(1)-1) % len(all)
	return slices.Concat(all[first:], all[:first])
}

// firstToOpen returns the first connection that opens, and closes the others.
func firstToOpen(ctx context.Context, addresses []string, open func(context.Context, string) (*brokerConn, error)) (*brokerConn, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	type attempt struct {
		conn *brokerConn
		err  error
	}
	attempts := make(chan attempt)
	var failures []error
	for started := 0; len(failures) < len(addresses); {
		if started < len(addresses) {
			go func(address string) {
				conn, err := open(ctx, address)
				select {
				case attempts <- attempt{conn, err}:
				case <-ctx.Done():
					if err == nil {
						conn.close()
					}
				}
			}(addresses[started])
			started++
		}
		select {
		case a := <-attempts:
			if a.err == nil {
				return a.conn, nil
			}
			failures = append(failures, a.err)
		case <-time.After(headStart):
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
	// A broker that was reached says more about the cause than one that is down.
	telling := max(0, slices.IndexFunc(failures, func(err error) bool { return !isFault(err, dialFailed) }))
	if len(failures) > 1 {
		return nil, fmt.Errorf("none of %d addresses works; %w", len(failures), failures[telling])
	}
	return nil, failures[0]
}

// open dials a broker and runs setUp on the connection within the login timeout.
func (s *Server) open(ctx context.Context, address string, setUp func(context.Context, *brokerConn) error) (*brokerConn, error) {
	limits := &s.config.Limits
	dialBy := time.Now().Add(limits.DialTimeout)
	dialCtx, cancel := context.WithDeadline(ctx, dialBy)
	defer cancel()
	conn, err := s.config.Dial(dialCtx, "tcp", address)
	switch {
	case err == nil:
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case time.Until(dialBy) <= 0:
		return nil, brokerFault(dialFailed, "%s: no connection within %s (limits.dial_timeout): %w", address, limits.DialTimeout, err)
	default:
		return nil, brokerFault(dialFailed, "%s: %w", address, err)
	}
	b := &brokerConn{endpoint: newEndpoint(conn, true, limits, &s.counters.bytesToKafka), address: address}
	b.responses.src = b.endpoint

	ctx, cancel = context.WithTimeoutCause(ctx, limits.LoginTimeout, loginTimedOut(limits))
	defer cancel()
	keep := context.AfterFunc(ctx, func() { _ = conn.Close() })
	err = setUp(ctx, b)
	if !keep() {
		err = context.Cause(ctx)
	}
	if err != nil {
		b.close()
		return nil, fmt.Errorf("%s: %w", address, err)
	}
	return b, nil
}

// introduce checks that the broker has the versions that the proxy's own
// requests need, and logs in if the proxy has credentials.
func (s *Server) introduce(ctx context.Context, b *brokerConn) error {
	versions, err := ask[*kmsg.ApiVersionsResponse](b.ask, kmsg.NewPtrApiVersionsRequest())
	if op, ok := errors.AsType[*net.OpError](err); ok && op.Op == "remote error" {
		return brokerFault(loginFailed, "the broker refused the TLS client certificate, or wants one: "+
			"check kafka.tls.cert_file and kafka.tls.key_file (%w)", op)
	}
	if isFault(err, disconnected) {
		return fmt.Errorf("%w; if it expects TLS, set kafka.tls.enabled to true, and if a client certificate, kafka.tls.cert_file", err)
	}
	if err != nil {
		return err
	}
	offers := func(key kmsg.Key, version int16) bool {
		return slices.ContainsFunc(versions.ApiKeys, func(k kmsg.ApiVersionsResponseApiKey) bool {
			return k.ApiKey == key.Int16() && k.MinVersion <= version && version <= k.MaxVersion
		})
	}
	lacks := func(key kmsg.Key, version int16) error {
		return brokerFault(unsupported, "no common API version: the broker does not serve %s v%d, as Kafka does from 1.0 on", key.Name(), version)
	}
	switch {
	case !offers(kmsg.Metadata, noCreateVersion):
		return lacks(kmsg.Metadata, noCreateVersion)
	case s.config.SASL == nil:
		return nil
	case !offers(kmsg.SASLHandshake, 1):
		return lacks(kmsg.SASLHandshake, 1)
	case offers(kmsg.SASLAuthenticate, 1): // the first to tell a session's lifetime
		b.authenticateVersion = 1
	}
	return b.login(ctx, s.config.SASL, b.ask)
}

// ask makes one round trip on a connection that has no response loop.
func (b *brokerConn) ask(req kmsg.Request) (kmsg.Response, error) {
	data, err := encodeRequest(ownFormatter, req, 0)
	if err != nil {
		return nil, err
	}
	if err := b.write(data); err != nil {
		return nil, err
	}
	if err := b.responses.await(); err != nil {
		return nil, err
	}
	size, err := readResponseHeader(&b.responses, 0)
	if err != nil {
		return nil, err
	}
	if data, err = takeResponse(&b.responses, size); err != nil {
		return nil, err
	}
	return decodeResponse(req, data)
}

func (b *brokerConn) close() {
	_ = b.Close()
	b.responses.release()
}
