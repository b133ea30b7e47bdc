package proxy

import (
	"errors"
	"os"
	"time"
)

// bytesPerTimeout is how much of a frame must arrive within one frame timeout,
// so that a large one can cross a slow link and a trickle cannot go on for ever.
const bytesPerTimeout = 1 << 20

// restartClock gives src a full frame timeout from its next delay on.
func (p *pipe) restartClock() { p.deadline = time.Time{} }

// excuse takes time in which src was not read off the current frame's clock.
func (p *pipe) excuse(d time.Duration) {
	if !p.deadline.IsZero() {
		p.deadline = p.deadline.Add(d)
	}
}

// receive calls step, under the frame's deadline, until it yields some bytes.
func (p *pipe) receive(step func() (int, error)) (int, error) {
	if p.deadline.IsZero() || p.received >= bytesPerTimeout {
		p.deadline, p.received = time.Now().Add(p.src.limits.FrameTimeout), 0
		p.setDeadline(p.deadline)
	}
	for {
		n, err := step()
		switch {
		case n > 0:
			p.received += n
			return n, nil
		case errors.Is(err, os.ErrDeadlineExceeded) && time.Now().Before(p.deadline):
			p.setDeadline(p.deadline) // it was excused, or stop has moved it
		case err != nil:
			return 0, p.readError(err)
		}
	}
}

func (p *pipe) setDeadline(t time.Time) {
	p.deadlineSet = !t.IsZero()
	_ = p.src.SetReadDeadline(t) // the read reports a closed connection
}

func (p *pipe) readError(err error) error {
	return p.src.blame(err, "left a frame unfinished", "limits.frame_timeout", p.src.limits.FrameTimeout)
}
