package proxy_test

import (
	"net"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"
	"pgregory.net/rapid"

	kt "github.com/topicgate/topicgate/internal/kafkatest"
	"github.com/topicgate/topicgate/proxy"
)

// holdFetches makes the broker sit on each Fetch until release is called.
func holdFetches(t testing.TB, broker *kt.Broker) (arrived <-chan struct{}, release func()) {
	arrivals, released := make(chan struct{}, 100), make(chan struct{})
	broker.HandleKey(kmsg.Fetch, func(r kt.Request) kmsg.Response {
		arrivals <- struct{}{}
		<-released
		return broker.Answer(r)
	})
	release = sync.OnceFunc(func() { close(released) })
	t.Cleanup(release)
	return arrivals, release
}

func TestALocalAnswerWaitsForASlowFetch(t *testing.T) {
	g, broker := startWithBroker(t)
	_, release := holdFetches(t, broker)
	client := g.dial()
	slow, denied := kt.Fetch(11, dml0), kt.Produce(7, -1, nil, forbidden)
	first, second := client.Send(slow), client.Send(denied)

	kt.Eventually(t, "the refusal", func() bool { return slices.Contains(g.takeVerdicts(), "deny not_in_scheme "+forbidden) })
	time.AfterFunc(50*time.Millisecond, release) // time for a wrong answer to overtake
	client.Receive(slow, first)
	client.Receive(denied, second)
}

func TestAnyPipelineIsAnsweredInOrder(t *testing.T) {
	g, _ := startWithBroker(t, limited(proxy.Limits{InFlight: 3}))
	kinds := []kmsg.Request{
		kt.Produce(7, -1, noise(10), dml0), kt.Produce(7, -1, noise(70<<10), dml0), kt.Produce(7, 0, noise(10), dml0),
		kt.Produce(7, -1, nil, forbidden), kt.Produce(3, 1, noise(10), forbidden, dml0),
		kt.Fetch(11, dml0), kt.Fetch(12, dml0, forbidden), kt.Fetch(4, forbidden),
		kt.Metadata(0, dml0, forbidden), kt.CreateTopics(6, dml0), &kmsg.DeleteTopicsRequest{TopicNames: []string{dml0}},
		&kmsg.HeartbeatRequest{Version: 4},
	}
	rapid.Check(t, func(rt *rapid.T) {
		picks := rapid.SliceOfN(rapid.IntRange(0, len(kinds)-1), 1, 40).Draw(rt, "requests")
		distinctIDs := rapid.SampledFrom([]int{1, 100}).Draw(rt, "distinct correlation ids")
		var pipeline []byte
		for i, pick := range picks {
			pipeline = append(pipeline, kt.Encode(kinds[pick], int32(i%distinctIDs))...)
		}
		client := g.dial()
		defer func() { _ = client.Close() }()
		for piece := range slices.Chunk(pipeline, rapid.IntRange(len(pipeline)/50+1, len(pipeline)).Draw(rt, "write size")) {
			client.SendBytes(piece)
		}
		for i, pick := range picks {
			if produce, ok := kinds[pick].(*kmsg.ProduceRequest); !ok || produce.Acks != 0 {
				client.Receive(kinds[pick], int32(i%distinctIDs))
			}
		}
		_ = client.Conn.(*net.TCPConn).CloseWrite()
		client.ExpectClose() // and no internal answer follows
	})
	equal(t, "the number of warnings", len(g.warnings()), 0)
}

func TestRequestsBeforeABadFrameAreAnsweredAndOthersCarryOn(t *testing.T) {
	g, _ := startWithBroker(t)
	bystander, client := g.dial(), g.dial()
	good := kt.Produce(7, -1, nil, dml0)
	kt.Do[*kmsg.ProduceResponse](bystander, good)

	client.SendBytes(append(kt.Encode(good, 1), kt.Resize(append(kt.Encode(good, 2), 0))...))
	client.Receive(good, 1)
	client.ExpectClose()
	kt.Do[*kmsg.ProduceResponse](bystander, good)
	equal(t, "the number of warnings", len(g.warnings()), 1)
}

func TestABrokersIdleCloseReachesTheClientQuietly(t *testing.T) {
	g, broker := startWithBroker(t)
	client := g.dial()
	kt.Do[*kmsg.MetadataResponse](client, kt.Metadata(4))
	_ = broker.TakeRequests()[0].Conn.Close()
	client.ExpectClose()
	equal(t, "the number of warnings", len(g.warnings()), 0)
}
