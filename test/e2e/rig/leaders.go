package rig

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// MoveLeader makes a broker the leader of a topic's first partition, as soon as it is in sync.
// Every broker must hold a replica already.
func (c *Cluster) MoveLeader(t testing.TB, topic string, to *Broker) {
	t.Helper()
	replicas := []int32{to.ID} // an election prefers the first
	for _, b := range c.Brokers {
		if !slices.Contains(replicas, b.ID) {
			replicas = append(replicas, b.ID)
		}
	}
	reorder := kmsg.NewPtrAlterPartitionAssignmentsRequest()
	reorder.Topics = []kmsg.AlterPartitionAssignmentsRequestTopic{{
		Topic: topic, Partitions: []kmsg.AlterPartitionAssignmentsRequestTopicPartition{{Replicas: replicas}},
	}}
	reordered := c.ask(t, reorder).(*kmsg.AlterPartitionAssignmentsResponse)
	require.NoError(t, kerr.ErrorForCode(reordered.ErrorCode))
	require.NoError(t, kerr.ErrorForCode(reordered.Topics[0].Partitions[0].ErrorCode))

	elect := kmsg.NewPtrElectLeadersRequest()
	elect.Topics = []kmsg.ElectLeadersRequestTopic{{Topic: topic, Partitions: []int32{0}}}
	Eventually(t, func() error {
		outcome := c.ask(t, elect)
		if err := to.checkLeads(topic, 0); err != nil {
			return fmt.Errorf("broker %d after the election %+v: %w", to.ID, outcome, err)
		}
		return nil
	})
}
