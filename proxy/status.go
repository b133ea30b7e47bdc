package proxy

import (
	"errors"
	"sync"
	"sync/atomic"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/policy"
)

// Status is a snapshot of a Server. Its counts run from Start.
type Status struct {
	Rules Rules
	// KafkaUp says whether the server's last own probe of the cluster succeeded.
	KafkaUp bool
	Brokers []Broker
	// Missing lists the topics in policy that clients lately asked for in vain.
	Missing []MissingTopic

	Connections         int
	AcceptedConnections uint64
	BufferedBytes       int
	BytesToKafka        uint64
	BytesToClients      uint64

	// Decisions counts verdicts, one for each topic of each request.
	Decisions map[Decision]uint64
	// ClientErrors and UpstreamErrors count failed connections by a few kinds of cause.
	ClientErrors, UpstreamErrors map[string]uint64
}

// Broker is a real broker and the port that it is served on.
type Broker struct {
	ID      int32
	Address string
	Port    int
}

// Decision is what Status counts verdicts by. It holds no text of a client's.
type Decision struct {
	API     string
	Verdict Verdict
	Reason  policy.Reason
}

// Status returns the server's current state.
func (s *Server) Status() Status {
	s.mu.Lock()
	open := len(s.sessions)
	s.mu.Unlock()
	rules, c := s.rules.Load().Rules, &s.counters
	status := Status{
		Rules:               rules,
		KafkaUp:             s.kafkaUp.Load(),
		Brokers:             s.brokers.list(),
		Missing:             s.missing.list(rules.Policy),
		Connections:         open,
		AcceptedConnections: c.accepted.Load(),
		BufferedBytes:       s.frames.inUse(),
		BytesToKafka:        c.bytesToKafka.Load(),
		BytesToClients:      c.bytesToClients.Load(),
		Decisions:           map[Decision]uint64{},
		ClientErrors:        c.clientFaults.byKind(clientFaultKinds),
		UpstreamErrors:      c.brokerFaults.byKind(brokerFaultKinds),
	}
	for decision, counter := range c.decisions.all.Range {
		status.Decisions[decision.(Decision)] = counter.(*atomic.Uint64).Load()
	}
	return status
}

type counters struct {
	accepted, bytesToKafka, bytesToClients atomic.Uint64
	decisions, clientFaults, brokerFaults  counterSet
}

// A counterSet makes its counters on first use.
type counterSet struct{ all sync.Map }

func (s *counterSet) get(key any) *atomic.Uint64 {
	counter, ok := s.all.Load(key)
	if !ok {
		counter, _ = s.all.LoadOrStore(key, new(atomic.Uint64))
	}
	return counter.(*atomic.Uint64)
}

func (s *counterSet) byKind(kinds []faultKind) map[string]uint64 {
	counts := make(map[string]uint64, len(kinds))
	for _, kind := range kinds {
		counts[string(kind)] = s.get(kind).Load()
	}
	return counts
}

func (c *counters) decision(key int16, verdict Verdict, reason policy.Reason) *atomic.Uint64 {
	return c.decisions.get(Decision{kmsg.NameForKey(key), verdict, reason})
}

// countFault reports whether err is one.
func (c *counters) countFault(err error) bool {
	f, ok := errors.AsType[*fault](err)
	switch {
	case ok && f.broker:
		c.brokerFaults.get(f.kind).Add(1)
	case ok:
		c.clientFaults.get(f.kind).Add(1)
	}
	return ok
}
