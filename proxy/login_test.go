package proxy_test

import (
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"

	kt "github.com/topicgate/topicgate/internal/kafkatest"
	"github.com/topicgate/topicgate/proxy"
)

const password = "open-sesame"

func ownLogin(c *proxy.Config) { c.SASL = plain.Auth{User: "milvus", Pass: password}.AsMechanism() }

// expireLogins has a broker serve only between a login and its expiry, as Kafka
// does, and counts the renewals. The broker's own clock is more lenient than
// what it announces, so that a busy machine does not fail the proxy.
func expireLogins(t *testing.T, broker *kt.Broker, lifetime time.Duration) (renewals *atomic.Int32) {
	var loggedIn sync.Map // connection to time; zero during a login
	renewals = new(atomic.Int32)
	broker.Handle(func(r kt.Request) kmsg.Response {
		since, known := loggedIn.Load(r.Conn)
		switch req := r.Request.(type) {
		case *kmsg.ApiVersionsRequest:
		case *kmsg.SASLHandshakeRequest:
			if known {
				equal(t, "that a renewal keeps Kafka's minimum interval", time.Since(since.(time.Time)) > time.Second, true)
				renewals.Add(1)
			}
			loggedIn.Store(r.Conn, time.Time{})
		case *kmsg.SASLAuthenticateRequest:
			equal(t, "the credentials", string(req.SASLAuthBytes), "\x00milvus\x00"+password)
			loggedIn.Store(r.Conn, time.Now())
			return &kmsg.SASLAuthenticateResponse{Version: req.Version, SessionLifetimeMillis: lifetime.Milliseconds()}
		default:
			if !known || time.Since(since.(time.Time)) > 5*lifetime {
				t.Errorf("%s arrived outside a login", kmsg.NameForKey(r.Key()))
			}
		}
		return broker.Answer(r)
	})
	return renewals
}

func TestTheProxyLogsInForAClientWithoutCredentials(t *testing.T) {
	cluster := newCluster(t, kfake.EnableSASL(), kfake.Superuser("SCRAM-SHA-512", "milvus", password))
	g := start(t, cluster.ListenAddrs()[0], func(c *proxy.Config) { c.SASL = scram.Auth{User: "milvus", Pass: password}.AsSha512Mechanism() })
	equal(t, "the error", newClient(g).ProduceSync(t.Context(), kgo.StringRecord("x")).FirstErr(), nil)
}

func TestRenewingALoginLosesAndReordersNothing(t *testing.T) {
	t.Parallel()
	broker := kt.NewBroker(t)
	renewals := expireLogins(t, broker, 2*time.Second)
	g := start(t, broker.Addr(), ownLogin)
	client := g.dial()
	round := []*kmsg.ProduceRequest{kt.Produce(7, 0, noise(10), dml0), kt.Produce(7, -1, noise(10), dml0), kt.Produce(7, -1, noise(70<<10), dml0)}
	var sent int32
	kt.Eventually(t, "two renewals", func() bool {
		for _, req := range round {
			sent = client.Send(req)
		}
		client.Receive(round[1], sent-1)
		client.Receive(round[2], sent)
		return renewals.Load() >= 2
	})

	var arrived int32
	for _, r := range broker.TakeRequests() {
		if r.Key() == kmsg.Produce.Int16() {
			equal(t, "that the next write arrived", string(r.Frame) == string(kt.Encode(round[arrived%3], arrived+1)), true)
			arrived++
		}
	}
	equal(t, "the writes upstream", arrived, sent)
}

func TestARenewalThatDoesNotSucceed(t *testing.T) {
	t.Parallel()
	broker := kt.NewBroker(t)
	expireLogins(t, broker, time.Second)
	refusing, hanging := start(t, broker.Addr(), ownLogin), start(t, broker.Addr(), ownLogin)
	refused, cut, write := refusing.dial(), hanging.dial(), kt.Produce(7, -1, nil, dml0)
	kt.Do[kmsg.Response](refused, write)
	kt.Do[kmsg.Response](cut, write)
	time.Sleep(1200 * time.Millisecond)
	broker.TakeRequests()

	broker.HandleKey(kmsg.SASLAuthenticate, refuseLogin)
	refused.Send(write)
	refused.ExpectClose()
	refusing.awaitWarning("re-authenticating: the broker refused the PLAIN login")
	equal(t, "requests upstream, which are the login's", len(broker.TakeRequests()), 2)

	var asked atomic.Bool
	broker.HandleKey(kmsg.SASLAuthenticate, func(kt.Request) kmsg.Response { asked.Store(true); return nil })
	cut.Send(write)
	kt.Eventually(t, "the renewal", asked.Load)
	hanging.kill()
	equal(t, "the warnings after a shutdown during a login", strings.Join(hanging.warnings(), "\n"), "")
}

func refuseLogin(r kt.Request) kmsg.Response {
	return &kmsg.SASLAuthenticateResponse{Version: r.GetVersion(), ErrorCode: 58, ErrorMessage: kmsg.StringPtr("not " + password)}
}
