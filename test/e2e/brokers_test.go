package e2e

import (
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/test/e2e/milvus"
	"github.com/topicgate/topicgate/test/e2e/rig"
)

// This test runs alone, because three more JVMs would starve the others.
func TestMilvusOutlivesABrokerOfThree(t *testing.T) {
	kafka, p := rig.StartCluster(t, rig.Options{Brokers: 3, Users: []rig.User{tenant}}), newPrefix()
	topic := p.dml(0)
	kafka.CreateTopics(t, topic)
	kafka.Allow(t, tenant, p.topics(), readWrite...)
	kafka.Allow(t, tenant, p.groups(), kmsg.ACLOperationRead)
	kafka.AwaitCoordinator(t)
	lookup := rig.Dial(t, kafka.Addr(), tenant).Do(t, rig.Lookup(topic)).(*kmsg.MetadataResponse)
	leader := kafka.Broker(lookup.Topics[0].Partitions[0].Leader)
	// The broker that will die is also the gate's first choice to bootstrap from.
	settings := p.policy("enforce")
	settings["kafka.brokers"] = []string{leader.Addr(), kafka.Broker(leader.ID%3 + 1).Addr()}
	gate := rig.StartGate(t, kafka, settings)
	client := milvus.Start(t, gate.Addr(), tenant)
	requireSeesAllBrokers := func() {
		t.Helper()
		kafka.AwaitBrokers(t)
		brokers, err := client.CheckHealth()
		require.NoError(t, err)
		require.ElementsMatch(t, []string{gate.BrokerAddr(1), gate.BrokerAddr(2), gate.BrokerAddr(3)}, brokers)
	}
	requireSeesAllBrokers()
	channel := client.Channel(milvus.MsgStream, topic)
	reader, err := channel.Read(p.name("reader"), milvus.Earliest)
	require.NoError(t, err)
	requireReads(t, reader, write(t, channel, 100))

	leader.Kill()
	requireReads(t, reader, write(t, channel, 100))
	for range kafka.Brokers { // in case the bootstrap port takes the brokers in turn
		require.Equal(t, map[string]int16{topic: 0}, metadataCodes(rig.Dial(t, gate.Addr(), tenant).Do(t, rig.Lookup(topic))))
	}

	leader.Restart(t)
	requireSeesAllBrokers()
	requireReads(t, reader, write(t, channel, 100))
	require.Empty(t, gate.StopAndListRefusals(t))
}
