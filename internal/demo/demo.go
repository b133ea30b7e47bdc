// Package demo tells topicgate's story on an embedded Kafka. Every result that
// it prints was observed, and it fails if one is not as the story says.
package demo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
	"go.uber.org/zap/zapcore"

	"github.com/topicgate/topicgate/internal/config"
	"github.com/topicgate/topicgate/internal/logging"
	"github.com/topicgate/topicgate/internal/screen"
	"github.com/topicgate/topicgate/internal/sidecar"
	"github.com/topicgate/topicgate/internal/upstream"
	"github.com/topicgate/topicgate/policy"
)

const (
	channels  = 4
	pool      = "by-dev-rootcoord-dml_"
	storyTime = 30 * time.Second
)

// Run tells the story, and with keep serves on until ctx ends.
func Run(ctx context.Context, stdout, stderr io.Writer, keep bool) (err error) {
	out := screen.New(stdout)
	kafka, err := kfake.NewCluster(kfake.NumBrokers(3), kfake.AllowAutoTopicCreation(),
		kfake.DefaultNumPartitions(1), kfake.SeedTopics(1, pool+"0", pool+"1", pool+"2"))
	if err != nil {
		return fmt.Errorf("starting the embedded Kafka: %w", err)
	}
	defer kafka.Close()

	log := logging.New(stderr, zapcore.WarnLevel, "console")
	defer log.Close(time.Second)
	trail := &auditTrail{out: out}
	gate, err := startGate(kafka.ListenAddrs(), log, trail)
	if err != nil {
		return err
	}
	defer func() {
		gate.Stop(context.WithoutCancel(ctx))
		err = errors.Join(err, out.Err())
	}()

	storyCtx, cancel := context.WithTimeout(ctx, storyTime)
	defer cancel()
	if err := tell(storyCtx, out, kafka.ListenAddrs()[0], gate.Addr().String()); err != nil {
		if ctx.Err() != nil {
			return nil // interrupted
		}
		return fmt.Errorf("the demo went wrong: %w", err)
	}
	out.Heading("The audit log")
	trail.showFromNowOn()
	if keep {
		out.Heading("Still running; Ctrl-C ends it. Audit lines appear here as you try:")
		out.Printf("  kcat -b %s -L", gate.Addr())
		out.Printf("  echo hello | kcat -b %s -P -t %s1", gate.Addr(), pool)
		out.Printf("  echo hello | kcat -b %s -P -t orders", gate.Addr())
		<-ctx.Done()
	}
	return nil
}

func startGate(brokers []string, log *logging.Log, auditSink io.Writer) (*sidecar.Sidecar, error) {
	cfg, err := config.Defaults()
	if err != nil {
		return nil, err
	}
	scheme := policy.DefaultScheme()
	scheme.DMLChannels = channels
	if cfg.Rules.Policy, err = policy.New(policy.Rules{Scheme: scheme}); err != nil {
		return nil, err
	}
	cfg.Kafka.Brokers, cfg.Admin.Address = brokers, ""
	return sidecar.Start(cfg, sidecar.Options{
		Cluster: new(upstream.Cluster), Log: log, AuditSink: auditSink,
		Listen: func(network, _ string) (net.Listener, error) { return net.Listen(network, "127.0.0.1:0") },
	})
}
