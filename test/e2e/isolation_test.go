package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/test/e2e/rig"
)

func TestListingsShowOnlyTopicsInPolicy(t *testing.T) {
	t.Parallel()
	kafka, p := sharedKafka(t), newPrefix()
	allowed, forbidden, group := p.dml(0), p.name("payroll"), p.name("group")
	kafka.CreatePartitionedTopics(t, int32(len(partitions)), allowed, forbidden)
	kafka.AwaitCoordinator(t)
	direct := rig.Dial(t, kafka.Addr(), rig.Admin)
	direct.Do(t, at(7, offsetCommit(group)(allowed, forbidden)))
	require.ElementsMatch(t, []string{allowed, forbidden}, topicsWithOffsets(t, direct, 7, group))
	gated := rig.Dial(t, rig.StartGate(t, kafka, p.policy("enforce")).Addr(), rig.Admin)

	for _, version := range gated.Versions(t, kmsg.Metadata) {
		assert.Equal(t, map[string]int16{allowed: 0}, metadataCodes(gated.Do(t, at(version, rig.ListAll()))), "Metadata v%d", version)
	}
	for _, version := range gated.Versions(t, kmsg.OffsetFetch) {
		if version >= 2 { // the first that can ask for all topics
			assert.Equal(t, []string{allowed}, topicsWithOffsets(t, gated, version, group), "OffsetFetch v%d", version)
		}
	}
}

func TestEvenASuperuserDestroysNothing(t *testing.T) {
	for _, mode := range []string{"enforce", "audit"} {
		t.Run(mode, func(t *testing.T) {
			kafka, p := sharedKafka(t), newPrefix()
			topics := []string{p.dml(0), p.name("payroll")}
			kafka.CreatePartitionedTopics(t, int32(len(partitions)), topics...)
			rig.Dial(t, kafka.Addr(), rig.Admin).Do(t, at(8, produce(topics...)))
			before := kafka.Topics(t)
			gate := rig.StartGate(t, kafka, p.policy(mode))
			conn := rig.Dial(t, gate.Addr(), rig.Admin)

			for _, build := range []func(...string) kmsg.Request{deleteRecords, createPartitions, deleteTopics} {
				key := kmsg.Key(build().Key())
				for _, version := range conn.Versions(t, key) {
					conn.Do(t, at(version, build(topics...)))
				}
				gate.AwaitAudit(t, rig.AuditLine{Verdict: "deny", Reason: "destructive_request", Topic: topics[0], API: key.Name()})
			}

			requireSameTopics(t, kafka, before)
			for _, topic := range topics {
				assert.EqualValues(t, 0, offsetAt(t, kafka, topic, logStart))
				assert.EqualValues(t, 1, offsetAt(t, kafka, topic, logEnd))
			}
		})
	}
}

// topicsWithOffsets lists every topic that a group has committed an offset for.
func topicsWithOffsets(t *testing.T, conn *rig.Conn, version int16, group string) (topics []string) {
	t.Helper()
	response := conn.Do(t, &kmsg.OffsetFetchRequest{
		Version: version, Group: group, Groups: []kmsg.OffsetFetchRequestGroup{{Group: group, MemberEpoch: -1}},
	}).(*kmsg.OffsetFetchResponse)
	for _, topic := range response.Topics {
		topics = append(topics, topic.Topic)
	}
	for _, group := range response.Groups {
		for _, topic := range group.Topics {
			topics = append(topics, topic.Topic)
		}
	}
	return topics
}
