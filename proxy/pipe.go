package proxy

import (
	"errors"
	"os"
	"sync/atomic"
	"time"
)

var errStopped = errors.New("stopped between frames")

// A pipe carries one direction of a connection. Bytes are taken from src, and
// reach dst only if they are then passed. Passed bytes leave straight from the
// read buffer, in one write, when the pipe is about to block.
//
// A pipe belongs to one goroutine; only stop may be called by others.
type pipe struct {
	src, dst *endpoint
	conduits conduits

	// buf[sent:passed] is due to dst, and buf[next:end] is not yet taken.
	buf                     *buffer
	sent, passed, next, end int

	deadline    time.Time // of the current frame; zero until it has had to be waited for
	received    int       // since the deadline was set
	deadlineSet bool      // on the connection
	stopping    atomic.Bool
}

func (p *pipe) buffered() int { return p.end - p.next }

// await blocks, without limit, until the next frame begins.
func (p *pipe) await() error {
	p.restartClock()
	if p.buffered() > 0 {
		return nil
	}
	if err := p.flush(); err != nil {
		return err
	}
	p.release()
	for {
		if p.deadlineSet {
			p.setDeadline(time.Time{})
		}
		if p.stopping.Load() && !p.src.hasInput() {
			return errStopped
		}
		var err error
		switch p.buf, p.end, err = p.src.readIdle(p.src.Conn); {
		case err == nil:
			return nil
		case errors.Is(err, os.ErrDeadlineExceeded):
			p.deadlineSet = true // by stop
		default:
			return p.readError(err)
		}
	}
}

// stop ends await as soon as all that src has sent is dealt with.
func (p *pipe) stop() {
	p.stopping.Store(true)
	_ = p.src.SetReadDeadline(time.Now()) // a closed connection needs no waking
}

// peek returns the next n <= bufferSize bytes. They are valid until the pipe
// next reads.
func (p *pipe) peek(n int) ([]byte, error) {
	for p.buffered() < n {
		if err := p.flush(); err != nil {
			return nil, err
		}
		p.sent, p.passed, p.next, p.end = 0, 0, 0, copy(p.buf[:], p.buf[p.next:p.end])
		got, err := p.read(p.buf[p.end:])
		if err != nil {
			return nil, err
		}
		p.end += got
	}
	return p.buf[p.next : p.next+n], nil
}

// take is peek that also consumes the bytes.
func (p *pipe) take(n int) ([]byte, error) {
	data, err := p.peek(n)
	p.next += len(data)
	return data, err
}

// takeInto fills data, reading past the buffer once that is empty.
func (p *pipe) takeInto(data []byte) error {
	n := copy(data, p.buf[p.next:p.end])
	p.next += n
	if err := p.flush(); err != nil {
		return err
	}
	for n < len(data) {
		got, err := p.read(data[n:])
		if err != nil {
			return err
		}
		n += got
	}
	return nil
}

// takeAll returns a copy of the next n bytes, growing it only as they arrive.
func (p *pipe) takeAll(n int) ([]byte, error) {
	var data []byte
	for have := 0; have < n; have = len(data) {
		data = append(data, make([]byte, min(n-have, max(have, bufferSize)))...)
		if err := p.takeInto(data[have:]); err != nil {
			return nil, err
		}
	}
	return data, nil
}

// pass sends on the n bytes that were last taken.
func (p *pipe) pass(n int) error {
	if from := p.next - n; from != p.passed {
		if err := p.flush(); err != nil {
			return err
		}
		p.sent = from
	}
	p.passed = p.next
	return nil
}

// stream sends on the next n bytes unread, in constant memory.
func (p *pipe) stream(n int) error {
	for {
		step := min(n, p.buffered())
		p.next += step
		if err := p.pass(step); err != nil || step == n {
			return err
		}
		if n -= step; n >= bufferSize {
			if spliced, err := p.splice(n); spliced {
				return err
			}
		}
		if _, err := p.peek(min(n, bufferSize)); err != nil { // so TLS records leave several to a write
			return err
		}
	}
}

// insert sends data of the proxy's own after what has been passed.
func (p *pipe) insert(data []byte) error {
	if err := p.flush(); err != nil {
		return err
	}
	return p.dst.write(data)
}

func (p *pipe) flush() error {
	if p.sent == p.passed {
		return nil
	}
	due := p.buf[p.sent:p.passed]
	p.sent = p.passed
	return p.send(len(due), p.dst.writerOf(due))
}

// send writes to dst, in time that is not src's delay.
func (p *pipe) send(size int, step func(left int) (int, error)) error {
	if p.deadline.IsZero() {
		return p.dst.send(size, step)
	}
	start := time.Now()
	err := p.dst.send(size, step)
	p.excuse(time.Since(start))
	return err
}

// rest gives the buffer back if nothing is left in it. Only await may read next.
func (p *pipe) rest() {
	if p.buffered() == 0 && p.sent == p.passed {
		p.release()
	}
}

// release gives the buffer back, with whatever it still holds.
func (p *pipe) release() {
	if p.buf != nil {
		p.buf.release()
	}
	p.buf, p.sent, p.passed, p.next, p.end = nil, 0, 0, 0, 0
}

// read waits for more of a frame that has begun.
func (p *pipe) read(into []byte) (int, error) {
	return p.receive(func() (int, error) { return p.src.Read(into) })
}
