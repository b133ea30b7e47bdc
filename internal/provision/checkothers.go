package provision

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"

	"github.com/topicgate/topicgate/policy"
)

// otherTopics looks for Milvus's topics outside the plan.
func (c *check) otherTopics(ctx context.Context) error {
	all, err := lookUp(ctx, c.client, nil)
	if err != nil {
		return err
	}
	var pastCount []string
	for _, name := range slices.Sorted(maps.Keys(all.topics)) {
		switch d := c.policy.Decide(name); d.Reason {
		case policy.IndexOutOfRange:
			pastCount = append(pastCount, name)
		case policy.WrongPrefix:
			c.add(Warning, "other_prefix", fmt.Sprintf("there are Milvus topics under the prefix %s, and the policy's is %s", d.Actual, d.Expected),
				"if they are this Milvus's, set milvus.cluster to "+d.Actual+"; if another's, nothing", name)
		}
	}
	c.channelsPastCount(ctx, pastCount)
	return c.blindSpots(ctx)
}

func (c *check) channelsPastCount(ctx context.Context, names []string) {
	if len(names) == 0 {
		return
	}
	admin := kadm.NewClient(c.client)
	// A topic whose offsets are absent is reported as unknown below.
	starts, _ := admin.ListStartOffsets(ctx, names...)
	ends, _ := admin.ListEndOffsets(ctx, names...)

	var inUse []string
	needed := 0
	for _, name := range names {
		start, hasStart := starts.Lookup(name, 0) // Milvus writes to no other partition
		end, hasEnd := ends.Lookup(name, 0)
		switch {
		case !hasStart || !hasEnd || start.Err != nil || end.Err != nil:
			c.add(Unknown, "past_count", "these channels are past the count, and whether they hold data cannot be read", "try again when their leaders are up", name)
		case end.Offset > start.Offset:
			index, _ := strconv.Atoi(c.policy.Decide(name).Actual)
			inUse, needed = append(inUse, name), max(needed, index+1)
		}
	}
	if len(inUse) > 0 {
		c.add(Warning, "past_count", "these channels are past the count and hold data; collections keep their channels, and enforcing would cut them off",
			fmt.Sprintf("set milvus.dml_channels to %d, or list them in policy.allow", needed), inUse...)
	}
}

// blindSpots finds out what a listing leaves out in silence: for a name that
// nobody has, a broker says "unknown" only to those who may describe it.
func (c *check) blindSpots(ctx context.Context) error {
	ownPrefix, otherPrefix := c.policy.Scheme().Cluster+"-topicgate-probe", "topicgate-probe-under-another-prefix"
	seen, err := lookUp(ctx, c.client, []string{ownPrefix, otherPrefix})
	if err != nil {
		return err
	}
	if errors.Is(seen.errorOf(ownPrefix), kerr.TopicAuthorizationFailed) {
		c.add(Unknown, "past_count", "ACLs hide other topics, so channels past the count that hold data may go unseen",
			"ask for the ACL of topicgate plan --describe-prefix, or run check once as an admin")
	}
	if errors.Is(seen.errorOf(otherPrefix), kerr.TopicAuthorizationFailed) {
		c.add(Unknown, "other_prefix", "ACLs hide other topics, so Milvus topics under another prefix may go unseen", "run check once as an admin")
	}
	return nil
}
