package proxy_test

import (
	"bytes"
	"sync"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	kt "github.com/topicgate/topicgate/internal/kafkatest"
	"github.com/topicgate/topicgate/proxy"
)

func TestLargeWritesAndReadsOfManyClientsStayTheirOwn(t *testing.T) {
	g, broker := startWithBroker(t)
	broker.Forget()
	recordsOf := func(correlation int32) []byte { return noise(2<<20 + int(correlation)) }
	broker.HandleKey(kmsg.Produce, func(r kt.Request) kmsg.Response {
		equal(t, "that a write arrived unchanged", bytes.Equal(r.Frame, kt.Encode(kt.Produce(7, -1, recordsOf(r.Correlation), dml0), r.Correlation)), true)
		return broker.Answer(r)
	})
	broker.HandleKey(kmsg.Fetch, func(r kt.Request) kmsg.Response {
		resp := broker.Answer(r).(*kmsg.FetchResponse)
		resp.Topics[0].Partitions[0].RecordBatches = recordsOf(r.Correlation)
		return resp
	})
	var clients sync.WaitGroup
	for id := range int32(proxy.MaxStreams + 8) {
		client, write, read := g.dial(), kt.Produce(7, -1, recordsOf(id), dml0), kt.Fetch(11, dml0)
		clients.Go(func() {
			client.SendBytes(append(kt.Encode(write, id), kt.Encode(read, id)...))
			if id%3 == 0 { // leaves with bytes on their way, which must reach nobody else
				_ = client.Close()
				return
			}
			client.Receive(write, id)
			got := client.Receive(read, id).(*kmsg.FetchResponse).Topics[0].Partitions[0].RecordBatches
			equal(t, "that a read arrived unchanged", bytes.Equal(got, recordsOf(id)), true)
		})
	}
	clients.Wait()
}

func TestWhatAStalledReaderLeavesBehindReachesNobodyElse(t *testing.T) {
	g, broker := startWithBroker(t, limited(proxy.Limits{WriteTimeout: time.Second}))
	records := noise(32 << 20)
	broker.HandleKey(kmsg.Fetch, func(r kt.Request) kmsg.Response {
		resp := broker.Answer(r).(*kmsg.FetchResponse)
		resp.Topics[0].Partitions[0].RecordBatches = records[:len(records)/int(r.Correlation)]
		return resp
	})
	g.dial().Send(kt.Fetch(11, dml0))
	g.awaitWarning("limits.write_timeout")

	client := g.dial()
	for range 8 { // more often than there are kernel pipes
		client.SendBytes(kt.Encode(kt.Fetch(11, dml0), 64))
		got := client.Receive(kt.Fetch(11, dml0), 64).(*kmsg.FetchResponse).Topics[0].Partitions[0].RecordBatches
		equal(t, "that a read arrived unchanged", bytes.Equal(got, records[:len(records)/64]), true)
	}
}

func TestOnlyAProduceThatIsFullyCheckedIsStreamed(t *testing.T) {
	records := noise(1 << 20)
	transactional := kt.Produce(7, -1, records, dml0)
	transactional.TransactionID = new("tx")
	good := kt.Encode(kt.Produce(7, -1, records, dml0), 1)
	for name, frame := range map[string][]byte{
		"forbidden":       kt.Encode(kt.Produce(7, -1, records, forbidden), 1),
		"forbidden later": kt.Encode(kt.Produce(7, -1, records, dml0, forbidden), 1),
		"transactional":   kt.Encode(transactional, 1),
		"with a tail":     kt.Resize(append(bytes.Clone(good), forbidden...)),
		"shorter":         kt.Resize(bytes.Clone(good[:len(good)-1])),
	} {
		g, _ := startWithBroker(t)
		g.dial().SendBytes(frame[:len(frame)-1])
		g.awaitBuffered(len(records))
		equal(t, name+": that records went upstream", g.Status().BytesToKafka > 1000, false)
	}
}

func TestBrokersSeeOnlySoManyUnfinishedRequests(t *testing.T) {
	const sent = 100 << 10
	g, _ := startWithBroker(t)
	start := kt.Encode(kt.Produce(7, -1, noise(1<<20), dml0), 1)[:sent]
	for range proxy.MaxStreams {
		g.dial().SendBytes(start)
	}
	kt.Eventually(t, "the streams to begin", func() bool {
		return g.Status().Decisions[proxy.Decision{API: "Produce", Verdict: proxy.Allow, Reason: "in_scheme"}] == proxy.MaxStreams
	})
	equal(t, "the memory that streams hold", g.Status().BufferedBytes, 0)
	g.dial().SendBytes(start)
	g.awaitBuffered(sent)
	kt.Do[kmsg.Response](g.dial(), kt.Produce(7, -1, noise(1<<20), dml0))
}

func TestAStreamThatStallsIsCutAfterTheAnswersBeforeIt(t *testing.T) {
	g, broker := startWithBroker(t, limited(proxy.Limits{FrameTimeout: 500 * time.Millisecond}))
	client, small := g.dial(), kt.Produce(7, -1, nil, dml0)
	client.SendBytes(append(kt.Encode(small, 1), kt.Encode(kt.Produce(7, -1, noise(1<<20), dml0), 2)[:500<<10]...))
	client.Receive(small, 1)
	client.ExpectClose()
	g.awaitWarning("limits.frame_timeout")
	equal(t, "whole requests upstream", len(broker.TakeRequests()), 1)
}

func TestShutdownLetsAStreamFinish(t *testing.T) {
	g, _ := startWithBroker(t)
	client, req := g.dial(), kt.Produce(7, -1, noise(1<<20), dml0)
	frame := kt.Encode(req, 1)
	client.SendBytes(frame[:500<<10])
	kt.Eventually(t, "the stream to begin", func() bool { return g.Status().BytesToKafka > 1000 })
	result := g.beginShutdown(t.Context())
	client.SendBytes(frame[500<<10:])
	client.Receive(req, 1)
	equal(t, "the result", <-result, nil)
}

func TestAProduceIsNotStreamedIntoALoginThatMayEndFirst(t *testing.T) {
	broker := kt.NewBroker(t)
	expireLogins(t, broker, 30*time.Second)
	g := start(t, broker.Addr(), ownLogin)
	g.dial().SendBytes(kt.Encode(kt.Produce(7, -1, noise(1<<20), dml0), 1)[:500<<10])
	g.awaitBuffered(500 << 10)
}
