package provision

import (
	"context"
	"fmt"
	"net"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/kversion"

	"github.com/topicgate/topicgate/internal/upstream"
	"github.com/topicgate/topicgate/policy"
)

// Connect returns a client that reaches the cluster as the sidecar does.
func Connect(brokers []string, cluster *upstream.Cluster, dialTimeout time.Duration) (*kgo.Client, error) {
	options := []kgo.Opt{
		kgo.SeedBrokers(brokers...), kgo.ClientID("topicgate"), kgo.RequestRetries(3), kgo.DisableClientMetrics(),
		kgo.Dialer(func(ctx context.Context, network, address string) (net.Conn, error) {
			ctx, cancel := context.WithTimeout(ctx, dialTimeout)
			defer cancel()
			return cluster.Dial(ctx, network, address)
		}),
	}
	// Older versions cannot say "do not create" and "only validate".
	least := new(kversion.Versions)
	least.SetMaxKeyVersion(kmsg.Metadata.Int16(), 4)
	least.SetMaxKeyVersion(kmsg.CreateTopics.Int16(), 1)
	options = append(options, kgo.MinVersions(least))
	if cluster.Mechanism != nil {
		options = append(options, kgo.SASL(cluster.Mechanism))
	}
	return kgo.NewClient(options...)
}

// A sighting is what the cluster shows of some topics.
type sighting struct {
	topics  map[string]kmsg.MetadataResponseTopic
	brokers []kmsg.MetadataResponseBroker
}

// lookUp creates nothing. With nil names it lists what the principal may describe.
func lookUp(ctx context.Context, client *kgo.Client, names []string) (sighting, error) {
	req := kmsg.NewPtrMetadataRequest()
	req.AllowAutoTopicCreation, req.IncludeTopicAuthorizedOperations = false, names != nil
	if names != nil {
		req.Topics = []kmsg.MetadataRequestTopic{}
	}
	for _, name := range names {
		req.Topics = append(req.Topics, kmsg.MetadataRequestTopic{Topic: &name})
	}
	resp, err := req.RequestWith(ctx, client)
	if err != nil {
		return sighting{}, fmt.Errorf("looking up topics: %w", err)
	}
	seen := sighting{map[string]kmsg.MetadataResponseTopic{}, resp.Brokers}
	for _, t := range resp.Topics {
		if t.Topic != nil {
			seen.topics[*t.Topic] = t
		}
	}
	return seen, nil
}

// errorOf is nil for a topic that exists.
func (s sighting) errorOf(name string) error {
	if t, ok := s.topics[name]; ok {
		return kerr.ErrorForCode(t.ErrorCode)
	}
	return kerr.UnknownServerError
}

// Absent returns the topics that the cluster lacks or hides.
func Absent(ctx context.Context, client *kgo.Client, topics []policy.Topic) ([]policy.Topic, error) {
	names := make([]string, len(topics))
	for i, t := range topics {
		names[i] = t.Name
	}
	seen, err := lookUp(ctx, client, names)
	return slices.DeleteFunc(topics, func(t policy.Topic) bool { return seen.errorOf(t.Name) == nil }), err
}
