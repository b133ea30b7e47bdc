package e2e

import (
	"crypto/rand"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/test/e2e/rig"
)

// A pod is the home of a gate that holds the credentials, with one topic on the shared Kafka.
// Its test fails if the gate prints any secret, even at debug level.
type pod struct {
	t        *testing.T
	kafka    *rig.Cluster
	prefix   prefix
	topic    string
	broker   string // the address of the listener that the gate uses
	dir      string
	settings rig.Settings
	secrets  []string
	issuer   *rig.Issuer // nil without client credentials
}

func newPod(t *testing.T, listener rig.Listener) *pod {
	t.Helper()
	kafka, name := sharedKafka(t), newPrefix()
	p := &pod{
		t: t, kafka: kafka, prefix: name, topic: name.dml(0), broker: kafka.Broker(1).AddrOf(listener),
		dir: t.TempDir(), settings: name.policy("enforce"),
	}
	kafka.CreateTopics(t, p.topic)
	maps.Copy(p.settings, rig.Settings{"kafka.brokers": p.broker, "kafka.sasl.mechanism": "", "log.level": "debug"})
	if listener.TLS != nil {
		p.trust(listener.TLS)
	}
	return p
}

// logins has, for each way to log in, what gives a pod working credentials.
var logins = map[string]func(*pod){
	"PLAIN":              func(p *pod) { p.usePassword("PLAIN", p.admit(tenant), tenant.Password()) },
	"SCRAM-SHA-256":      func(p *pod) { p.useSCRAM("SCRAM-SHA-256") },
	"SCRAM-SHA-512":      func(p *pod) { p.useSCRAM("SCRAM-SHA-512") },
	"token file":         func(p *pod) { p.useToken(rig.Token(p.admit(p.user()), time.Hour)) },
	"client credentials": func(p *pod) { p.useIssuer() },
}

// user returns a name that no other test uses.
func (p *pod) user() rig.User { return rig.User(p.prefix) }

// admit grants a user what Milvus needs.
func (p *pod) admit(user rig.User) rig.User {
	p.kafka.Allow(p.t, user, p.prefix.topics(), readWrite...)
	p.kafka.Allow(p.t, user, p.prefix.groups(), kmsg.ACLOperationRead)
	return user
}

func (p *pod) trust(authority *rig.Authority) {
	p.settings["kafka.tls.enabled"] = true
	p.mount("kafka.tls.ca_file", authority.Certificate())
}

func (p *pod) useCertificate(identity rig.Identity) {
	p.mount("kafka.tls.cert_file", identity.Certificate)
	p.mount("kafka.tls.key_file", identity.Key)
	// One line of the key, since a log would escape the line ends.
	p.secrets = append(p.secrets, strings.Split(identity.Key, "\n")[2])
}

func (p *pod) usePassword(mechanism string, user rig.User, password string) {
	p.settings["kafka.sasl.mechanism"], p.settings["kafka.sasl.username"] = mechanism, user
	p.mountSecret("kafka.sasl.password_file", password)
}

func (p *pod) useSCRAM(mechanism string) {
	password := rand.Text()
	p.kafka.SetSCRAMPassword(p.t, p.user(), password)
	p.usePassword(mechanism, p.admit(p.user()), password)
}

func (p *pod) useToken(token string) {
	p.settings["kafka.sasl.mechanism"] = "OAUTHBEARER"
	p.mountSecret("kafka.sasl.oauth.token_file", token)
}

// useIssuer takes tokens so short-lived that a test of session lifetimes outlasts the first.
func (p *pod) useIssuer() {
	p.issuer = rig.StartIssuer(p.t, p.admit(p.user()), 2*briefPort.SessionLifetime)
	maps.Copy(p.settings, rig.Settings{
		"kafka.sasl.mechanism": "OAUTHBEARER", "kafka.sasl.oauth.token_url": p.issuer.URL, "kafka.sasl.oauth.client_id": p.user(),
	})
	p.mountSecret("kafka.sasl.oauth.client_secret_file", p.issuer.ClientSecret)
}

func (p *pod) mountSecret(setting, secret string) {
	p.secrets = append(p.secrets, secret)
	p.mount(setting, secret+"\n")
}

// mount points a setting at a file with some text. A later call replaces the file in one step, as Kubernetes does.
func (p *pod) mount(setting, text string) {
	path := filepath.Join(p.dir, setting)
	require.NoError(p.t, os.WriteFile(path+".new", []byte(text), 0o600))
	require.NoError(p.t, os.Rename(path+".new", path))
	p.settings[setting] = path
}

func (p *pod) startGate() *rig.Gate {
	gate := p.launchGate()
	rig.Eventually(p.t, gate.CheckReady)
	return gate
}

func (p *pod) launchGate() *rig.Gate {
	gate := rig.LaunchGate(p.t, p.kafka, p.settings)
	p.t.Cleanup(func() {
		gate.Stop(p.t)
		if p.issuer != nil {
			p.secrets = append(p.secrets, p.issuer.Issued()...)
		}
		for _, secret := range p.secrets {
			assert.NotContains(p.t, gate.Printed(), secret)
		}
	})
	return gate
}
