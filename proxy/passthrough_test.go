package proxy_test

import (
	"testing"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/sasl/scram"

	kt "github.com/topicgate/topicgate/internal/kafkatest"
)

func TestAClientsOwnLoginPassesThrough(t *testing.T) {
	cluster := newCluster(t, kfake.EnableSASL(), kfake.Superuser("SCRAM-SHA-256", "milvus", "right"))
	g := start(t, cluster.ListenAddrs()[0], passthrough)
	as := func(password string) *kgo.Client {
		return newClient(g, kgo.SASL(scram.Auth{User: "milvus", Pass: password}.AsSha256Mechanism()), kgo.RequestRetries(0))
	}
	equal(t, "the error with the right password", as("right").ProduceSync(t.Context(), kgo.StringRecord("x")).FirstErr(), nil)
	if as("wrong").Ping(t.Context()) == nil {
		t.Error("a wrong password was let in")
	}
}

func TestNothingIsInjectedOrAnsweredBeforeALogin(t *testing.T) {
	g, broker := startWithBroker(t, passthrough)
	client := g.dial()
	kt.Do[*kmsg.ApiVersionsResponse](client, &kmsg.ApiVersionsRequest{})
	kt.Do[*kmsg.SASLHandshakeResponse](client, &kmsg.SASLHandshakeRequest{Version: 1, Mechanism: "PLAIN"})
	client.Send(&kmsg.DeleteTopicsRequest{TopicNames: []string{dml0}})
	client.ExpectClose()
	g.awaitWarning("without logging in")
	equal(t, "requests upstream", len(broker.TakeRequests()), 2)
}

func TestHalfALoginGetsNoLocalAnswer(t *testing.T) {
	g, broker := startWithBroker(t, passthrough)
	broker.HandleKey(kmsg.Metadata, func(r kt.Request) kmsg.Response { _ = r.Conn.Close(); return nil })
	client := g.dial()
	kt.Do[*kmsg.SASLAuthenticateResponse](client, &kmsg.SASLAuthenticateRequest{})
	client.Send(&kmsg.DeleteTopicsRequest{TopicNames: []string{dml0}})
	client.ExpectClose()
}

func TestARefusedLoginReachesTheClientThoughTheBrokerCloses(t *testing.T) {
	g, broker := startWithBroker(t, passthrough)
	broker.HandleKey(kmsg.SASLAuthenticate, func(r kt.Request) kmsg.Response {
		_, _ = r.Conn.Write(kt.EncodeResponse(&kmsg.SASLAuthenticateResponse{ErrorCode: 58}, r.Correlation))
		_ = r.Conn.Close()
		return nil
	})
	for range 20 {
		equal(t, "the error code", kt.Do[*kmsg.SASLAuthenticateResponse](g.dial(), &kmsg.SASLAuthenticateRequest{}).ErrorCode, 58)
	}
	g.awaitWarning("refused the client's own login")
}

func TestTheRawTunnelOfHandshakeVersionZeroIsRefused(t *testing.T) {
	g, broker := startWithBroker(t, passthrough)
	client := g.dial()
	client.Send(&kmsg.SASLHandshakeRequest{Mechanism: "PLAIN"})
	client.ExpectClose()
	equal(t, "requests upstream", len(broker.TakeRequests()), 0)
}

func TestAClientThatTriesSASLIsToldOfTheSetting(t *testing.T) {
	g, broker := startWithBroker(t)
	resp := kt.Do[*kmsg.SASLHandshakeResponse](g.dial(), &kmsg.SASLHandshakeRequest{Version: 1, Mechanism: "PLAIN"})
	equal(t, "the error code", resp.ErrorCode, 34)
	g.awaitWarning("kafka.sasl.mechanism is not passthrough")
	equal(t, "requests upstream", len(broker.TakeRequests()), 0)
}
