package proxy_test

import (
	"bytes"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	kt "github.com/topicgate/topicgate/internal/kafkatest"
	"github.com/topicgate/topicgate/proxy"
)

func (g *gate) awaitBuffered(atLeast int) {
	g.t.Helper()
	kt.Eventually(g.t, "the budget to fill", func() bool { return g.Status().BufferedBytes >= atLeast })
}

// heldProduce has a topic behind its records, so it cannot be streamed.
func heldProduce(size int) *kmsg.ProduceRequest {
	req := kt.Produce(7, -1, nil, dml0, dml1)
	req.Topics[0].Partitions[0].Records = noise(size)
	return req
}

func TestManyLargeWritersShareTheBudget(t *testing.T) {
	g, broker := startWithBroker(t)
	broker.Forget()
	req := heldProduce(10 << 20)
	frame := kt.Encode(req, 1)
	broker.HandleKey(kmsg.Produce, func(r kt.Request) kmsg.Response {
		equal(t, "that the request arrived unchanged", bytes.Equal(r.Frame, frame), true)
		return broker.Answer(r)
	})
	writers := make([]*kt.Client, 16) // five times the budget
	for i := range writers {
		writers[i] = g.dial()
		writers[i].Offer(frame)
	}
	for _, writer := range writers {
		writer.Receive(req, 1)
	}
	kt.Eventually(t, "the budget to empty", func() bool { return g.Status().BufferedBytes == 0 })
}

func TestAnAnnouncedSizeCostsOneBuffer(t *testing.T) {
	g, _ := startWithBroker(t)
	g.dial().SendBytes(kt.Encode(heldProduce(10<<20), 1)[:1000])
	g.awaitBuffered(1)
	equal(t, "the buffered bytes", g.Status().BufferedBytes, 64<<10)
}

func TestStalledFramesCannotStarveAHealthyProduce(t *testing.T) {
	g, _ := startWithBroker(t, limited(proxy.Limits{FrameTimeout: time.Hour}))
	req := heldProduce(10 << 20)
	frame := kt.Encode(req, 1)
	for range 5 {
		g.dial().Offer(frame[:len(frame)-1])
	}
	g.awaitBuffered(30 << 20)
	kt.Do[kmsg.Response](g.dial(), req)
	g.awaitWarning("limits.buffered_bytes")
}

// holdTheBudget leaves a whole Produce waiting behind a Fetch, in all the memory there is.
func holdTheBudget(t *testing.T, frameTimeout time.Duration) (g *gate, req kmsg.Request, release func()) {
	const size = 128 << 10
	g, broker := startWithBroker(t, limited(proxy.Limits{ProduceBytes: size, RequestBytes: size, BufferedBytes: size, InFlight: 1, FrameTimeout: frameTimeout}))
	_, release = holdFetches(t, broker)
	req = heldProduce(size - 200)
	g.dial().SendBytes(append(kt.Encode(kt.Fetch(11, dml0), 1), kt.Encode(req, 2)...))
	kt.Eventually(t, "the Produce to be admitted", func() bool {
		return g.Status().Decisions[proxy.Decision{API: "Produce", Verdict: proxy.Allow, Reason: "in_scheme"}] > 0
	})
	return g, req, release
}

func TestWaitingForMemoryDoesNotCountAgainstTheFrameTimeout(t *testing.T) {
	t.Parallel()
	const timeout = time.Second
	g, req, release := holdTheBudget(t, timeout)
	client, frame := g.dial(), kt.Encode(req, 1)
	client.SendBytes(frame[:2])
	time.Sleep(20 * time.Millisecond) // the rest has to be waited for, which starts the clock
	client.Offer(frame[2:])
	time.Sleep(timeout * 5 / 4)
	release()
	client.Receive(req, 1)
}

func TestARequestThatWaitsTooLongInMemoryIsNotBlamedOnItsSender(t *testing.T) {
	g, req, _ := holdTheBudget(t, time.Hour)
	g.Age(time.Minute)
	kt.Do[kmsg.Response](g.dial(), req)
	g.awaitWarning("limits.buffered_bytes")
	equal(t, "that the broker is named", strings.Contains(g.warnings()[0], "broker"), true)
	equal(t, "stalled clients", g.Status().ClientErrors["stalled"], 0)
}
