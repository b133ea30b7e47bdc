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

// readFirstByte waits for input without holding a buffer. Under TLS the rest
// of the record is then in memory, so the short read costs no system call.
func readFirstByte(src io.Reader) (*buffer, int, error) {
	var first [1]byte
	if _, err := io.ReadFull(src, first[:]); err != nil {
		return nil, 0, err
	}
	buf := newBuffer()
	buf[0] = first[0]
	return buf, 1, nil
}
