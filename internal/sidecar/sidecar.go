// Package sidecar assembles the running product from its settings: the proxy,
// its audit log and its HTTP routes.
package sidecar

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"github.com/topicgate/topicgate/internal/admin"
	"github.com/topicgate/topicgate/internal/audit"
	"github.com/topicgate/topicgate/internal/buildinfo"
	"github.com/topicgate/topicgate/internal/config"
	"github.com/topicgate/topicgate/internal/logging"
	"github.com/topicgate/topicgate/internal/upstream"
	"github.com/topicgate/topicgate/proxy"
)

// auditPatience is how long the audit log gets after the last connection has closed.
const auditPatience = 2 * time.Second

// Options are what a sidecar needs beside its settings.
type Options struct {
	Cluster   *upstream.Cluster
	Log       *logging.Log
	AuditSink io.Writer
	// Listen, if set, binds the Kafka ports.
	Listen func(network, address string) (net.Listener, error)
}

// Sidecar is a running topicgate.
type Sidecar struct {
	*proxy.Server
	config   *config.Config
	log      *logging.Log
	audit    *audit.Log
	http     []*http.Server
	stopping atomic.Bool

	reloads, failedReloads atomic.Uint64
	reloadFailing          atomic.Bool
}

// Start opens the ports. It does not wait for Kafka.
func Start(cfg *config.Config, options Options) (*Sidecar, error) {
	s := &Sidecar{config: cfg, log: options.Log}
	s.audit = audit.New(options.AuditSink, podName(), cfg.Audit.FoldInterval, s.log.Logger)

	var err error
	s.Server, err = proxy.Start(proxy.Config{
		Address:         cfg.Listen.Address,
		AdvertisedHost:  cfg.Listen.AdvertisedHost,
		BrokerPortBase:  cfg.Listen.BrokerPortBase,
		BrokerPorts:     cfg.Listen.BrokerPorts,
		Brokers:         cfg.Kafka.Brokers,
		SASL:            options.Cluster.Mechanism,
		PassthroughSASL: cfg.Kafka.SASL.Mechanism == upstream.Passthrough,
		ProbeInterval:   cfg.ProbeInterval,
		Rules:           cfg.Rules,
		Limits:          cfg.Limits,
		Audit:           s.audit.Record,
		Logger:          s.log.Logger,
		Dial:            options.Cluster.Dial,
		Listen:          options.Listen,
	})
	if err != nil {
		return nil, errors.Join(err, s.audit.Close(context.Background()))
	}
	adminAddress, err := s.serveHTTP("admin.address", cfg.Admin.Address, admin.Routes(s.state))
	pprofAddress, pprofErr := s.serveHTTP("admin.pprof_address", cfg.Admin.PprofAddress, admin.Profiling())
	if err = errors.Join(err, pprofErr); err != nil {
		s.close(context.Background())
		return nil, err
	}
	if pprofAddress != "" {
		s.log.Info("profiling", zap.String("address", pprofAddress))
	}
	s.logDisagreements(cfg)
	s.log.Info("listening", zap.Stringer("address", s.Addr()), zap.String("admin", adminAddress),
		zap.String("mode", string(cfg.Rules.Mode)), zap.String("policy", cfg.Rules.Policy.ID()),
		zap.String("prefix", cfg.Rules.Policy.Scheme().Cluster), zap.Int("topics", len(cfg.Rules.Policy.Topics())),
		zap.String("version", buildinfo.Get().Version))
	return s, nil
}

// podName is the identity in the audit log: Milvus sets no client id, and
// every peer is loopback.
func podName() string {
	host, _ := os.Hostname()
	return cmp.Or(os.Getenv("POD_NAME"), host)
}

func (s *Sidecar) serveHTTP(setting, address string, handler http.Handler) (bound string, err error) {
	if address == "" {
		return "", nil
	}
	server, err := admin.Serve(address, handler, s.log.Logger)
	if err != nil {
		return "", fmt.Errorf("cannot serve on %s: %w", setting, err)
	}
	s.http = append(s.http, server)
	return server.Addr, nil
}

func (s *Sidecar) state() admin.State {
	state := admin.State{
		Status: s.Status(), RecentRefusals: s.audit.RecentRefusals(),
		Reloads: s.reloads.Load(), FailedReloads: s.failedReloads.Load(), ReloadFailing: s.reloadFailing.Load(),
		AuditDropped: s.audit.Dropped(), LogDropped: s.log.Dropped(),
	}
	select {
	case <-s.Ready():
	default:
		state.NotReady = errors.New("waiting for Kafka; topicgate's log says why")
	}
	if s.stopping.Load() {
		state.NotReady = errors.New("shutting down")
	}
	return state
}

// Stop serves on for the shutdown delay, lets requests in flight finish, and
// writes out the audit log. When ctx ends it waits for none of that any longer.
func (s *Sidecar) Stop(ctx context.Context) {
	s.stopping.Store(true)
	select {
	case <-time.After(s.config.Shutdown.Delay):
	case <-ctx.Done():
	}
	s.close(ctx)
}

func (s *Sidecar) close(ctx context.Context) {
	drain, cancel := context.WithTimeout(ctx, s.config.Shutdown.Timeout)
	defer cancel()
	if err := s.Shutdown(drain); err != nil {
		s.log.Warn("stopped without waiting for every request in flight", zap.Error(err))
	}
	for _, server := range s.http {
		_ = server.Close()
	}

	patience := auditPatience
	if ctx.Err() != nil {
		patience /= 10
	}
	flush, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	if err := s.audit.Close(flush); err != nil {
		s.log.Error("the audit log is incomplete", zap.Error(err))
	}
}
