package main

import (
	"context"
	"errors"
	"fmt"
	"io"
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

Audit lines go to standard output, diagnostics to standard error. The policy
reloads when its files change, and on SIGHUP. SIGTERM lets requests in flight
finish; a second signal ends it at once.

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
	stop, reload := notify(os.Interrupt, syscall.SIGTERM), notify(syscall.SIGHUP)
	signal.Ignore(syscall.SIGPIPE) // a log reader that goes away must not stop Milvus's writes

	files, cfg, err := config.NewReloader(settingsSources(cmd))
	if err != nil {
		return badInput(err)
	}
	cluster, err := upstream.New(cfg.Kafka)
	if err = errors.Join(err, cfg.CheckServing()); err != nil {
		return badInput(err)
	}
	tuneRuntime(cfg.Limits)
	log := logging.New(cmd.ErrOrStderr(), cfg.Log.Level, cfg.Log.Format)
	defer log.Close(500 * time.Millisecond)
	for _, warning := range cfg.Warnings {
		log.Warn(logging.Printable(warning))
	}
	auditSink := cmd.OutOrStdout()
	if cfg.Audit.Path != config.Stdout {
		if auditSink, err = openAuditFile(cfg.Audit.Path, log); err != nil {
			return badInput(err)
		}
	}
	gate, err := sidecar.Start(cfg, sidecar.Options{Cluster: cluster, Log: log, AuditSink: auditSink})
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(cmd.Context())
	defer cancel()
	go gate.Watch(ctx, files, reload)
	go gate.LogMissingTopics(ctx, cluster)

	log.Info("stopping", zap.Stringer("signal", <-stop), zap.Duration("delay", cfg.Shutdown.Delay))
	go func() { <-stop; cancel() }()
	gate.Stop(ctx)
	log.Info("stopped")
	return nil
}

func notify(signals ...os.Signal) <-chan os.Signal {
	received := make(chan os.Signal, 2)
	signal.Notify(received, signals...)
	return received
}

// openAuditFile keeps the file open, and reopens it on SIGHUP, for the life of the process.
func openAuditFile(path string, log *logging.Log) (io.Writer, error) {
	file, err := audit.OpenFile(path)
	if err != nil {
		return nil, fmt.Errorf("audit.path is %q: expected stdout or a file that can be written (%w)", path, err)
	}
	hangUps := notify(syscall.SIGHUP)
	go func() {
		for range hangUps {
			if err := file.Reopen(); err != nil {
				log.Error("cannot reopen audit.path; lines go to the old file", zap.Error(err))
			}
		}
	}()
	return file, nil
}
