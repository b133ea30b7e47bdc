package proxy

import "time"

const (
	HangUpCheck = hangUpCheck
	MaxStreams  = maxStreams
)

// Age has d pass for the timers that are too long for a test to wait for.
func (s *Server) Age(d time.Duration) {
	s.brokers.mu.Lock()
	for _, known := range s.brokers.byID {
		known.lastSeen = known.lastSeen.Add(-d)
	}
	s.brokers.mu.Unlock()

	s.frames.mu.Lock()
	defer s.frames.mu.Unlock()
	for c := range s.frames.claims {
		if !c.evictAt.IsZero() {
			c.evictAt = c.evictAt.Add(-d)
		}
	}
}
