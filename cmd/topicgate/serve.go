package main

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"go.uber.org/zap"

	"github.com/topicgate/topicgate/internal/audit"
	"github.com/topicgate/topicgate/internal/config"
	"github.com/topicgate/topicgate/internal/logging"
	"github.com/topicgate/topicgate/internal/sidecar"
	"github.com/topicgate/topicgate/internal/upstream"
)

func serveCommand() *cobra.Command {
	return takesSettings(&cobra.Command{
		Use:   "serve",
		Short: "Run the sidecar",
		Long: `Run the sidecar. Point Milvus's kafka.brokerList at the listen address.

Audit lines go to standard output, diagnostics to standard error.

A flag beats a variable, which beats the file. Every setting has a variable:
TOPICGATE_ and its path in capitals, such as TOPICGATE_KAFKA_BROKERS.`,
		Example: `  topicgate serve --brokers kafka:9092
  topicgate serve --brokers kafka:9092 --cluster prod --mode audit
  topicgate serve --config topicgate.yaml`,
		Args: cobra.NoArgs,
		RunE: action(serve),
	}, "kafka.brokers", "listen.address", "policy.mode", "admin.address", "log.level", "log.format")
}

func serve(cmd *cobra.Command, _ []string) error {
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	signal.Ignore(syscall.SIGPIPE) // a log reader that goes away must not stop Milvus's writes

	cfg, err := config.Load(settingsSources(cmd))
	if err != nil {
		return badInput(err)
	}
	cluster, err := upstream.New(cfg.Kafka)
	if err = errors.Join(err, cfg.CheckServing()); err != nil {
		return badInput(err)
	}
	auditSink := cmd.OutOrStdout()
	if cfg.Audit.Path != config.Stdout {
		if auditSink, err = audit.OpenFile(cfg.Audit.Path); err != nil {
			return badInput(fmt.Errorf("audit.path is %q: expected stdout or a file that can be written (%w)", cfg.Audit.Path, err))
		}
	}

	log := logging.New(cmd.ErrOrStderr(), cfg.Log.Level, cfg.Log.Format)
	defer log.Close(time.Second)
	for _, warning := range cfg.Warnings {
		log.Warn(logging.Printable(warning))
	}
	gate, err := sidecar.Start(cfg, sidecar.Options{Cluster: cluster, Log: log, AuditSink: auditSink})
	if err != nil {
		return err
	}
	log.Info("stopping", zap.Stringer("signal", <-signals))
	return gate.Stop()
}
