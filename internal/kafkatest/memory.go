package kafkatest

import (
	"bytes"
	"context"
	"net"
	"sync"
	"testing"
	"time"
)

// MemoryListener accepts connections that never touch the network, for tests
// that make up addresses or need more connections than there are ports.
type MemoryListener struct {
	conns  chan net.Conn
	closed chan struct{}
	once   sync.Once
}

// NewMemoryListener returns an open listener.
func NewMemoryListener() *MemoryListener {
	return &MemoryListener{conns: make(chan net.Conn), closed: make(chan struct{})}
}

// Accept returns the next connection of Dial or Deliver.
func (l *MemoryListener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.conns:
		return conn, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

// Close ends Accept.
func (l *MemoryListener) Close() error {
	l.once.Do(func() { close(l.closed) })
	return nil
}

// Addr is the same for every listener.
func (l *MemoryListener) Addr() net.Addr { return &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: 1} }

// Deliver has Accept return conn.
func (l *MemoryListener) Deliver(conn net.Conn) error {
	select {
	case l.conns <- conn:
		return nil
	case <-l.closed:
		return net.ErrClosed
	}
}

// Dial connects to the listener, whatever the address.
func (l *MemoryListener) Dial(context.Context, string, string) (net.Conn, error) {
	near, far := net.Pipe()
	return near, l.Deliver(far)
}

// Script is a connection whose peer sends fixed bytes, takes everything, and
// never makes anyone wait.
type Script struct {
	net.Conn // for its addresses and deadlines
	input    *bytes.Reader
	readSize int

	mu     sync.Mutex
	output []byte
	closed chan struct{}
	once   sync.Once
}

// NewScript returns a connection that yields input, at most readSize bytes at a time, and then ends.
func NewScript(input []byte, readSize int) *Script {
	conn, _ := net.Pipe()
	return &Script{Conn: conn, input: bytes.NewReader(input), readSize: readSize, closed: make(chan struct{})}
}

func (s *Script) Read(p []byte) (int, error) { return s.input.Read(p[:min(len(p), s.readSize)]) }

func (s *Script) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.output = append(s.output, p...)
	return len(p), nil
}

// Close ends AwaitClose.
func (s *Script) Close() error {
	s.once.Do(func() { close(s.closed) })
	return s.SetDeadline(time.Time{}) // stops the timers
}

// AwaitClose returns all that was written before Close.
func (s *Script) AwaitClose(t testing.TB) []byte {
	t.Helper()
	select {
	case <-s.closed:
	case <-time.After(Patience):
		t.Fatal("the connection is never closed")
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.output
}
