package e2e

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/test/e2e/rig"
)

// The same request goes to Kafka as a user whose ACLs end where the policy does, and through the gate
// as a user who may do anything to the other topics. So one refusal is Kafka's and the other the gate's.
func TestRefusalsLookLikeKafkasOwn(t *testing.T) {
	t.Parallel()
	kafka, p := sharedKafka(t), newPrefix()
	allowed, forbidden, absent, group := p.dml(0), p.typo().dml(0), p.typo().dml(1), p.name("group")
	kafka.CreatePartitionedTopics(t, int32(len(partitions)), allowed, forbidden)
	for _, user := range []rig.User{tenant, privileged} {
		kafka.Allow(t, user, rig.Topic(allowed), kmsg.ACLOperationRead, kmsg.ACLOperationWrite, kmsg.ACLOperationDescribeConfigs)
		kafka.Allow(t, user, p.groups(), kmsg.ACLOperationRead)
	}
	kafka.Allow(t, privileged, p.typo().topics(), kmsg.ACLOperationAll)
	kafka.AwaitCoordinator(t)
	gate := rig.StartGate(t, kafka, p.policy("enforce"))

	// Produce and OffsetCommit come first, to give the calls after them something to return.
	requests := []struct {
		name  string
		build func(topics ...string) kmsg.Request
	}{
		{"Produce", produce},
		{"OffsetCommit", offsetCommit(group)},
		{"Metadata", metadata},
		{"MetadataWithAllFlags", metadataWithAllFlags},
		{"Fetch", fetch},
		{"FetchCommitted", fetchCommitted},
		{"ListOffsets", listOffsets},
		{"OffsetFetch", offsetFetch(group)},
		{"OffsetForLeaderEpoch", offsetForLeaderEpoch},
		{"DescribeConfigs", describeConfigs},
		{"DeleteRecords", deleteRecords},
		{"CreatePartitions", createPartitions},
		{"DeleteTopics", deleteTopics},
	}
	for _, request := range requests {
		t.Run(request.name, func(t *testing.T) {
			direct, gated := rig.Dial(t, kafka.Addr(), tenant), rig.Dial(t, gate.Addr(), privileged)
			key := kmsg.Key(request.build().Key())
			for _, version := range commonVersions(t, key, direct, gated) {
				for _, topics := range [][]string{{forbidden}, {absent}, {forbidden, allowed}, {allowed, absent, forbidden}} {
					what := fmt.Sprintf("v%d of %v", version, topics)
					want := direct.Do(t, at(version, request.build(topics...)))
					got := gated.Do(t, at(version, request.build(topics...)))

					require.Contains(t, errorCodes(want), kerr.TopicAuthorizationFailed.Code, "Kafka must refuse %s", what)
					allowForExpectedChanges(want, gate)
					if diff := diffResponses(want, got); diff != "" {
						t.Fatalf("%s (-Kafka +topicgate):\n%s", what, diff)
					}
				}
			}
			gate.AwaitAudit(t, rig.AuditLine{Verdict: "deny", Topic: forbidden, API: key.Name()})
		})
	}
	assert.Zero(t, offsetAt(t, kafka, forbidden, logEnd), "messages in the forbidden topic")
	assert.Equal(t, []string{allowed}, topicsWithOffsets(t, rig.Dial(t, kafka.Addr(), rig.Admin), 7, group))
}

// oldestWorking corrects what brokers advertise. Kafka 4 hangs up on Produce before v3,
// and Kafka 3 needs ZooKeeper for v0 of the offset calls.
var oldestWorking = map[kmsg.Key]int16{kmsg.Produce: 3, kmsg.OffsetCommit: 1, kmsg.OffsetFetch: 1}

func commonVersions(t *testing.T, key kmsg.Key, direct, gated *rig.Conn) []int16 {
	t.Helper()
	served := direct.Versions(t, key)
	versions := slices.DeleteFunc(gated.Versions(t, key), func(version int16) bool {
		return !slices.Contains(served, version) || version < oldestWorking[key]
	})
	require.NotEmpty(t, versions)
	return versions
}

// allowForExpectedChanges turns Kafka's response into the one that is due from the gate a moment later.
func allowForExpectedChanges(response kmsg.Response, gate *rig.Gate) {
	switch response := response.(type) {
	case *kmsg.MetadataResponse:
		for i, broker := range response.Brokers {
			response.Brokers[i].Port = gate.BrokerPort(broker.NodeID)
		}
	case *kmsg.ProduceResponse:
		for _, topic := range response.Topics {
			for i, partition := range topic.Partitions {
				if partition.ErrorCode == 0 {
					topic.Partitions[i].BaseOffset++
				}
			}
		}
	}
}
