package provision

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// batchSize keeps one request well under what a controller takes at once.
const batchSize = 500

var errNoAnswer = errors.New("the cluster did not answer for this topic")

// State is what became of a topic or an ACL.
type State string

// The states.
const (
	Created     State = "created"
	Exists      State = "exists"
	WouldCreate State = "would create"
	Failed      State = "failed"
)

// Result is the outcome for one topic, or for the ACLs of one resource.
type Result struct {
	Name  string
	State State
	// Error names a failure in a few words; Detail has its cause and fix.
	Error, Detail string
}

// CreateTopics creates the planned topics that are missing. A dry run has the
// cluster validate them.
func (p *Plan) CreateTopics(ctx context.Context, client *kgo.Client, dryRun bool) ([]Result, error) {
	seen, err := lookUp(ctx, client, p.Names())
	if err != nil {
		return nil, err
	}
	absent := slices.DeleteFunc(slices.Clone(p.Topics), func(t Topic) bool { return seen.errorOf(t.Name) == nil })
	outcomes := map[string]Result{}
	for batch := range slices.Chunk(absent, batchSize) {
		resp, err := creation(batch, dryRun).RequestWith(ctx, client)
		for _, t := range batch {
			outcomes[t.Name] = Result{t.Name, Failed, "no answer", cmp.Or(err, errNoAnswer).Error() + "; run provision again"}
		}
		if err != nil {
			continue
		}
		for _, t := range resp.Topics {
			outcomes[t.Topic] = outcome(t.Topic, t.ErrorCode, t.ErrorMessage, dryRun)
		}
	}
	var results []Result
	var created []string
	for _, name := range p.Names() {
		results = append(results, cmp.Or(outcomes[name], Result{Name: name, State: Exists}))
		if outcomes[name].State == Created {
			created = append(created, name)
		}
	}
	awaitTopics(ctx, client, created)
	return results, nil
}

func creation(topics []Topic, validateOnly bool) *kmsg.CreateTopicsRequest {
	req := kmsg.NewPtrCreateTopicsRequest()
	req.ValidateOnly = validateOnly
	for _, t := range topics {
		topic := kmsg.CreateTopicsRequestTopic{Topic: t.Name, NumPartitions: int32(t.Partitions), ReplicationFactor: int16(t.Replication)}
		for name, value := range t.Configs {
			topic.Configs = append(topic.Configs, kmsg.CreateTopicsRequestTopicConfig{Name: name, Value: &value})
		}
		req.Topics = append(req.Topics, topic)
	}
	return req
}

// awaitTopics gives the brokers a moment to hear of new topics, so that a check
// right behind provision finds them.
func awaitTopics(ctx context.Context, client *kgo.Client, names []string) {
	for deadline := time.Now().Add(5 * time.Second); len(names) > 0 && time.Now().Before(deadline); time.Sleep(100 * time.Millisecond) {
		seen, err := lookUp(ctx, client, names)
		if err != nil || !slices.ContainsFunc(names, func(name string) bool { return errors.Is(seen.errorOf(name), kerr.UnknownTopicOrPartition) }) {
			return
		}
	}
}

var remedies = map[int16]string{
	kerr.InvalidReplicationFactor.Code:   "on a smaller cluster, lower --replication",
	kerr.TopicAuthorizationFailed.Code:   "run provision as a principal with the Create right",
	kerr.ClusterAuthorizationFailed.Code: "run provision as a principal with Alter and Describe on the cluster",
	kerr.SecurityDisabled.Code:           "the cluster has no authorizer; leave out --acls",
	kerr.PolicyViolation.Code:            "check that kafka.brokers is the real cluster, and what its admins allow",
}

func outcome(name string, code int16, message *string, dryRun bool) Result {
	switch {
	case code == kerr.TopicAlreadyExists.Code:
		return Result{Name: name, State: Exists}
	case code == 0 && dryRun:
		return Result{Name: name, State: WouldCreate}
	case code == 0:
		return Result{Name: name, State: Created}
	}
	failure := kerr.TypedErrorForCode(code)
	detail := failure.Description
	if message != nil {
		detail = *message
	}
	if remedy := remedies[code]; remedy != "" {
		detail = strings.TrimSuffix(detail, ".") + "; " + remedy
	}
	return Result{name, Failed, failure.Message, detail}
}
