package e2e

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/test/e2e/milvus"
	"github.com/topicgate/topicgate/test/e2e/rig"
)

// pastExpiry is long enough for a session on briefPort to end.
var pastExpiry = briefPort.SessionLifetime + 500*time.Millisecond

func TestShortSessionsLoseNoRequest(t *testing.T) {
	t.Parallel()
	tests := sideBySide{t: t}
	defer tests.Wait()
	for name, logIn := range logins {
		tests.run(name, func(t *testing.T) {
			pod := newPod(t, briefPort)
			logIn(pod)
			requireOneConnectionLasts(t, pod)
		})
	}
	tests.run("Milvus", func(t *testing.T) {
		pod := newPod(t, briefPort)
		pod.useSCRAM("SCRAM-SHA-512")
		client := milvus.Start(t, pod.startGate().Addr(), rig.Nobody, milvus.TraceConnections...)
		writeAndReadPastExpiry(t, pod, client)
		// librdkafka would hide a cut by trying again.
		require.NotContains(t, client.Log().String(), milvus.LostConnection)
	})

	tests.run("control: Kafka cuts a connection that logs in once", func(t *testing.T) {
		pod := newPod(t, briefPort)
		conn := rig.Dial(t, pod.broker, tenant)
		conn.Do(t, rig.ListAll())
		time.Sleep(pastExpiry)
		require.Error(t, conn.Try(rig.ListAll()))
	})
	tests.run("control: Kafka cuts Milvus going direct", func(t *testing.T) {
		pod := newPod(t, briefPort)
		client := milvus.Start(t, pod.broker, pod.admit(tenant), milvus.TraceConnections...)
		channel := client.Channel(milvus.WAL, pod.topic)
		write(t, channel, 1)
		time.Sleep(pastExpiry)
		write(t, channel, 1)
		client.Log().Await(t, milvus.LostConnection)
	})
}

// requireOneConnectionLasts lets a session expire in each state that a connection can be in.
func requireOneConnectionLasts(t *testing.T, pod *pod) {
	conn := rig.Dial(t, pod.startGate().BrokerAddr(1), rig.Nobody)
	writes := slices.Repeat([]kmsg.Request{produceOne(pod.topic)}, 10)
	var written int64
	requireWritten := func(responses []kmsg.Response) {
		t.Helper()
		for _, response := range responses {
			partition := response.(*kmsg.ProduceResponse).Topics[0].Partitions[0]
			require.Zero(t, partition.ErrorCode)
			require.Equal(t, written, partition.BaseOffset)
			written++
		}
	}

	// The topic is empty, so the Fetch waits out the session with the writes queued behind it.
	responses := conn.Pipeline(t, append([]kmsg.Request{longPoll(pod.topic, pastExpiry)}, writes...)...)
	polled := responses[0].(*kmsg.FetchResponse).Topics[0].Partitions[0]
	require.Zero(t, polled.ErrorCode)
	require.Empty(t, polled.RecordBatches)
	requireWritten(responses[1:])

	time.Sleep(pastExpiry)
	requireWritten(conn.Pipeline(t, writes...))

	for end := time.Now().Add(pastExpiry); time.Now().Before(end); time.Sleep(50 * time.Millisecond) {
		requireWritten(conn.Pipeline(t, writes...))
	}
	require.Equal(t, written, offsetAt(t, pod.kafka, pod.topic, logEnd), "messages in Kafka")
}

func writeAndReadPastExpiry(t *testing.T, pod *pod, client *milvus.Client) {
	writer := client.Channel(milvus.MsgStream, pod.topic)
	reader, err := client.Channel(milvus.WAL, pod.topic).Read(pod.prefix.name("reader"), milvus.Earliest)
	require.NoError(t, err)
	requireReads(t, reader, write(t, writer, 100))
	time.Sleep(pastExpiry)
	for end := time.Now().Add(pastExpiry); time.Now().Before(end); time.Sleep(50 * time.Millisecond) {
		requireReads(t, reader, write(t, writer, 100))
	}
}

func produceOne(topic string) kmsg.Request {
	request := at(8, produce(topic)).(*kmsg.ProduceRequest)
	request.Topics[0].Partitions = request.Topics[0].Partitions[:1]
	return request
}

func longPoll(topic string, wait time.Duration) kmsg.Request {
	request := at(12, fetch(topic)).(*kmsg.FetchRequest)
	request.Topics[0].Partitions = request.Topics[0].Partitions[:1]
	request.MinBytes, request.MaxWaitMillis = 1, int32(wait.Milliseconds())
	return request
}
