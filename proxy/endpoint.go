package proxy

import (
	"errors"
	"fmt"
	"net"
	"os"
	"sync/atomic"
	"time"
)

// maxWrite is the most that is written within one write timeout.
const maxWrite = 1 << 20

// An endpoint is a connection to a client or a broker. One goroutine at a time
// writes to it.
type endpoint struct {
	net.Conn
	socket
	broker  bool
	limits  *Limits
	written *atomic.Uint64

	renewWriteDeadline time.Time
}

func newEndpoint(conn net.Conn, broker bool, limits *Limits, written *atomic.Uint64) *endpoint {
	e := &endpoint{Conn: conn, broker: broker, limits: limits, written: written}
	e.attach(conn)
	return e
}

func (e *endpoint) write(data []byte) error { return e.send(len(data), e.writerOf(data)) }

func (e *endpoint) writerOf(data []byte) func(left int) (int, error) {
	return func(left int) (int, error) {
		return e.writeSome(e.Conn, data[len(data)-left:][:min(left, maxWrite)])
	}
}

// send calls step until it has written size bytes.
func (e *endpoint) send(size int, step func(left int) (int, error)) error {
	for size > 0 {
		e.extendWriteDeadline()
		n, err := step(size)
		e.written.Add(uint64(n))
		if err != nil {
			return e.blame(err, "stopped reading", "limits.write_timeout", e.limits.WriteTimeout)
		}
		size -= n
	}
	return nil
}

// extendWriteDeadline grants a little more than the timeout, so that a busy
// connection need not move a timer for every write.
func (e *endpoint) extendWriteDeadline() {
	if time.Until(e.renewWriteDeadline) > 0 {
		return
	}
	e.renewWriteDeadline = time.Now().Add(e.limits.WriteTimeout / 16)
	_ = e.SetWriteDeadline(e.renewWriteDeadline.Add(e.limits.WriteTimeout)) // the write reports a closed connection
}

// blame says whose fault an I/O error is. A client may leave at any time.
func (e *endpoint) blame(err error, stall, setting string, timeout time.Duration) error {
	switch {
	case errors.Is(err, os.ErrDeadlineExceeded):
		return &fault{e.broker, stalled, fmt.Errorf("the peer %s for %s (%s)", stall, timeout, setting)}
	case e.broker:
		return brokerFault(disconnected, "the broker closed the connection: %w", err)
	}
	return err
}
