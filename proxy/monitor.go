package proxy

import (
	"context"
	"time"

	"go.uber.org/zap"
)

const (
	minProbeDelay = 250 * time.Millisecond
	maxRetryDelay = 5 * time.Second
)

// monitor waits for the cluster, and then keeps the brokers' ports and
// addresses current even while no client asks for Metadata.
func (s *Server) monitor(ctx context.Context) {
	retryDelay := minProbeDelay
	for {
		err := s.probe(ctx, s.rewriteBrokers)
		if ctx.Err() != nil {
			return
		}
		delay, wasUp := s.config.ProbeInterval, s.kafkaUp.Swap(err == nil)
		switch {
		case err != nil:
			delay, retryDelay = min(delay, retryDelay), min(2*retryDelay, maxRetryDelay)
			s.counters.countFault(err)
			s.log.Warn("waiting for Kafka", zap.Error(err), zap.Duration("retry_in", delay))
		case !wasUp:
			retryDelay = minProbeDelay
			s.log.Info("connected to Kafka")
			s.markReady()
		}
		if !s.awaitNextProbe(ctx, delay, err == nil) {
			return
		}
	}
}

// awaitNextProbe lets probeSoon shorten the wait, but not a back-off, which
// failing clients would otherwise cancel all the time.
func (s *Server) awaitNextProbe(ctx context.Context, delay time.Duration, mayShorten bool) bool {
	early := s.probeWanted
	if !mayShorten {
		early = nil
	}
	for due := time.After(delay); ; {
		select {
		case <-due:
			return true
		case <-early:
			due, early = time.After(minProbeDelay), nil
		case <-ctx.Done():
			return false
		}
	}
}

func (s *Server) probeSoon() {
	select {
	case s.probeWanted <- struct{}{}:
	default:
	}
}
