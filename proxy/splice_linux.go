package proxy

import "golang.org/x/sys/unix"

// conduitCount bounds the frames that are spliced at once; the others are copied.
const conduitCount = 4

// A conduit is a kernel pipe, through which bytes go from one socket to another
// without being copied.
type conduit struct{ ends [2]int }

// conduits are the empty ones that a server's sessions take turns with.
type conduits chan *conduit

func openConduits() conduits {
	free := make(conduits, conduitCount)
	for range conduitCount {
		free.addNew()
	}
	return free
}

// addNew does without a pipe that the system refuses, or will not make large.
func (free conduits) addNew() {
	c := new(conduit)
	if unix.Pipe2(c.ends[:], unix.O_CLOEXEC|unix.O_NONBLOCK) != nil {
		return
	}
	if _, err := unix.FcntlInt(uintptr(c.ends[0]), unix.F_SETPIPE_SZ, maxWrite); err != nil {
		c.close()
		return
	}
	free <- c
}

// close is for when no session runs.
func (free conduits) close() {
	for c := free.take(); c != nil; c = free.take() {
		c.close()
	}
}

func (free conduits) take() *conduit {
	select {
	case c := <-free:
		return c
	default:
		return nil
	}
}

func (c *conduit) close() {
	_, _ = unix.Close(c.ends[0]), unix.Close(c.ends[1])
}

// splice sends on the next n bytes, none of which are buffered, if both ends
// are plain TCP and a conduit is free.
func (p *pipe) splice(n int) (spliced bool, err error) {
	if p.src.raw == nil || p.dst.raw == nil {
		return false, nil
	}
	c := p.conduits.take()
	if c == nil {
		return false, nil
	}
	if err = p.flush(); err == nil {
		err = p.spliceThrough(c, n)
	}
	if err != nil { // what it still holds must never reach another connection
		c.close()
		p.conduits.addNew()
		return true, err
	}
	p.conduits <- c
	return true, nil
}

func (p *pipe) spliceThrough(c *conduit, n int) error {
	in, out := &p.src.in, &p.dst.out
	for n > 0 {
		got, err := p.receive(func() (int, error) {
			in.conduit, in.size = c, min(n, maxWrite)
			return in.result(p.src.raw.Read(in.attempt))
		})
		if err != nil {
			return err
		}
		err = p.send(got, func(left int) (int, error) {
			out.conduit, out.size = c, left
			return out.result(p.dst.raw.Write(out.attempt))
		})
		if err != nil {
			return err
		}
		n -= got
	}
	return nil
}
