package proxy

import (
	"context"
	"sync"
	"time"
)

// How long a request may sit on its share while others wait for memory. A
// live client fills a buffer in well under a millisecond; a broker may be slow.
const (
	clientPatience = time.Second
	brokerPatience = 10 * time.Second
)

// A budget shares memory among requests, in units of one buffer.
type budget struct {
	mu       sync.Mutex
	total    int
	free     int
	claims   map[*claim]struct{}
	returned chan struct{} // closed and dropped when units come back; nil if nobody waits
}

// A claim is one session's share of a budget.
type claim struct {
	units    int
	arriving bool                // it waits for its client, and will ask for more
	evict    func(arriving bool) // ends the session, which then releases
	evictAt  time.Time           // zero while it waits for the budget itself
}

func newBudget(bytes int) *budget {
	n := buffersFor(bytes + sizeLen)
	return &budget{total: n, free: n, claims: map[*claim]struct{}{}}
}

func buffersFor(bytes int) int { return (bytes + bufferSize - 1) / bufferSize }

// grow adds units to a claim that still needs so many to finish, and returns
// how long that took. It waits until all that are needed are free: whoever
// took last can then always finish, so half-read requests cannot deadlock.
func (b *budget) grow(ctx context.Context, c *claim, units, needed int) (waited time.Duration, err error) {
	for start := time.Now(); ; waited = time.Since(start) {
		returned := b.tryGrow(c, units, needed)
		if returned == nil {
			return waited, nil
		}
		select {
		case <-returned:
		case <-time.After(clientPatience / 4):
		case <-ctx.Done():
			return waited, context.Cause(ctx)
		}
	}
}

func (b *budget) tryGrow(c *claim, units, needed int) (retry <-chan struct{}) {
	b.mu.Lock()
	defer b.mu.Unlock()
	now := time.Now()
	if needed <= b.free {
		b.free -= units
		b.claims[c] = struct{}{}
		c.units += units
		c.arriving, c.evictAt = true, now.Add(clientPatience)
		return nil
	}
	c.evictAt = time.Time{}
	for other := range b.claims {
		if !other.evictAt.IsZero() && now.After(other.evictAt) {
			other.evictAt = now.Add(clientPatience)
			other.evict(other.arriving)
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
	c.arriving, c.evictAt = false, time.Now().Add(brokerPatience)
}

func (b *budget) release(c *claim) {
	if c.units == 0 {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.free += c.units
	c.units = 0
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
