package proxy

import (
	"context"
	"sync"
	"time"
)

// How long a request may sit on its share while others wait for memory. A
// live client fills a buffer in well under a millisecond; a broker may be slow.
const (
	clientPatience = 500 * time.Millisecond
	brokerPatience = 10 * time.Second
)

// A budget shares a fixed number of buffers among the requests that are too
// large for one. A request takes buffers as its bytes arrive, so announcing a
// size costs nothing.
type budget struct {
	mu       sync.Mutex
	total    int
	free     int
	claims   map[*claim]struct{}
	returned chan struct{} // closed and dropped when buffers come back; nil if nobody waits
}

// A claim is one session's share of the budget.
type claim struct {
	held    []*buffer
	evict   func()    // ends the session, which then releases
	evictAt time.Time // zero while it waits for the budget itself
}

func newBudget(bytes int) *budget {
	n := buffersFor(bytes + sizeLen)
	return &budget{total: n, free: n, claims: map[*claim]struct{}{}}
}

func buffersFor(bytes int) int { return (bytes + bufferSize - 1) / bufferSize }

// grow adds a buffer to a claim that still needs that many to finish. It waits
// until all of them are free: whoever took last can then always finish, so
// half-read requests cannot deadlock.
func (b *budget) grow(ctx context.Context, c *claim, needed int) (*buffer, error) {
	for {
		returned := b.tryGrow(c, needed)
		if returned == nil {
			return c.held[len(c.held)-1], nil
		}
		select {
		case <-returned:
		case <-time.After(clientPatience / 4):
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}

func (b *budget) tryGrow(c *claim, needed int) (retry <-chan struct{}) {
	b.mu.Lock()
	defer b.mu.Unlock()
	now := time.Now()
	if needed <= b.free {
		b.free--
		b.claims[c] = struct{}{}
		c.held = append(c.held, newBuffer())
		c.evictAt = now.Add(clientPatience)
		return nil
	}
	c.evictAt = time.Time{}
	for other := range b.claims {
		if !other.evictAt.IsZero() && now.After(other.evictAt) {
			other.evictAt = time.Time{}
			other.evict()
		}
	}
	if b.returned == nil {
		b.returned = make(chan struct{})
	}
	return b.returned
}

// complete notes that a claim's request has arrived whole and now waits for the broker.
func (b *budget) complete(c *claim) {
	b.mu.Lock()
	defer b.mu.Unlock()
	c.evictAt = time.Now().Add(brokerPatience)
}

func (b *budget) release(c *claim) {
	if len(c.held) == 0 {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, buf := range c.held {
		buf.release()
	}
	b.free += len(c.held)
	clear(c.held)
	c.held = c.held[:0]
	delete(b.claims, c)
	if b.returned != nil {
		close(b.returned)
		b.returned = nil
	}
}

func (b *budget) inUse() int {
	b.mu.Lock()
	defer b.mu.Unlock()
	return (b.total - b.free) * bufferSize
}
