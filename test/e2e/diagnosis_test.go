package e2e

import (
	"crypto/rand"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/topicgate/topicgate/test/e2e/rig"
)

func TestLogNamesWhyKafkaTurnsTheGateAway(t *testing.T) {
	t.Parallel()
	const wrongCredentials = "wrong user name, password or token"
	mistakes := map[string]struct {
		listener rig.Listener
		make     func(*pod)
		cause    string
		setting  string
	}{
		"TLS expected": {
			tlsPort, func(p *pod) { p.settings["kafka.tls.enabled"], p.settings["kafka.tls.ca_file"] = false, "" },
			"the broker expects TLS", "kafka.tls.enabled",
		},
		"TLS not expected": {
			openPort, func(p *pod) { p.trust(authority) },
			"TLS not expected", "kafka.tls.enabled",
		},
		"unknown CA": {
			tlsPort, func(p *pod) { p.trust(rig.NewAuthority()) },
			"unknown CA", "kafka.tls.ca_file",
		},
		"missing client certificate": {
			mutualPort, func(*pod) {},
			"client certificate", "kafka.tls.cert_file",
		},
		"client certificate of another CA": {
			mutualPort, func(p *pod) { p.useCertificate(rig.NewAuthority().Issue(tenant)) },
			"client certificate", "kafka.tls.cert_file",
		},
		"wrong PLAIN password": {
			loginPort, func(p *pod) { p.usePassword("PLAIN", tenant, rand.Text()) },
			wrongCredentials, "kafka.sasl",
		},
		"wrong SCRAM password": {
			loginPort, func(p *pod) { p.useSCRAM("SCRAM-SHA-512"); p.mountSecret("kafka.sasl.password_file", rand.Text()) },
			wrongCredentials, "kafka.sasl",
		},
		"expired token": {
			loginPort, func(p *pod) { p.useToken(rig.Token(tenant, -time.Hour)) },
			wrongCredentials, "kafka.sasl",
		},
		"wrong client secret": {
			loginPort, func(p *pod) { p.useIssuer(); p.mountSecret("kafka.sasl.oauth.client_secret_file", rand.Text()) },
			"the token endpoint answers with status 401", "kafka.sasl.oauth",
		},
		"login expected": {
			loginPort, func(*pod) {},
			"expect a login", "kafka.sasl.mechanism",
		},
		"login not expected": {
			openPort, logins["PLAIN"],
			"expects no login", "kafka.sasl.mechanism",
		},
	}
	for name, mistake := range mistakes {
		t.Run(name, func(t *testing.T) {
			pod := newPod(t, mistake.listener)
			mistake.make(pod)
			gate := pod.launchGate()

			complaint := gate.Log().Await(t, "waiting for Kafka")
			t.Log(complaint)
			require.Contains(t, complaint, mistake.cause)
			require.Contains(t, complaint, mistake.setting)
			rig.Eventually(t, gate.CheckLive)
			require.ErrorContains(t, gate.CheckReady(), "503")
		})
	}
}
