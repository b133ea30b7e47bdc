package sidecar

import (
	"context"
	"time"

	"go.uber.org/zap"

	"github.com/topicgate/topicgate/internal/provision"
	"github.com/topicgate/topicgate/internal/upstream"
	"github.com/topicgate/topicgate/policy"
)

// LogMissingTopics names the planned topics that the cluster lacks, once the
// sidecar is ready. Milvus may not touch a channel for weeks.
func (s *Sidecar) LogMissingTopics(ctx context.Context, cluster *upstream.Cluster) {
	if s.config.Kafka.SASL.Mechanism == upstream.Passthrough {
		return
	}
	select {
	case <-s.Ready():
	case <-ctx.Done():
		return
	}
	absent, err := s.absentTopics(ctx, cluster)
	if err != nil {
		s.log.Warn("cannot tell which topics are missing; try topicgate check", zap.Error(err))
		return
	}
	var required, optional []string
	for _, topic := range absent {
		if topic.OnlyFor == "" {
			required = append(required, topic.Name)
		} else {
			optional = append(optional, topic.Name)
		}
	}
	if len(required) > 0 {
		s.log.Warn("topics are missing or have no ACL; see topicgate plan", zap.Strings("topics", required))
	}
	if len(optional) > 0 {
		s.log.Info("topics that only some Milvus releases need are missing; set milvus.version", zap.Strings("topics", optional))
	}
}

func (s *Sidecar) absentTopics(ctx context.Context, cluster *upstream.Cluster) ([]policy.Topic, error) {
	client, err := provision.Connect(s.config.Kafka.Brokers, cluster, s.config.Limits.DialTimeout)
	if err != nil {
		return nil, err
	}
	defer client.Close()
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	return provision.Absent(ctx, client, s.config.Rules.Policy.Topics())
}
