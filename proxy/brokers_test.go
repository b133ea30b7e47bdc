package proxy_test

import (
	"context"
	"errors"
	"net"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	kt "github.com/topicgate/topicgate/internal/kafkatest"
	"github.com/topicgate/topicgate/proxy"
)

func listNodes(broker *kt.Broker, nodes ...kmsg.MetadataResponseBroker) {
	broker.HandleKey(kmsg.Metadata, func(r kt.Request) kmsg.Response {
		return &kmsg.MetadataResponse{Version: r.GetVersion(), Brokers: nodes}
	})
}

func TestPortsFollowFromBrokerIDsAndAreBoundBeforeReady(t *testing.T) {
	broker := kt.NewBroker(t)
	listNodes(broker, broker.Node(0), broker.Node(7), broker.Node(4999), broker.Node(5000), broker.Node(1_000_001))
	var bound []string
	start(t, broker.Addr(), func(c *proxy.Config) {
		c.BrokerPorts = map[int32]int{7: 24100}
		c.Listen = func(network, address string) (net.Listener, error) {
			bound = append(bound, address)
			return anyPort(network, address)
		}
	})
	want := []string{"127.0.0.1:19092", "127.0.0.1:24000", "127.0.0.1:24100", "127.0.0.1:28999", "127.0.0.1:30002", "127.0.0.1:29501"}
	if !slices.Equal(bound, want) {
		t.Errorf("bound %v, want %v", bound, want)
	}
}

func TestAPortThatCannotBeHadIsNeverAdvertised(t *testing.T) {
	for name, tc := range map[string]struct {
		option  option
		warning string
	}{
		"another broker's": {func(c *proxy.Config) { c.BrokerPorts = map[int32]int{2: 24001} }, "is broker 1's: give it a free port in listen.broker_ports"},
		"over the limit":   {limited(proxy.Limits{BrokerListeners: 1}), "limits.broker_listeners"},
		"in use": {func(c *proxy.Config) {
			c.Listen = func(network, address string) (net.Listener, error) {
				if address == "127.0.0.1:24002" {
					return nil, errors.New("in use")
				}
				return anyPort(network, address)
			}
		}, "cannot be bound: give it a free port in listen.broker_ports"},
	} {
		t.Run(name, func(t *testing.T) {
			g, broker := startWithBroker(t, tc.option)
			listNodes(broker, broker.Node(1), broker.Node(2))
			client := g.dial()
			client.Send(kt.Metadata(4))
			client.ExpectClose()
			g.awaitWarning(tc.warning)
		})
	}
}

func TestABrokerThatMovesKeepsItsPort(t *testing.T) {
	g, old := startWithBroker(t)
	port, moved := g.portOf(1), kt.NewBroker(t)
	listNodes(old, moved.Node(1))
	listNodes(moved, moved.Node(1))

	equal(t, "the port", kt.Do[*kmsg.MetadataResponse](g.dial(), kt.Metadata(4)).Brokers[0].Port, port)
	kt.Do[*kmsg.ProduceResponse](g.dialBroker(1), kt.Produce(7, -1, nil, dml0))
	equal(t, "requests at the new address", len(moved.TakeRequests()), 1)
}

func TestAFailedDialFindsAMovedBrokerWithoutAnyClientsMetadata(t *testing.T) {
	seed, old, moved := kt.NewBroker(t), kt.NewBroker(t), kt.NewBroker(t)
	listNodes(seed, old.Node(1))
	g := start(t, seed.Addr(), func(c *proxy.Config) { c.ProbeInterval = time.Hour })
	old.Close()
	listNodes(seed, moved.Node(1))

	client := g.dialBroker(1)
	client.Send(kt.Produce(7, -1, nil, dml0))
	client.ExpectClose()
	kt.Eventually(t, "the new address", func() bool { return g.Status().Brokers[0].Address == moved.Addr() })
}

func TestTheBootstrapPortWorksWhileAnyBrokerDoes(t *testing.T) {
	seed, other := kt.NewBroker(t), kt.NewBroker(t)
	listNodes(seed, seed.Node(1), other.Node(2))
	g := start(t, seed.Addr(), func(c *proxy.Config) {
		c.Brokers = append(c.Brokers, "silent.invalid:9092")
		c.Limits.DialTimeout = time.Hour
		c.Dial = func(ctx context.Context, network, address string) (net.Conn, error) {
			if address == "silent.invalid:9092" {
				<-ctx.Done()
				return nil, ctx.Err()
			}
			return dialLoopback(ctx, network, address)
		}
	})
	seed.Close()
	for range 3 { // once from each address in the list
		kt.Do[*kmsg.ProduceResponse](g.dial(), kt.Produce(7, -1, nil, dml0))
	}
	equal(t, "requests at the last broker", len(other.TakeRequests()), 3)
}

func TestACoordinatorGetsAPortBeforeAnyMetadataNamesIt(t *testing.T) {
	g, broker := startWithBroker(t)
	coordinator := kt.NewBroker(t)
	node := coordinator.Node(9)
	broker.HandleKey(kmsg.FindCoordinator, func(r kt.Request) kmsg.Response {
		return &kmsg.FindCoordinatorResponse{Version: r.GetVersion(), NodeID: 9, Host: node.Host, Port: node.Port,
			Coordinators: []kmsg.FindCoordinatorResponseCoordinator{{NodeID: 9, Host: node.Host, Port: node.Port}, {NodeID: -1, Port: -1, ErrorCode: 15}}}
	})
	batched := kt.Do[*kmsg.FindCoordinatorResponse](g.dial(), &kmsg.FindCoordinatorRequest{Version: 4}).Coordinators
	equal(t, "the port in v4", batched[0].Port, g.portOf(9))
	equal(t, "the absent coordinator", [2]int32{batched[1].NodeID, batched[1].Port}, [2]int32{-1, -1})
	equal(t, "the port in v2", kt.Do[*kmsg.FindCoordinatorResponse](g.dial(), &kmsg.FindCoordinatorRequest{Version: 2}).Port, g.portOf(9))

	kt.Do[*kmsg.HeartbeatResponse](g.dialBroker(9), &kmsg.HeartbeatRequest{})
	equal(t, "requests at the coordinator", len(coordinator.TakeRequests()), 1)
}

func newCluster(t *testing.T, options ...kfake.Opt) *kfake.Cluster {
	cluster, err := kfake.NewCluster(append(options, kfake.NumBrokers(3), kfake.AllowAutoTopicCreation(), kfake.SeedTopics(1, dml0))...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(cluster.Close)
	return cluster
}

func newClient(g *gate, options ...kgo.Opt) *kgo.Client {
	client, err := kgo.NewClient(append(options, kgo.SeedBrokers(g.Addr().String()), kgo.DefaultProduceTopic(dml0),
		kgo.MetadataMinAge(10*time.Millisecond), kgo.FetchMaxWait(50*time.Millisecond), kgo.ProducerLinger(0),
		kgo.RetryBackoffFn(func(int) time.Duration { return 10 * time.Millisecond }))...)
	if err != nil {
		g.t.Fatal(err)
	}
	g.t.Cleanup(client.Close)
	return client
}

func TestLeadersMoveUnderLoadAndAGroupReadsEverythingThroughTheProxy(t *testing.T) {
	const messages = 300
	ctx, cancel := context.WithTimeout(t.Context(), kt.Patience)
	defer cancel()
	cluster := newCluster(t)
	g := start(t, cluster.ListenAddrs()[0])
	var dialled sync.Map
	client := newClient(g, kgo.ConsumerGroup("readers"), kgo.ConsumeTopics(dml0),
		kgo.Dialer(func(ctx context.Context, network, address string) (net.Conn, error) {
			dialled.Store(address, true)
			return dialLoopback(ctx, network, address)
		}))

	if _, _, err := cluster.AddNode(3, 0); err != nil {
		t.Fatal(err)
	}
	for i := range messages {
		if i%25 == 0 {
			if err := cluster.MoveTopicPartition(dml0, 0, int32(i/25%4)); err != nil {
				t.Fatal(err)
			}
		}
		if err := client.ProduceSync(ctx, kgo.StringRecord(strconv.Itoa(i))).FirstErr(); err != nil {
			t.Fatal(err)
		}
	}
	for next := 0; next < messages; {
		fetches := client.PollFetches(ctx)
		if err := fetches.Err(); err != nil {
			t.Fatal(err)
		}
		for _, record := range fetches.Records() {
			equal(t, "the next message", string(record.Value), strconv.Itoa(next))
			next++
		}
	}
	equal(t, "the commit's error", client.CommitUncommittedOffsets(ctx), nil)

	for _, real := range cluster.ListenAddrs() {
		if _, direct := dialled.Load(real); direct {
			t.Errorf("the client dialled broker %s directly", real)
		}
	}
	for _, verdict := range g.takeVerdicts() {
		equal(t, "a verdict on allowed traffic", verdict, "allow in_scheme "+dml0)
	}
}

func TestALongGoneBrokersPortIsRetired(t *testing.T) {
	var listeners []net.Listener
	broker := kt.NewBroker(t)
	listNodes(broker, broker.Node(1), broker.Node(2))
	g := start(t, broker.Addr(), keepListeners(&listeners), func(c *proxy.Config) { c.ProbeInterval = time.Hour })
	client, port := g.dial(), g.portOf(1)
	served := func(later time.Duration) int {
		g.Age(later)
		kt.Do[kmsg.Response](client, kt.Metadata(4))
		return len(g.Status().Brokers)
	}
	listNodes(broker, broker.Node(1))
	equal(t, "the ports during a restart", served(5*time.Minute), 2)
	equal(t, "the ports much later", served(time.Hour), 1)
	equal(t, "the port that stays", g.portOf(1), port)
	equal(t, "that the other is open", wasOpen(listeners[2]), false)

	listNodes(broker, broker.Node(1), broker.Node(2))
	equal(t, "the ports after its return", served(0), 2)
	kt.Do[kmsg.Response](g.dialBroker(2), kt.Metadata(4))
}
