package proxy_test

import (
	"context"
	"errors"
	"net"
	"slices"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"

	kt "github.com/topicgate/topicgate/internal/kafkatest"
	"github.com/topicgate/topicgate/proxy"
)

// beginShutdown returns once open connections have been told to drain.
func (g *gate) beginShutdown(ctx context.Context) <-chan error {
	idle, result := g.dial(), make(chan error, 1)
	kt.Do[kmsg.Response](idle, &kmsg.HeartbeatRequest{})
	go func() { result <- g.Shutdown(ctx) }()
	idle.ExpectClose()
	_ = idle.Close()
	return result
}

func TestShutdownFinishesWhatWasSent(t *testing.T) {
	g, broker := startWithBroker(t)
	arrived, release := holdFetches(t, broker)
	client := g.dialBroker(kt.NodeID)
	pipeline := []kmsg.Request{kt.Fetch(11, dml0), kt.Metadata(4, dml0), kt.Produce(7, -1, noise(10), dml0), kt.Fetch(11, forbidden)}
	var frames []byte
	for i, req := range pipeline {
		frames = append(frames, kt.Encode(req, int32(i))...)
	}
	client.SendBytes(frames[:len(frames)-1])
	<-arrived

	result := g.beginShutdown(t.Context())
	client.SendBytes(frames[len(frames)-1:]) // a frame that has begun counts as sent
	release()
	for i, req := range pipeline {
		client.Receive(req, int32(i))
	}
	client.ExpectClose()
	equal(t, "the result", <-result, nil)
	equal(t, "the number of warnings", len(g.warnings()), 0)
}

func TestShutdownClosesEveryPort(t *testing.T) {
	var listeners []net.Listener
	g, _ := startWithBroker(t, keepListeners(&listeners))
	equal(t, "the result", g.Shutdown(t.Context()), nil)
	equal(t, "the ports", len(listeners), 2)
	equal(t, "that one is open", slices.ContainsFunc(listeners, wasOpen), false)
}

func keepListeners(listeners *[]net.Listener) option {
	return func(c *proxy.Config) {
		c.Listen = func(network, address string) (net.Listener, error) {
			listener, err := anyPort(network, address)
			*listeners = append(*listeners, listener)
			return listener, err
		}
	}
}

func wasOpen(listener net.Listener) bool { return listener.Close() == nil }

func TestShutdownsDeadlineCutsTheRest(t *testing.T) {
	g, broker := startWithBroker(t)
	arrived, _ := holdFetches(t, broker)
	polling, midFrame := g.dial(), g.dial()
	polling.Send(kt.Fetch(11, dml0))
	<-arrived
	midFrame.SendBytes(kt.Encode(heldProduce(200<<10), 1)[:1000])
	g.awaitBuffered(1)

	ctx, expire := context.WithCancel(t.Context())
	result := g.beginShutdown(ctx)
	g.awaitConnections(2)
	expire()
	equal(t, "that the context's error is returned", errors.Is(<-result, context.Canceled), true)
	polling.ExpectClose()
	midFrame.ExpectClose()
	equal(t, "the buffered bytes", g.Status().BufferedBytes, 0)
	equal(t, "the number of warnings", len(g.warnings()), 0)
}

func TestADialThatShutdownCutsIsNotTheBrokersFault(t *testing.T) {
	broker, dialling := kt.NewBroker(t), make(chan struct{}, 100)
	listNodes(broker, kmsg.MetadataResponseBroker{NodeID: 1, Host: "silent.invalid", Port: 1})
	g := start(t, broker.Addr(), func(c *proxy.Config) {
		c.Dial = func(ctx context.Context, network, address string) (net.Conn, error) {
			if address == broker.Addr() {
				return dialLoopback(ctx, network, address)
			}
			dialling <- struct{}{}
			return dialForever(ctx, network, address)
		}
	})
	g.dialBroker(1).Send(kt.Metadata(4))
	<-dialling
	g.kill()
	equal(t, "the number of warnings", len(g.warnings()), 0)
}
