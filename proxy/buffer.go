package proxy

import (
	"io"
	"sync"
)

const bufferSize = 64 << 10

// A buffer is the one unit of memory on the data path. Connections hold
// buffers only while bytes are passing.
type buffer [bufferSize]byte

var buffers = sync.Pool{New: func() any { return new(buffer) }}

func newBuffer() *buffer { return buffers.Get().(*buffer) }

func (b *buffer) release() { buffers.Put(b) }

// An idleReader waits for input with room for just a short frame. Under TLS the
// rest of the record is then in memory, so the short read costs no system call.
type idleReader struct{ start [128]byte }

func (r *idleReader) readStart(src io.Reader) (*buffer, int, error) {
	n, err := io.ReadAtLeast(src, r.start[:], 1)
	if err != nil {
		return nil, 0, err
	}
	buf := newBuffer()
	return buf, copy(buf[:], r.start[:n]), nil
}
