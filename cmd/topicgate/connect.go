package main

import (
	"context"
	"errors"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/topicgate/topicgate/internal/config"
	"github.com/topicgate/topicgate/internal/provision"
	"github.com/topicgate/topicgate/internal/upstream"
	"github.com/topicgate/topicgate/proxy"
)

// clusterPatience bounds a whole check or provision.
const clusterPatience = 5 * time.Minute

// connect first tries the cluster as serve would, whose errors name the setting to change.
func connect(ctx context.Context, cfg *config.Config) (*kgo.Client, error) {
	if cfg.Kafka.SASL.Mechanism == upstream.Passthrough {
		return nil, badInput(errors.New(`kafka.sasl.mechanism is "passthrough": expected credentials for this command, ` +
			"such as in TOPICGATE_KAFKA_SASL_MECHANISM, TOPICGATE_KAFKA_SASL_USERNAME and TOPICGATE_KAFKA_SASL_PASSWORD_FILE"))
	}
	cluster, err := upstream.New(cfg.Kafka)
	if err = errors.Join(err, cfg.RequireBrokers()); err != nil {
		return nil, badInput(err)
	}
	if err := proxy.Probe(ctx, proxy.Config{Brokers: cfg.Kafka.Brokers, SASL: cluster.Mechanism, Dial: cluster.Dial, Limits: cfg.Limits}); err != nil {
		return nil, err
	}
	return provision.Connect(cfg.Kafka.Brokers, cluster, cfg.Limits.DialTimeout)
}
