package proxy

import (
	"maps"
	"net"
	"slices"
	"strconv"
	"sync"
	"time"

	"go.uber.org/zap"
)

const (
	// Ids from largeID on share a span of ports. Its length is a prime, so that
	// ids in round steps (10001, 20001) do not collide.
	largeID     = 5000
	largeIDSpan = 1999

	// retireAfter is how long a broker must be gone before its port is given
	// up. It is well over a restart.
	retireAfter = 10 * time.Minute
)

// brokerPorts gives every broker a port of its own that follows from its id,
// so it is the same after a restart of either side.
type brokerPorts struct {
	server *Server
	host   string

	mu     sync.Mutex
	byID   map[int32]*brokerPort
	closed bool
}

type brokerPort struct {
	listener net.Listener
	port     int
	address  string // the real one
	lastSeen time.Time
}

func (b *brokerPorts) portFor(id int32) int {
	config := &b.server.config
	if port, ok := config.BrokerPorts[id]; ok {
		return port
	}
	if id >= largeID {
		id = largeID + id%largeIDSpan
	}
	return config.BrokerPortBase + int(id)
}

// serve notes where a broker is and returns the port that stands for it, which
// is bound by then.
func (b *brokerPorts) serve(id int32, address string) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	known := b.byID[id]
	if known == nil {
		listener, err := b.bind(id)
		if err != nil {
			return 0, err
		}
		known = &brokerPort{listener: listener, port: portOf(listener.Addr())}
		b.byID[id] = known
	}
	if known.address != address {
		b.server.log.Info("serving broker", zap.Int32("id", id), zap.String("broker", address), zap.Int("port", known.port))
	}
	known.address, known.lastSeen = address, time.Now()
	return known.port, nil
}

func (b *brokerPorts) bind(id int32) (net.Listener, error) {
	const fix = "give it a free port in listen.broker_ports, or move listen.broker_port_base"
	config, port := &b.server.config, b.portFor(id)
	if b.closed {
		return nil, errShutdown
	}
	if len(b.byID) >= config.Limits.BrokerListeners {
		return nil, brokerFault(overLimit, "broker %d is one more than the %d that get a port: raise limits.broker_listeners", id, len(b.byID))
	}
	for other := range b.byID {
		if b.portFor(other) == port {
			return nil, brokerFault(noPort, "port %d for broker %d is broker %d's: %s", port, id, other, fix)
		}
	}
	listener, err := config.Listen("tcp", net.JoinHostPort(b.host, strconv.Itoa(port)))
	if err != nil {
		return nil, brokerFault(noPort, "port %d for broker %d cannot be bound: %s (%w)", port, id, fix, err)
	}
	b.server.tasks.Go(func() { b.server.accept(listener, id) })
	return listener, nil
}

// retireAllBut frees the ports of brokers that have long been gone.
func (b *brokerPorts) retireAllBut(present []int32) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for id, known := range b.byID {
		if time.Since(known.lastSeen) > retireAfter && !slices.Contains(present, id) {
			b.server.log.Info("broker left", zap.Int32("id", id), zap.Int("port", known.port))
			_ = known.listener.Close()
			delete(b.byID, id)
		}
	}
}

func (b *brokerPorts) address(id int32) (string, bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if known := b.byID[id]; known != nil {
		return known.address, true
	}
	return "", false
}

func (b *brokerPorts) addresses() []string {
	return each(b.list(), func(broker Broker) string { return broker.Address })
}

func (b *brokerPorts) list() []Broker {
	b.mu.Lock()
	defer b.mu.Unlock()
	return each(slices.Sorted(maps.Keys(b.byID)), func(id int32) Broker {
		return Broker{ID: id, Address: b.byID[id].address, Port: b.byID[id].port}
	})
}

func (b *brokerPorts) close() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.closed = true
	for _, known := range b.byID {
		_ = known.listener.Close()
	}
}

func portOf(addr net.Addr) int {
	_, text, _ := net.SplitHostPort(addr.String())
	port, _ := strconv.Atoi(text)
	return port
}
