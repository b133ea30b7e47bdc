package proxy_test

import (
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	kt "github.com/topicgate/topicgate/internal/kafkatest"
	"github.com/topicgate/topicgate/proxy"
)

func TestTheMonitorSaysWhyItWaitsAndRecovers(t *testing.T) {
	answer := func(resp kmsg.Response) kt.Handler {
		return func(r kt.Request) kmsg.Response { resp.SetVersion(r.GetVersion()); return resp }
	}
	hangUpAfter := func(data ...byte) kt.Handler {
		return func(r kt.Request) kmsg.Response { _, _ = r.Conn.Write(data); _ = r.Conn.Close(); return nil }
	}
	for _, tc := range []struct {
		explanation string
		login       option
		key         kmsg.Key
		handler     kt.Handler
	}{
		{"it seems to expect a login: set kafka.sasl.mechanism", enforceMode, kmsg.Metadata, hangUpAfter()},
		{"the broker expects TLS: set kafka.tls.enabled", enforceMode, kmsg.ApiVersions, hangUpAfter(0x15, 3, 3, 0, 2, 2, 80)},
		{"if it expects TLS, set kafka.tls.enabled", enforceMode, kmsg.ApiVersions, hangUpAfter()},
		{"no common API version", enforceMode, kmsg.ApiVersions,
			answer(&kmsg.ApiVersionsResponse{ApiKeys: []kmsg.ApiVersionsResponseApiKey{{ApiKey: 3, MaxVersion: 3}}})},
		{"lists no brokers", enforceMode, kmsg.Metadata, answer(&kmsg.MetadataResponse{})},
		{"expects no login", ownLogin, kmsg.SASLHandshake, answer(&kmsg.SASLHandshakeResponse{ErrorCode: 34})},
		{`offers ["GSSAPI"], not PLAIN`, ownLogin, kmsg.SASLHandshake,
			answer(&kmsg.SASLHandshakeResponse{ErrorCode: 33, SupportedMechanisms: []string{"GSSAPI"}})},
		{"wrong user name, password", ownLogin, kmsg.SASLAuthenticate, refuseLogin},
	} {
		t.Run(tc.explanation, func(t *testing.T) {
			broker := kt.NewBroker(t)
			broker.HandleKey(tc.key, tc.handler)
			g := launch(t, broker.Addr(), tc.login, func(c *proxy.Config) { c.ProbeInterval = 10 * time.Millisecond })
			g.awaitWarning(tc.explanation)
			equal(t, "readiness", g.isReady(), false)
			equal(t, "that the password is logged", strings.Contains(strings.Join(g.warnings(), ""), password), false)

			broker.Handle(broker.Answer)
			kt.Eventually(t, "readiness", g.isReady)
			broker.HandleKey(tc.key, tc.handler)
			kt.Eventually(t, "Kafka to count as down", func() bool { return !g.Status().KafkaUp })
			equal(t, "readiness without Kafka", g.isReady(), true)
		})
	}
}
