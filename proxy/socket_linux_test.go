package proxy_test

import (
	"context"
	"net"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	kt "github.com/topicgate/topicgate/internal/kafkatest"
	"github.com/topicgate/topicgate/proxy"
)

func TestAClientThatLeavesWhileItsBrokerHangsFreesItsSlot(t *testing.T) {
	t.Parallel()
	g, broker := startWithBroker(t)
	broker.Handle(func(r kt.Request) kmsg.Response {
		if r.FromProxy() {
			return broker.Answer(r)
		}
		return nil
	})
	for _, req := range []kmsg.Request{kt.Fetch(11, dml0), kt.Metadata(4)} { // forwarded, and awaited
		client := g.dial()
		client.Send(req)
		kt.Eventually(t, "the request", func() bool { return len(broker.TakeRequests()) == 1 })
		_ = client.Close()
	}
	g.awaitConnections(0)
	kt.Eventually(t, "the upstream connections to close", func() bool { return broker.Connections() == 0 })
	equal(t, "the number of warnings", len(g.warnings()), 0)
}

func TestShutdownServesRequestsThatAreNotYetRead(t *testing.T) {
	g, broker := startWithBroker(t)
	_, release := holdFetches(t, broker)
	client, slow, denied, unread := g.dial(), kt.Fetch(11, dml0), kt.Fetch(11, forbidden), kt.Produce(7, -1, nil, dml0)
	client.Send(slow)
	client.Send(denied) // whose answer waits, and with it all reading
	kt.Eventually(t, "the refusal", func() bool { return slices.Contains(g.takeVerdicts(), "deny not_in_scheme "+forbidden) })
	client.Send(unread)

	result := g.beginShutdown(t.Context())
	release()
	for i, req := range []kmsg.Request{slow, denied, unread} {
		client.Receive(req, int32(i+1))
	}
	client.ExpectClose()
	equal(t, "the result", <-result, nil)
}

func TestAWriteWhoseClientGaveUpDuringADialIsNotSentLate(t *testing.T) {
	t.Parallel()
	var slow atomic.Bool
	g, broker := startWithBroker(t, func(c *proxy.Config) {
		c.Dial = func(ctx context.Context, network, address string) (net.Conn, error) {
			if slow.Load() {
				time.Sleep(1100 * time.Millisecond)
			}
			return dialLoopback(ctx, network, address)
		}
	})
	slow.Store(true)
	for _, size := range []int{10, 512 << 10} { // the second keeps the close waiting behind its bytes
		impatient := g.dialBroker(kt.NodeID)
		_ = impatient.Conn.(*net.TCPConn).SetWriteBuffer(1 << 20)
		impatient.Send(kt.Produce(7, -1, noise(size), dml0))
		_ = impatient.Close()
	}
	kt.Do[kmsg.Response](g.dialBroker(kt.NodeID), kt.Produce(7, -1, noise(512<<10), dml0))
	g.awaitConnections(1)
	equal(t, "the writes upstream", len(broker.TakeRequests()), 1)
}
