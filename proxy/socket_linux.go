package proxy

import (
	"errors"
	"io"
	"net"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// socket reaches below net.Conn for what it lacks: waiting for input without
// a buffer to read it into, and looking at a connection without reading.
type socket struct {
	raw syscall.RawConn // nil under TLS

	// attempt is made once and leaves its results here, so that reads allocate nothing.
	attempt func(fd uintptr) bool
	buf     *buffer
	n       int
	err     error
}

func (s *socket) attach(conn net.Conn) {
	if tcp, ok := conn.(*net.TCPConn); ok {
		s.raw, _ = tcp.SyscallConn() // without it the portable way is used
		s.attempt = s.tryRead
	}
}

// readIdle blocks until conn has input, and only then takes a buffer for it.
func (s *socket) readIdle(conn net.Conn) (*buffer, int, error) {
	if s.raw == nil {
		return readFirstByte(conn)
	}
	if err := s.raw.Read(s.attempt); err != nil {
		return nil, 0, err
	}
	buf := s.buf
	s.buf = nil
	return buf, s.n, s.err
}

func (s *socket) tryRead(fd uintptr) (done bool) {
	buf := newBuffer()
	n, err := syscall.Read(int(fd), buf[:])
	for errors.Is(err, syscall.EINTR) {
		n, err = syscall.Read(int(fd), buf[:])
	}
	if n > 0 {
		s.buf, s.n, s.err = buf, n, nil
		return true
	}
	buf.release()
	switch {
	case errors.Is(err, syscall.EAGAIN):
		return false
	case err == nil:
		s.n, s.err = 0, io.EOF
	default:
		s.n, s.err = 0, os.NewSyscallError("read", err)
	}
	return true
}

// hasInput reports whether a read would return at once.
func (s *socket) hasInput() bool { return s.poll(unix.POLLIN) }

// hungUp reports whether the peer has closed, even behind unread input.
func (s *socket) hungUp() bool { return s.poll(unix.POLLRDHUP) }

func (s *socket) poll(event int16) (happened bool) {
	if s.raw == nil {
		return false
	}
	err := s.raw.Control(func(fd uintptr) {
		n, _ := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: event}}, 0)
		happened = n > 0
	})
	return happened || err != nil
}
