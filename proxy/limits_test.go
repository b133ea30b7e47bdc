package proxy_test

import (
	"bytes"
	"context"
	"net"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	kt "github.com/topicgate/topicgate/internal/kafkatest"
	"github.com/topicgate/topicgate/proxy"
)

// ofSize returns the request that build makes size bytes long with padding.
func ofSize(size int, build func(padding []byte) kmsg.Request) kmsg.Request {
	return build(make([]byte, size+4-len(kt.Encode(build([]byte{}), 0))))
}

func TestARequestIsServedAtEachLimitAndRefusedPastIt(t *testing.T) {
	produceBytes := func(n int) kmsg.Request {
		return ofSize(n, func(padding []byte) kmsg.Request { return kt.Produce(7, -1, padding, dml0) })
	}
	requestBytes := func(n int) kmsg.Request {
		return ofSize(n, func(padding []byte) kmsg.Request {
			return &kmsg.JoinGroupRequest{Protocols: []kmsg.JoinGroupRequestProtocol{{Metadata: padding}}}
		})
	}
	topics := func(n int) []string { return slices.Repeat([]string{dml0}, n) }
	defaults := proxy.DefaultLimits()
	for _, tc := range []struct {
		setting string
		limit   int
		request func(n int) kmsg.Request
	}{
		{"produce_bytes", defaults.ProduceBytes, produceBytes},
		{"request_bytes", defaults.RequestBytes, requestBytes},
		{"topics", defaults.Topics, func(n int) kmsg.Request { return kt.Produce(7, -1, nil, topics(n)...) }},
		{"topics", defaults.Topics, func(n int) kmsg.Request { return kt.Metadata(9, topics(n)...) }},
		{"partitions", defaults.Partitions, func(n int) kmsg.Request {
			req := kt.Produce(7, -1, nil, dml0, dml1)
			req.Topics[1].Partitions = make([]kmsg.ProduceRequestTopicPartition, n-1)
			return req
		}},
		{"partitions", defaults.Partitions, func(n int) kmsg.Request {
			return &kmsg.OffsetFetchRequest{Version: 7, Topics: []kmsg.OffsetFetchRequestTopic{{Topic: dml0, Partitions: make([]int32, n)}}}
		}},
	} {
		t.Run(tc.setting, func(t *testing.T) {
			g, broker := startWithBroker(t, limited(proxy.Limits{BufferedBytes: defaults.ProduceBytes}))
			client := g.dial()
			kt.Do[kmsg.Response](client, tc.request(tc.limit))
			client.Offer(kt.Encode(tc.request(tc.limit+1), 2))
			client.ExpectClose()
			g.awaitWarning("raise limits." + tc.setting)
			equal(t, "requests upstream", len(broker.TakeRequests()), 1)
		})
	}
}

func TestADecodedResponseIsServedAtTheLimitAndRefusedPastIt(t *testing.T) {
	const limit = 2000
	g, broker := startWithBroker(t, limited(proxy.Limits{ResponseBytes: limit}))
	broker.HandleKey(kmsg.OffsetFetch, func(r kt.Request) kmsg.Response {
		_, _ = r.Conn.Write(kt.Resize(append(kt.EncodeResponse(r.ResponseKind(), r.Correlation), make([]byte, limit-9+r.Correlation)...)))
		return nil
	})
	client := g.dial()
	kt.Do[kmsg.Response](client, &kmsg.OffsetFetchRequest{})
	client.Send(&kmsg.OffsetFetchRequest{})
	client.ExpectClose()
	g.awaitWarning("2001 bytes or more to decode, over the limit of 2000; if that is meant, raise limits.response_bytes")
}

func TestTheRefusalsOfAProduceAreBoundedLikeOtherRequests(t *testing.T) {
	g, broker := startWithBroker(t, limited(proxy.Limits{RequestBytes: 1000}))
	client := g.dial()
	kt.Do[kmsg.Response](client, kt.Produce(7, -1, noise(100<<10), dml0, forbidden))
	client.Send(kt.Produce(7, -1, nil, dml0, strings.Repeat("x", 1000)))
	client.ExpectClose()
	g.awaitWarning("raise limits.request_bytes")
	equal(t, "requests upstream", len(broker.TakeRequests()), 1)
}

func (g *gate) awaitConnections(want int) {
	g.t.Helper()
	kt.Eventually(g.t, "the number of connections", func() bool { return g.Status().Connections == want })
}

func TestConnectionsPastTheLimitAreRefusedUntilOneCloses(t *testing.T) {
	g, _ := startWithBroker(t, limited(proxy.Limits{Connections: 2}))
	first, second := g.dial(), g.dial()
	g.dial().ExpectClose()
	g.awaitWarning("raise limits.connections")
	kt.Do[kmsg.Response](second, kt.Metadata(4))

	_ = first.Close()
	g.awaitConnections(1)
	kt.Do[kmsg.Response](g.dial(), kt.Metadata(4))
}

func TestRequestsPastTheLimitInFlightWait(t *testing.T) {
	const limit = 3
	g, broker := startWithBroker(t, limited(proxy.Limits{InFlight: limit}))
	upstream := make(chan net.Conn, 2*limit)
	broker.HandleKey(kmsg.Produce, func(r kt.Request) kmsg.Response { upstream <- r.Conn; return nil })
	client, req := g.dial(), kt.Produce(7, -1, nil, dml0)
	client.SendBytes(bytes.Repeat(kt.Encode(req, 1), 2*limit))

	for range limit + 1 {
		kt.Eventually(t, "the next request", func() bool { return len(upstream) >= limit })
		time.Sleep(20 * time.Millisecond) // time for one too many to arrive
		equal(t, "unanswered requests upstream", len(upstream), limit)
		_, _ = (<-upstream).Write(kt.EncodeResponse(req.ResponseKind(), 1))
		client.Receive(req, 1)
	}
}

func TestEachTimeoutCutsThePeerThatOverstaysIt(t *testing.T) {
	const short = 100 * time.Millisecond
	t.Run("a dial", func(t *testing.T) {
		g := launch(t, "127.0.0.1:1", limited(proxy.Limits{DialTimeout: short}), func(c *proxy.Config) { c.Dial = dialForever })
		client := g.dial()
		client.Send(kt.Metadata(4))
		client.ExpectClose()
		g.awaitWarning("connection closed: 127.0.0.1:1: no connection within 100ms (limits.dial_timeout)")
	})
	t.Run("a login", func(t *testing.T) {
		broker := kt.NewBroker(t)
		broker.HandleKey(kmsg.SASLAuthenticate, neverAnswer)
		launch(t, broker.Addr(), ownLogin, limited(proxy.Limits{LoginTimeout: short})).awaitWarning("limits.login_timeout")
	})
	t.Run("a client's frame", func(t *testing.T) {
		g, _ := startWithBroker(t, limited(proxy.Limits{FrameTimeout: short}))
		client := g.dial()
		client.SendBytes(kt.Encode(kt.Metadata(4), 1)[:20])
		client.ExpectClose()
		g.awaitWarning("limits.frame_timeout")
		equal(t, "stalled clients", g.Status().ClientErrors["stalled"], 1)
	})
	t.Run("a broker's frame", func(t *testing.T) {
		g, broker := startWithBroker(t, limited(proxy.Limits{FrameTimeout: short}))
		broker.HandleKey(kmsg.Fetch, func(r kt.Request) kmsg.Response {
			_, _ = r.Conn.Write(kt.EncodeResponse(r.ResponseKind(), r.Correlation)[:10])
			return nil
		})
		client := g.dial()
		client.Send(kt.Fetch(11, dml0))
		client.ExpectClose()
		g.awaitWarning("limits.frame_timeout")
		equal(t, "stalled brokers", g.Status().UpstreamErrors["stalled"], 1)
	})
	t.Run("a write to a broker", func(t *testing.T) {
		g, broker := startWithBroker(t, limited(proxy.Limits{WriteTimeout: short}))
		holdFetches(t, broker)
		g.dial().Offer(append(kt.Encode(kt.Fetch(11, dml0), 1), kt.Encode(kt.Produce(7, -1, make([]byte, 15<<20), dml0), 2)...))
		g.awaitWarning("limits.write_timeout")
		equal(t, "the buffered bytes", g.Status().BufferedBytes, 0)
	})
}

func dialForever(ctx context.Context, _, _ string) (net.Conn, error) {
	<-ctx.Done()
	return nil, ctx.Err()
}

func neverAnswer(kt.Request) kmsg.Response { return nil }

func TestLongPollsAndIdleConnectionsAreNeverCut(t *testing.T) {
	t.Parallel()
	const timeout = time.Second
	g, broker := startWithBroker(t, limited(proxy.Limits{DialTimeout: timeout, LoginTimeout: timeout, FrameTimeout: timeout, WriteTimeout: timeout}))
	_, release := holdFetches(t, broker)
	silent, idle, polling, queued := g.dial(), g.dial(), g.dial(), g.dial()
	large, fetch, denied := kt.Produce(7, -1, noise(200<<10), dml0), kt.Fetch(11, dml0), kt.Fetch(11, forbidden)
	kt.Do[kmsg.Response](idle, large) // sets every deadline once
	polling.Send(fetch)
	queued.Send(fetch)
	queued.Send(denied)

	time.Sleep(proxy.HangUpCheck + timeout/2)
	release()
	polling.Receive(fetch, 1)
	queued.Receive(fetch, 1)
	queued.Receive(denied, 2)
	kt.Do[kmsg.Response](idle, large)
	kt.Do[kmsg.Response](silent, large)
}

func TestLimitsThatCannotWorkAreRejected(t *testing.T) {
	for _, limits := range []proxy.Limits{{InFlight: -1}, {FrameTimeout: -1}, {BufferedBytes: 1 << 20}} {
		if _, err := proxy.Start(proxy.Config{Brokers: []string{"127.0.0.1:1"}, Limits: limits, Listen: anyPort, Dial: dialLoopback}); err == nil {
			t.Errorf("%+v was accepted", limits)
		}
	}
}
