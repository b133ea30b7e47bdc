package proxy

import (
	"io"
	"net"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// socket reaches below net.Conn for what it lacks: waiting for input without a
// buffer to read it into, splicing, and looking at a connection without reading.
type socket struct {
	raw     syscall.RawConn // nil under TLS
	in, out transfer
	idleReader
}

// A transfer is one direction's next system call. It lives as long as the
// connection, so that a call allocates nothing.
type transfer struct {
	attempt func(fd uintptr) (done bool)

	conduit *conduit // to splice size bytes through; if nil, bytes are copied
	size    int
	data    []byte  // to write
	buf     *buffer // that was read into

	n     int
	errno syscall.Errno
}

func (s *socket) attach(conn net.Conn) {
	if tcp, ok := conn.(*net.TCPConn); ok {
		s.raw, _ = tcp.SyscallConn() // without it the portable way is used
		s.in.attempt, s.out.attempt = s.in.receive, s.out.send
	}
}

func (t *transfer) receive(fd uintptr) (done bool) {
	if t.conduit != nil {
		return t.splice(fd, uintptr(t.conduit.ends[1]))
	}
	t.buf = newBuffer()
	if done = t.copy(unix.SYS_RECVFROM, fd, t.buf[:]); t.n <= 0 {
		t.buf.release()
		t.buf = nil
	}
	return done
}

func (t *transfer) send(fd uintptr) (done bool) {
	if t.conduit != nil {
		return t.splice(uintptr(t.conduit.ends[0]), fd)
	}
	return t.copy(unix.SYS_SENDTO, fd, t.data)
}

// copy and splice make raw calls, since they cannot block. An ordinary call
// wakes the scheduler's monitor, which adds a quarter to a small request's CPU.
func (t *transfer) copy(trap, fd uintptr, data []byte) (done bool) {
	return t.finish(syscall.RawSyscall6(trap, fd, uintptr(unsafe.Pointer(&data[0])), uintptr(len(data)), unix.MSG_NOSIGNAL, 0, 0))
}

func (t *transfer) splice(from, to uintptr) (done bool) {
	return t.finish(syscall.RawSyscall6(unix.SYS_SPLICE, from, 0, to, 0, uintptr(t.size), unix.SPLICE_F_NONBLOCK))
}

func (t *transfer) finish(n, _ uintptr, errno syscall.Errno) (done bool) {
	t.n, t.errno = int(n), errno
	return errno != syscall.EAGAIN
}

// result ends a transfer. After a signal it is nothing and no error, and the caller tries again.
func (t *transfer) result(waitErr error) (int, error) {
	t.data, t.conduit, t.buf = nil, nil, nil
	switch {
	case waitErr != nil:
		return 0, waitErr
	case t.errno == syscall.EINTR:
		return 0, nil
	case t.errno != 0:
		return 0, t.errno
	case t.n == 0:
		return 0, io.EOF
	}
	return t.n, nil
}

// readIdle blocks until conn has input, and only then takes a buffer for it.
func (s *socket) readIdle(conn net.Conn) (buf *buffer, n int, err error) {
	if s.raw == nil {
		return s.readStart(conn)
	}
	for n == 0 && err == nil {
		err = s.raw.Read(s.in.attempt)
		buf = s.in.buf
		n, err = s.in.result(err)
	}
	return buf, n, err
}

func (s *socket) writeSome(conn net.Conn, data []byte) (int, error) {
	if s.raw == nil {
		return conn.Write(data)
	}
	s.out.data = data
	return s.out.result(s.raw.Write(s.out.attempt))
}

// stopPacing is for a peer on loopback, where nothing can be congested and a
// host's BBR would halve the speed of a Fetch.
func (s *socket) stopPacing() {
	if s.raw != nil {
		_ = s.raw.Control(func(fd uintptr) { _ = unix.SetsockoptString(int(fd), unix.IPPROTO_TCP, unix.TCP_CONGESTION, "reno") })
	}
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
