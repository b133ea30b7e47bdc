package proxy_test

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"
	"pgregory.net/rapid"

	kt "github.com/topicgate/topicgate/internal/kafkatest"
	"github.com/topicgate/topicgate/policy"
	"github.com/topicgate/topicgate/proxy"
)

func noise(n int) []byte {
	data := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{byte(n)}).Read(data)
	return data
}

func TestProduceArrivesAsSentLessTheRefusedTopics(t *testing.T) {
	g, broker := startWithBroker(t)
	client := g.dial()
	// Sizes near 64 KiB put a field across the end of a buffer.
	sizes := rapid.OneOf(rapid.IntRange(0, 100), rapid.IntRange(65400, 65540), rapid.IntRange(0, 300<<10))
	rapid.Check(t, func(rt *rapid.T) {
		req := kt.Produce(int16(rapid.IntRange(0, 8).Draw(rt, "version")), -1, nil)
		for _, name := range rapid.SliceOfN(rapid.SampledFrom([]string{dml0, dml1, forbidden}), 1, 4).Draw(rt, "topics") {
			topic := kmsg.ProduceRequestTopic{Topic: name}
			for i, size := range rapid.SliceOfN(sizes, 1, 2).Draw(rt, "sizes") {
				topic.Partitions = append(topic.Partitions, kmsg.ProduceRequestTopicPartition{Partition: int32(i), Records: noise(size)})
			}
			req.Topics = append(req.Topics, topic)
		}
		correlation := client.Send(req)
		resp := client.Receive(req, correlation).(*kmsg.ProduceResponse)
		if len(resp.Topics) != len(req.Topics) {
			rt.Fatalf("%d answers for %d topics", len(resp.Topics), len(req.Topics))
		}
		for _, topic := range resp.Topics {
			if p := topic.Partitions[0]; (topic.Topic == forbidden) != (p.ErrorCode == 29 && p.BaseOffset == -1) {
				rt.Fatalf("the answer for %s is %+v", topic.Topic, p)
			}
		}

		var got, want []byte
		if req.Topics = slices.DeleteFunc(req.Topics, func(t kmsg.ProduceRequestTopic) bool { return t.Topic == forbidden }); len(req.Topics) > 0 {
			want = kt.Encode(req, correlation)
		}
		for _, arrived := range broker.TakeRequests() {
			got = append(got, arrived.Frame...)
		}
		if !bytes.Equal(got, want) {
			rt.Fatalf("upstream got %d bytes that differ from the %d admitted", len(got), len(want))
		}
	})
}

func TestAcksZeroLeavesResponsesInStep(t *testing.T) {
	const requests = 10_000
	g, broker := startWithBroker(t)
	for version := range int16(9) {
		var burst []byte
		for i := range int32(requests) { // with a null client id, which moves acks in the frame
			burst = new(kmsg.RequestFormatter).AppendRequest(burst, kt.Produce(version, 0, []byte("tick"), dml0), i)
		}
		client := g.dial()
		client.SendBytes(burst)
		kt.Do[*kmsg.MetadataResponse](client, kt.Metadata(4, dml0))

		var arrived []byte
		for _, r := range broker.TakeRequests()[:requests] {
			arrived = append(arrived, r.Frame...)
		}
		equal(t, fmt.Sprintf("that v%d arrived whole and in order", version), bytes.Equal(arrived, burst), true)
	}
}

func TestAcksZeroIsDeliveredWhenTheClientClosesAtOnce(t *testing.T) {
	g, broker := startWithBroker(t)
	client := g.dial()
	client.SendBytes(bytes.Repeat(kt.Encode(kt.Produce(7, 0, noise(1000), dml0), 1), 1000))
	_ = client.Close()
	var arrived int
	kt.Eventually(t, "all 1000 writes", func() bool { arrived += len(broker.TakeRequests()); return arrived == 1000 })
}

func TestRefusedAcksZeroServesTheRestAndCloses(t *testing.T) {
	g, broker := startWithBroker(t)
	client := g.dial()
	client.Send(kt.Produce(7, 0, []byte("x"), forbidden, dml0))
	client.ExpectClose()
	kt.Eventually(t, "the admitted part", func() bool {
		arrived := broker.TakeRequests()
		return len(arrived) == 1 && bytes.Equal(arrived[0].Frame, kt.Encode(kt.Produce(7, 0, []byte("x"), dml0), 1))
	})
}

func TestFetchOfAnySizeIsStreamedWithItsRefusals(t *testing.T) {
	g, broker := startWithBroker(t, limited(proxy.Limits{ResponseBytes: 4 << 10}))
	records := noise(3 << 20)
	broker.HandleKey(kmsg.Fetch, func(r kt.Request) kmsg.Response {
		resp := broker.Answer(r).(*kmsg.FetchResponse)
		resp.Topics[0].Partitions[0].RecordBatches = records
		return resp
	})
	client := g.dial()
	for version := range int16(13) {
		for _, refused := range []int{0, 1, 127} { // 127 lengthens a compact count
			resp := kt.Do[*kmsg.FetchResponse](client, kt.Fetch(version, append(slices.Repeat([]string{forbidden}, refused), dml0)...))
			equal(t, "the number of topics", len(resp.Topics), refused+1)
			for _, topic := range resp.Topics {
				p := topic.Partitions[0]
				if topic.Topic == dml0 && !bytes.Equal(p.RecordBatches, records) || topic.Topic != dml0 && (p.ErrorCode != 29 || p.HighWatermark != -1) {
					t.Fatalf("v%d: %s has code %d and %d bytes", version, topic.Topic, p.ErrorCode, len(p.RecordBatches))
				}
			}
		}
	}
}

func TestFetchSessionsAreNeverOpenedOrResumed(t *testing.T) {
	g, broker := startWithBroker(t)
	client := g.dial()
	req := kt.Fetch(11, dml0)
	req.SessionID, req.SessionEpoch = 42, 0
	kt.Do[*kmsg.FetchResponse](client, req)
	arrived := broker.TakeRequests()[0].Request.(*kmsg.FetchRequest)
	equal(t, "the session upstream", [2]int32{arrived.SessionID, arrived.SessionEpoch}, [2]int32{0, -1})

	req.SessionEpoch, req.Topics = 1, nil
	equal(t, "the answer to an incremental fetch", kt.Do[*kmsg.FetchResponse](client, req).ErrorCode, 70)
	equal(t, "requests upstream", len(broker.TakeRequests()), 0)
}

func TestFetchAsAReplicaIsRefused(t *testing.T) {
	g, broker := startWithBroker(t)
	byField, byTag := kt.Fetch(11, dml0), kt.Fetch(12, dml0)
	byField.ReplicaID, byTag.ReplicaState.ID = 0, 2
	for _, req := range []kmsg.Request{byField, byTag} {
		client := g.dial()
		client.Send(req)
		client.ExpectClose()
		g.expectVerdicts("deny unsupported_request")
	}
	equal(t, "requests upstream", len(broker.TakeRequests()), 0)
}

func TestAnAllowedProduceAllocatesNothing(t *testing.T) {
	const requests = 500
	long := strings.Repeat("n", policy.MaxNameLength)
	rules, err := policy.New(policy.Rules{Scheme: policy.DefaultScheme(), Allow: []string{long}})
	equal(t, "the error", err, nil)
	for _, size := range []int{100, 70 << 10} {
		g, broker := startWithBroker(t, func(c *proxy.Config) { c.Rules.Policy, c.ProbeInterval = rules, time.Hour })
		req := kt.Produce(7, -1, noise(size), long)
		request, response := kt.Encode(req, 1), kt.EncodeResponse(req.ResponseKind(), 1)
		// The test takes the broker's end over, since decoding there would allocate.
		upstream, done := make(chan net.Conn), make(chan struct{})
		defer close(done)
		broker.HandleKey(kmsg.Produce, func(r kt.Request) kmsg.Response { upstream <- r.Conn; <-done; return nil })
		client, sink := g.dial(), make([]byte, len(request))
		client.SendBytes(request)
		conn := <-upstream
		allocations := testing.AllocsPerRun(requests, func() {
			_, _ = conn.Write(response)
			_, _ = io.ReadFull(client, sink[:len(response)])
			_, _ = client.Write(request)
			_, _ = io.ReadFull(conn, sink)
		})
		equal(t, "that the last request arrived", bytes.Equal(sink, request), true)
		// The race detector makes pools drop a quarter of their buffers.
		if allocations > 0 && !raceDetector() {
			t.Errorf("a Produce of %d bytes allocates %v times", size, allocations)
		}
	}
}

func raceDetector() bool {
	build, _ := debug.ReadBuildInfo()
	return slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}
