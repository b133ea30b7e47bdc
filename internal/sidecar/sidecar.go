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
	adminAddress, err := s.serveHTTP("admin.address", cfg.Admin.Address, admin.Routes(s))
	if err != nil {
		return nil, errors.Join(err, s.Stop())
	}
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

// NotReady says why the sidecar should get no traffic; nil if it should.
func (s *Sidecar) NotReady() error {
	if s.stopping.Load() {
		return errors.New("shutting down")
	}
	select {
	case <-s.Ready():
		return nil
	default:
		return errors.New("waiting for Kafka; topicgate's log says why")
	}
}

// Stop lets requests in flight finish, and
// writes out the audit log. It fails if audit events were lost.
func (s *Sidecar) Stop() error {
	s.stopping.Store(true)
	ctx, cancel := context.WithTimeout(context.Background(), s.config.Shutdown.Timeout)
	defer cancel()
	if err := s.Shutdown(ctx); err != nil {
		s.log.Warn("connections that were still busy after shutdown.timeout were closed", zap.Duration("timeout", s.config.Shutdown.Timeout))
	}
	for _, server := range s.http {
		_ = server.Close()
	}
	ctx, cancel = context.WithTimeout(context.Background(), auditPatience)
	defer cancel()
	return s.audit.Close(ctx)
}
