package proxy

import (
	"iter"

	"github.com/topicgate/topicgate/policy"
)

// A frame is a whole request, in parts that are all bufferSize long but the last.
type frame struct {
	parts [][]byte
	held  []*buffer // that the parts lie in, if there are several
	// name holds a topic name that straddles two parts.
	name [policy.MaxNameLength]byte
}

func (f *frame) release() {
	for _, buf := range f.held {
		buf.release()
	}
	clear(f.parts)
	clear(f.held)
	f.held = f.held[:0]
}

// span yields the bytes in [from, to) where they lie.
func (f *frame) span(from, to int) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for from < to {
			part := f.parts[from/bufferSize][from%bufferSize:]
			part = part[:min(len(part), to-from)]
			if !yield(part) {
				return
			}
			from += len(part)
		}
	}
}

// appendTo appends the bytes in [from, to) to dst.
func (f *frame) appendTo(dst []byte, from, to int) []byte {
	for part := range f.span(from, to) {
		dst = append(dst, part...)
	}
	return dst
}

// A cursor reads the fields of a frame that has no flexible encoding. Once a
// field runs past the end it is bad, and stays so.
type cursor struct {
	*frame
	at, end int
	bad     bool
}

func (c *cursor) skip(n int) bool {
	if c.bad = c.bad || n < 0 || n > c.end-c.at; !c.bad {
		c.at += n
	}
	return !c.bad
}

// visible is skip for a field that is to be read, in a frame of which only
// the start may have arrived.
func (c *cursor) visible(n int) bool {
	last := len(c.parts) - 1
	c.bad = !c.skip(n) || c.at > last*bufferSize+len(c.parts[last])
	return !c.bad
}

// number reads a signed integer that is width bytes long.
func (c *cursor) number(width int) int {
	if !c.visible(width) {
		return 0
	}
	var n int32
	for i := c.at - width; i < c.at; i++ {
		n = n<<8 | int32(c.parts[i/bufferSize][i%bufferSize])
	}
	if width == 2 {
		return int(int16(n))
	}
	return int(n)
}

func (c *cursor) int16() int { return c.number(2) }
func (c *cursor) int32() int { return c.number(4) }

// count reads the length of an array that may not be null.
func (c *cursor) count() int {
	n := c.int32()
	c.bad = c.bad || n < 0
	return max(n, 0)
}

// skipNullable skips a field of the given length, and reports whether it was there.
func (c *cursor) skipNullable(length int) bool {
	return length != -1 && c.skip(length)
}

// text reads a string, which is valid until the next call.
func (c *cursor) text() []byte {
	n := c.int16()
	if !c.visible(n) {
		return nil
	}
	return c.appendTo(c.name[:0], c.at-n, c.at)
}
