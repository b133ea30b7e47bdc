package provision

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

const (
	withACLs     = " --acls --principal User:NAME"
	askForTopics = "ask the Kafka team for what topicgate plan prints, or have an admin run topicgate provision"
	askForACLs   = "ask for the ACLs that topicgate plan prints, or have an admin run topicgate provision" + withACLs
)

// A check compares a plan with a cluster. It needs no rights beyond the plan's,
// and sends nothing that could create a topic.
type check struct {
	*Plan
	client   *kgo.Client
	findings *Findings
	seen     sighting
	present  []Topic
}

// Check adds to findings how the cluster differs from the plan. Its error
// means that the cluster could not be asked.
func (p *Plan) Check(ctx context.Context, client *kgo.Client, findings *Findings) (err error) {
	c := &check{Plan: p, client: client, findings: findings}
	if c.seen, err = lookUp(ctx, client, p.Names()); err != nil {
		return err
	}
	for _, t := range p.Topics {
		c.topic(t)
	}
	for _, step := range []func(context.Context) error{c.versions, c.configs, c.groups, c.createRight, c.otherTopics} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

// fault is an error, or a warning for a topic that the Milvus in question may never use.
func (c *check) fault(t Topic, code, problem, fix string) {
	severity := Error
	if t.OnlyFor != "" {
		severity, problem = Warning, problem+", and needed only by Milvus "+t.OnlyFor
		fix = "for another release, set milvus.version; otherwise " + fix
	}
	c.findings.Add(Finding{Severity: severity, Code: code, Problem: problem, Fix: fix}, t.Name)
}

func (c *check) add(severity Severity, code, problem, fix string, topics ...string) {
	c.findings.Add(Finding{Severity: severity, Code: code, Problem: problem, Fix: fix}, topics...)
}

func (c *check) topic(t Topic) {
	switch err := c.seen.errorOf(t.Name); {
	case errors.Is(err, kerr.UnknownTopicOrPartition):
		c.fault(t, "missing", "missing", askForTopics)
	case errors.Is(err, kerr.TopicAuthorizationFailed):
		c.fault(t, "missing_or_denied", "missing, or hidden because this principal has no ACL on it", askForTopics+withACLs)
	case err != nil:
		c.fault(t, "unavailable", "not usable: "+err.Error(), "try again, and ask the Kafka team if it stays so")
	default:
		c.present = append(c.present, t)
		c.rights(t)
		replicas := math.MaxInt
		for _, partition := range c.seen.topics[t.Name].Partitions {
			replicas = min(replicas, len(partition.Replicas))
		}
		if replicas < c.options.Replication {
			c.add(Warning, "replication", fmt.Sprintf("the replication factor is %d, so a lost broker can lose writes", replicas),
				fmt.Sprintf("in production, have it raised to %d or more (kafka-reassign-partitions.sh)", c.options.Replication), t.Name)
		}
	}
}

// may reads the rights that Metadata reports; brokers before Kafka 2.3 report none.
func (c *check) may(t Topic, operation kmsg.ACLOperation) (allowed, known bool) {
	rights := c.seen.topics[t.Name].AuthorizedOperations
	return rights&(1<<operation) != 0, rights != math.MinInt32
}

func (c *check) rights(t Topic) {
	var lacking []string
	for _, operation := range []kmsg.ACLOperation{kmsg.ACLOperationRead, kmsg.ACLOperationWrite} {
		allowed, known := c.may(t, operation)
		if !known {
			c.add(Unknown, "rights", "the broker does not say whether this principal may read and write", "compare its ACLs with topicgate plan", t.Name)
			return
		}
		if !allowed {
			lacking = append(lacking, capitalised(strings.ToLower(operation.String())))
		}
	}
	if len(lacking) > 0 {
		c.fault(t, "rights", "this principal lacks "+strings.Join(lacking, " and "), askForACLs)
	}
}

// milvusVersions are what Milvus's oldest client, librdkafka 1.9, can use with
// zstd and through topicgate.
var milvusVersions = []struct {
	key      kmsg.Key
	min, max int16
}{
	{kmsg.Produce, 7, 7}, {kmsg.Fetch, 10, 11}, {kmsg.ListOffsets, 1, 2}, {kmsg.Metadata, 4, 4},
	{kmsg.FindCoordinator, 0, 2}, {kmsg.OffsetCommit, 2, 7},
}

func (c *check) versions(ctx context.Context) error {
	resp, err := kmsg.NewPtrApiVersionsRequest().RequestWith(ctx, c.client)
	if err != nil {
		return fmt.Errorf("asking for API versions: %w", err)
	}
	for _, need := range milvusVersions {
		if !slices.ContainsFunc(resp.ApiKeys, func(k kmsg.ApiVersionsResponseApiKey) bool {
			return k.ApiKey == need.key.Int16() && k.MinVersion <= need.max && k.MaxVersion >= need.min
		}) {
			c.add(Error, "api_versions", fmt.Sprintf("the broker serves no %s from v%d to v%d, which Milvus needs", need.key.Name(), need.min, need.max), UseSupportedKafka)
		}
	}
	return nil
}

// UseSupportedKafka is the fix for API versions that do not fit.
const UseSupportedKafka = "use a cluster that speaks the protocol of Kafka 2.1 to 4.x"

// groups asks a broker directly, since looking for the group's coordinator
// would have it create __consumer_offsets.
func (c *check) groups(ctx context.Context) error {
	const milvusGroup = "recovery"
	if len(c.seen.brokers) == 0 {
		return errors.New("the cluster lists no brokers")
	}
	resp, err := (&kmsg.DescribeGroupsRequest{Groups: []string{milvusGroup}}).RequestWith(ctx, c.client.Broker(int(c.seen.brokers[0].NodeID)))
	switch {
	case err != nil || len(resp.Groups) != 1:
		c.add(Unknown, "group_rights", "the broker does not say whether this principal may use consumer groups", "compare its ACLs with topicgate plan")
	case resp.Groups[0].ErrorCode == kerr.GroupAuthorizationFailed.Code:
		c.add(Error, "group_rights", `this principal may not describe Milvus's consumer groups, such as "recovery"`, askForACLs)
	}
	return nil
}

// createRight validates the creation of a topic that exists, which creates
// nothing even on a broker that ignores the flag. Metadata would not show a
// Create on the whole cluster.
func (c *check) createRight(ctx context.Context) error {
	const code, fix = "may_create", "have its Create ACLs removed; without an authorizer, set auto.create.topics.enable=false on the brokers"
	if len(c.present) == 0 {
		c.add(Unknown, code, "whether this principal may create topics can be tested only once a planned topic exists", "check again after provisioning")
		return nil
	}
	probes := c.present[:min(len(c.present), batchSize)]
	resp, err := creation(probes, true).RequestWith(ctx, c.client)
	if err != nil {
		return fmt.Errorf("testing the Create right: %w", err)
	}
	switch {
	case slices.ContainsFunc(resp.Topics, func(t kmsg.CreateTopicsResponseTopic) bool { return t.ErrorCode == kerr.TopicAlreadyExists.Code }):
		c.add(Warning, code, "this principal may still create topics, if it goes around topicgate", fix)
	case slices.ContainsFunc(resp.Topics, func(t kmsg.CreateTopicsResponseTopic) bool { return t.ErrorCode != kerr.TopicAuthorizationFailed.Code }):
		c.add(Unknown, code, "the broker does not say whether this principal may create topics", "check that kafka.brokers is the real cluster, and list its ACLs")
	}
	return nil
}
