package proxy_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"net"
	"slices"
	"strings"
	"sync"
	"testing"

	"go.uber.org/goleak"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	kt "github.com/topicgate/topicgate/internal/kafkatest"
	"github.com/topicgate/topicgate/policy"
	"github.com/topicgate/topicgate/proxy"
)

const (
	dml0      = "by-dev-rootcoord-dml_0"
	dml1      = "by-dev-rootcoord-dml_1"
	dml2      = "by-dev-rootcoord-dml_2"
	forbidden = "payroll-ledger"
)

func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	goleak.VerifyTestMain(m)
}

// A gate is a server under test, with all that it reported.
type gate struct {
	*proxy.Server
	t    testing.TB
	logs *observer.ObservedLogs

	mu     sync.Mutex
	events []proxy.Event
}

type option = func(*proxy.Config)

func enforceMode(c *proxy.Config) { c.Rules.Mode = proxy.Enforce }
func auditMode(c *proxy.Config)   { c.Rules.Mode = proxy.Audit }
func passthrough(c *proxy.Config) { c.PassthroughSASL = true }

func limited(limits proxy.Limits) option { return func(c *proxy.Config) { c.Limits = limits } }

func milvusPolicy(t testing.TB, deny ...string) *policy.Policy {
	p, err := policy.New(policy.Rules{Scheme: policy.DefaultScheme(), Deny: deny})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func anyPort(network, _ string) (net.Listener, error) { return net.Listen(network, "127.0.0.1:0") }

// dialLoopback keeps the addresses that tests make up away from DNS and the network.
func dialLoopback(ctx context.Context, network, address string) (net.Conn, error) {
	if !strings.HasPrefix(address, "127.0.0.1:") {
		return nil, errors.New("not a loopback address")
	}
	return new(net.Dialer).DialContext(ctx, network, address)
}

// launch does not wait for the server to be ready.
func launch(t testing.TB, broker string, options ...option) *gate {
	t.Helper()
	core, logs := observer.New(zap.WarnLevel)
	g := &gate{t: t, logs: logs}
	config := proxy.Config{
		Brokers: []string{broker}, Rules: proxy.Rules{Policy: milvusPolicy(t)}, Logger: zap.New(core),
		Listen: anyPort, Dial: dialLoopback,
		Audit: func(e proxy.Event) {
			g.mu.Lock()
			defer g.mu.Unlock()
			g.events = append(g.events, e)
		},
	}
	for _, apply := range options {
		apply(&config)
	}
	var err error
	if g.Server, err = proxy.Start(config); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(g.kill)
	return g
}

func start(t testing.TB, broker string, options ...option) *gate {
	t.Helper()
	g := launch(t, broker, options...)
	kt.Eventually(t, "readiness", g.isReady)
	return g
}

// startWithBroker puts a gate in front of a scripted broker.
func startWithBroker(t testing.TB, options ...option) (*gate, *kt.Broker) {
	t.Helper()
	broker := kt.NewBroker(t)
	return start(t, broker.Addr(), options...), broker
}

func (g *gate) kill() {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	_ = g.Shutdown(ctx)
}

func (g *gate) isReady() bool {
	select {
	case <-g.Ready():
		return true
	default:
		return false
	}
}

func (g *gate) dial() *kt.Client {
	g.t.Helper()
	return kt.Dial(g.t, g.Addr().String())
}

func (g *gate) dialBroker(id int32) *kt.Client {
	g.t.Helper()
	return kt.Dial(g.t, fmt.Sprintf("127.0.0.1:%d", g.portOf(id)))
}

func (g *gate) portOf(id int32) int32 {
	for _, b := range g.Status().Brokers {
		if b.ID == id {
			return int32(b.Port)
		}
	}
	return -1
}

// takeVerdicts returns "verdict reason topic" for each event since the last call.
func (g *gate) takeVerdicts() []string {
	g.mu.Lock()
	defer g.mu.Unlock()
	var verdicts []string
	for _, e := range g.events {
		verdicts = append(verdicts, strings.TrimSpace(fmt.Sprint(e.Verdict, " ", e.Reason, " ", e.Topic)))
	}
	g.events = nil
	return verdicts
}

func (g *gate) expectVerdicts(want ...string) {
	g.t.Helper()
	got := g.takeVerdicts()
	slices.Sort(got)
	slices.Sort(want)
	if !slices.Equal(got, want) {
		g.t.Errorf("audited %q, want %q", got, want)
	}
}

func (g *gate) warnings() []string {
	var lines []string
	for _, entry := range g.logs.All() {
		lines = append(lines, fmt.Sprint(entry.Message, ": ", entry.ContextMap()["error"]))
	}
	return lines
}

func (g *gate) awaitWarning(text string) {
	g.t.Helper()
	defer func() {
		if g.t.Failed() {
			g.t.Logf("the warnings were %q", g.warnings())
		}
	}()
	kt.Eventually(g.t, fmt.Sprintf("a warning with %q", text), func() bool {
		return slices.ContainsFunc(g.warnings(), func(line string) bool { return strings.Contains(line, text) })
	})
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}
