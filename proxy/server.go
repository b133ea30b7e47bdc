// Package proxy is a Kafka proxy that admits only the topics of a policy and
// never lets one be created.
//
//	server, err := proxy.Start(proxy.Config{
//		Brokers: []string{"kafka:9092"},
//		Rules:   proxy.Rules{Policy: p},
//	})
//	if err != nil {
//		return err
//	}
//	defer server.Shutdown(ctx)
//	<-server.Ready() // clients may now bootstrap from server.Addr()
//
// A request's way starts in session.go, finds its handler in apis.go, and gets
// its verdict in admission.go.
package proxy

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"go.uber.org/zap"
)

var errShutdown = errors.New("the server is shutting down")

// Server is a running proxy.
type Server struct {
	config    Config
	log       *zap.Logger
	apis      apiTable
	rules     atomic.Pointer[activeRules]
	bootstrap net.Listener
	brokers   brokerPorts
	frames    *budget
	decoding  *budget
	conduits  conduits
	streams   atomic.Int32 // Produce requests that are being streamed
	counters  counters
	missing   missingTopics

	ready         chan struct{}
	markReady     func()
	kafkaUp       atomic.Bool
	probeWanted   chan struct{}
	bootstrapTurn atomic.Uint32
	stopMonitor   context.CancelFunc
	tasks         sync.WaitGroup

	mu       sync.Mutex
	sessions map[*session]struct{}
	draining bool
}

// Start binds the bootstrap address and serves until Shutdown. It does not
// wait for the cluster; Ready does.
func Start(config Config) (*Server, error) {
	config, err := config.withDefaults()
	if err != nil {
		return nil, err
	}
	s := &Server{
		config:      config,
		log:         config.Logger,
		apis:        apis,
		frames:      newBudget(config.Limits.BufferedBytes),
		decoding:    newBudget(config.Limits.BufferedBytes / 4),
		ready:       make(chan struct{}),
		probeWanted: make(chan struct{}, 1),
		sessions:    map[*session]struct{}{},
	}
	host, _, _ := net.SplitHostPort(config.Address) // withDefaults has checked it
	s.brokers = brokerPorts{server: s, host: host, byID: map[int32]*brokerPort{}}
	s.markReady = sync.OnceFunc(func() { close(s.ready) })
	s.SetRules(config.Rules)

	if s.bootstrap, err = config.Listen("tcp", config.Address); err != nil {
		return nil, fmt.Errorf("cannot serve on listen.address: %w", err)
	}
	s.conduits = openConduits()
	if config.PassthroughSASL {
		s.markReady() // only a client can log in and find the brokers
	}
	ctx, cancel := context.WithCancel(context.Background())
	s.stopMonitor = cancel
	s.tasks.Go(func() { s.accept(s.bootstrap, anyBroker) })
	s.tasks.Go(func() { s.monitor(ctx) })
	return s, nil
}

// Addr returns the bootstrap address.
func (s *Server) Addr() net.Addr { return s.bootstrap.Addr() }

// Ready is closed once the server has logged in and bound every broker's port,
// or with PassthroughSASL at once. It stays closed if Kafka goes away.
func (s *Server) Ready() <-chan struct{} { return s.ready }

// SetRules applies rules from the next request on, also on open connections.
func (s *Server) SetRules(rules Rules) { s.rules.Store(activate(rules)) }

// Shutdown stops accepting connections, and closes each open one once the
// requests that it has sent are answered. If ctx ends first, it cuts the rest
// and returns ctx's error. Either way nothing of the server runs afterwards.
func (s *Server) Shutdown(ctx context.Context) error {
	s.stopMonitor()
	_ = s.bootstrap.Close()
	s.brokers.close()
	s.stopSessions((*session).drain)

	inTime := context.AfterFunc(ctx, func() {
		s.stopSessions(func(late *session) { late.abort(errShutdown) })
	})
	s.tasks.Wait()
	s.conduits.close()
	if !inTime() {
		return ctx.Err()
	}
	return nil
}

func (s *Server) stopSessions(stop func(*session)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.draining = true
	for open := range s.sessions {
		stop(open)
	}
}

// accept outlasts errors such as running out of descriptors.
func (s *Server) accept(listener net.Listener, node int32) {
	for {
		conn, err := listener.Accept()
		switch {
		case errors.Is(err, net.ErrClosed):
			return
		case err != nil:
			s.log.Warn("cannot accept a connection", zap.Error(err))
			time.Sleep(100 * time.Millisecond)
		default:
			s.serve(newSession(s, conn, node))
		}
	}
}

func (s *Server) serve(client *session) {
	if err := s.register(client); err != nil {
		client.close(err)
		return
	}
	s.tasks.Go(func() {
		client.run()
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.sessions, client)
	})
}

func (s *Server) register(client *session) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch limit := s.config.Limits.Connections; {
	case s.draining:
		return errShutdown
	case len(s.sessions) >= limit:
		return clientFault(overLimit, "%d connections are open already; if that is meant, raise limits.connections", limit)
	}
	s.sessions[client] = struct{}{}
	s.counters.accepted.Add(1)
	return nil
}
