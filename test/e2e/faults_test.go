package e2e

import (
	"maps"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/test/e2e/milvus"
	"github.com/topicgate/topicgate/test/e2e/rig"
)

// This test runs alone, because three more JVMs would starve the others.
func TestNoAcknowledgedWriteIsLostToFaults(t *testing.T) {
	kafka, p := rig.StartCluster(t, rig.Options{
		Brokers: 3, Users: []rig.User{tenant},
		Properties: map[string]string{"min.insync.replicas": "2", "auto.leader.rebalance.enable": "false"},
	}), newPrefix()
	topics, extra := []string{p.dml(0), p.dml(1)}, p.name("extra")
	kafka.CreateTopics(t, append(topics, extra)...)
	kafka.Allow(t, tenant, p.topics(), readWrite...)
	kafka.Allow(t, tenant, p.groups(), kmsg.ACLOperationRead)
	kafka.AwaitCoordinator(t)
	moveLeaders := func(to *rig.Broker) {
		for _, topic := range topics {
			kafka.MoveLeader(t, topic, to)
		}
	}
	// The broker that will die leads both topics, and is the gate's first choice to bootstrap from.
	victim := kafka.Broker(1)
	moveLeaders(victim)

	settings := p.policy("enforce")
	maps.Copy(settings, rig.Settings{"kafka.sasl.mechanism": "PLAIN", "kafka.sasl.username": tenant, "kafka.sasl.password": tenant.Password()})
	gate := rig.StartGate(t, kafka, settings)
	gatePorts := []string{gate.BrokerAddr(1), gate.BrokerAddr(2), gate.BrokerAddr(3)}
	client := milvus.Start(t, gate.Addr(), rig.Nobody, milvus.TraceConnections...)
	var writers []*numberedWriter
	var tails []milvus.Reader
	for i, stack := range milvus.Stacks {
		// A WAL scanner ends at its first lost connection and leaves it to Milvus to open another.
		tail, err := client.Channel(milvus.MsgStream, topics[i]).Read(p.name("tail"), milvus.Earliest)
		require.NoError(t, err)
		tails, writers = append(tails, tail), append(writers, startNumberedWriter(t, client.Channel(stack, topics[i])))
	}
	requireWritesGoOn := func(after string) {
		t.Helper()
		for i, writer := range writers {
			t.Logf("after %s: %d writes by %s", after, writer.awaitMore(t), milvus.Stacks[i])
		}
	}
	requireWritesGoOn("the start")

	victim.Kill()
	requireWritesGoOn("a broker's crash")
	for range kafka.Brokers { // the bootstrap port takes the brokers in turn
		require.NoError(t, lookUp(t, rig.Dial(t, gate.Addr(), rig.Nobody), topics[0]))
	}

	victim.Restart(t)
	kafka.AwaitBrokers(t)
	requireWritesGoOn("its return")
	brokers, err := client.CheckHealth()
	require.NoError(t, err)
	require.ElementsMatch(t, gatePorts, brokers)

	for _, b := range kafka.Brokers {
		moveLeaders(b)
		requireWritesGoOn("a move of leaders")
	}

	open := rig.Dial(t, gate.Addr(), rig.Nobody)
	require.ErrorIs(t, lookUp(t, open, extra), kerr.TopicAuthorizationFailed)
	gate.Configure(t, rig.Settings{"policy.allow": []string{extra}})
	gate.Log().Await(t, "policy changed")
	require.NoError(t, lookUp(t, open, extra))
	requireWritesGoOn("a reload")

	gate.Stop(t)
	gate.Start(t)
	requireWritesGoOn("SIGTERM")

	gate.Kill(t)
	gate.Start(t)
	requireWritesGoOn("SIGKILL")

	direct := milvus.Start(t, kafka.Addr(), tenant)
	for i, writer := range writers {
		offsets := writer.stop(t)
		stored, err := direct.Channel(milvus.Stacks[i], topics[i]).Read(p.name("direct"), milvus.Earliest)
		require.NoError(t, err)
		requireReadsNumbers(t, stored, offsets)
		requireReadsNumbers(t, tails[i], offsets)
	}
	require.ElementsMatch(t, append(gatePorts, gate.Addr()), client.Dialed())
	for _, refusal := range gate.StopAndListRefusals(t) {
		require.Equal(t, extra, refusal.Topic, "%+v", refusal)
	}
}
