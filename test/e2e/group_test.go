package e2e

import (
	"context"
	"fmt"
	"net"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/sasl/plain"

	"github.com/topicgate/topicgate/test/e2e/rig"
)

func TestClassicConsumerGroupResumesFromItsCommit(t *testing.T) {
	t.Parallel()
	kafka, p := sharedKafka(t), newPrefix()
	topic := p.dml(0)
	kafka.CreatePartitionedTopics(t, 3, topic)
	kafka.Allow(t, tenant, p.topics(), readWrite...)
	kafka.Allow(t, tenant, p.groups(), kmsg.ACLOperationRead)
	gate := rig.StartGate(t, kafka, p.policy("enforce"))
	var dialer recordingDialer
	producer := newClient(t, gate, &dialer, kgo.DefaultProduceTopic(topic), kgo.RecordPartitioner(kgo.RoundRobinPartitioner()))

	for _, round := range []string{"first", "second"} {
		ctx, cancel := context.WithTimeout(t.Context(), rig.Patience)
		defer cancel()
		var sent, received []string
		for i := range 30 {
			sent = append(sent, fmt.Sprint(round, i))
		}
		require.NoError(t, producer.ProduceSync(ctx, each(sent, kgo.StringRecord)...).FirstErr())

		member := newClient(t, gate, &dialer, kgo.ConsumerGroup(p.name("group")), kgo.ConsumeTopics(topic), kgo.DisableAutoCommit())
		for len(received) < len(sent) {
			fetches := member.PollFetches(ctx)
			require.NoError(t, fetches.Err())
			fetches.EachRecord(func(record *kgo.Record) { received = append(received, string(record.Value)) })
		}
		require.ElementsMatch(t, sent, received)
		require.NoError(t, member.CommitUncommittedOffsets(ctx))
		require.NoError(t, member.LeaveGroupContext(ctx))
		member.Close()
	}

	producer.Close()
	require.ElementsMatch(t, []string{gate.Addr(), gate.BrokerAddr(1)}, dialer.dialed())
	require.Empty(t, gate.StopAndListRefusals(t))
}

func newClient(t *testing.T, gate *rig.Gate, dialer *recordingDialer, options ...kgo.Opt) *kgo.Client {
	t.Helper()
	client, err := kgo.NewClient(append(options,
		kgo.SeedBrokers(gate.Addr()),
		kgo.Dialer(dialer.dial),
		kgo.SASL(plain.Auth{User: string(tenant), Pass: tenant.Password()}.AsMechanism()),
	)...)
	require.NoError(t, err)
	t.Cleanup(client.Close)
	return client
}

type recordingDialer struct{ addrs sync.Map }

func (d *recordingDialer) dial(ctx context.Context, network, addr string) (net.Conn, error) {
	d.addrs.Store(addr, nil)
	return new(net.Dialer).DialContext(ctx, network, addr)
}

func (d *recordingDialer) dialed() (addrs []string) {
	for addr := range d.addrs.Range {
		addrs = append(addrs, addr.(string))
	}
	return addrs
}
