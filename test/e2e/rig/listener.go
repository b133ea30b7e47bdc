package rig

import (
	"maps"
	"strconv"
	"strings"
	"time"
)

// A Listener is a further port for clients on every broker. With only a name it is open to all, in plaintext.
type Listener struct {
	Name            string
	TLS             *Authority    // signs the broker's certificate
	Mutual          bool          // demands a certificate from the same authority, whose common name is the user
	SASL            bool          // demands a login by PLAIN, SCRAM (see SetSCRAMPassword) or OAUTHBEARER (see Token)
	SessionLifetime time.Duration // of a login; zero for no limit
}

func (l Listener) protocol() string {
	transport := "PLAINTEXT"
	if l.TLS != nil {
		transport = "SSL"
	}
	if l.SASL {
		return "SASL_" + transport
	}
	return transport
}

// addTo adds the listener to a broker's properties.
func (l Listener) addTo(properties map[string]string, addr string, users []User) {
	properties["listeners"] += "," + l.Name + "://" + addr
	properties["advertised.listeners"] += "," + l.Name + "://" + addr
	properties["listener.security.protocol.map"] += "," + l.Name + ":" + l.protocol()

	own := map[string]string{}
	if l.TLS != nil {
		maps.Copy(own, l.tlsProperties())
	}
	if l.SASL {
		maps.Copy(own, l.saslProperties(users))
	}
	for key, value := range own {
		properties["listener.name."+strings.ToLower(l.Name)+"."+key] = value
	}
}

func (l Listener) tlsProperties() map[string]string {
	broker, clientAuth := l.TLS.Issue("broker"), "none"
	if l.Mutual {
		clientAuth = "required"
	}
	return map[string]string{
		"ssl.keystore.type":              "PEM",
		"ssl.keystore.certificate.chain": broker.Certificate,
		"ssl.keystore.key":               broker.Key,
		"ssl.truststore.type":            "PEM",
		"ssl.truststore.certificates":    l.TLS.Certificate(),
		"ssl.client.auth":                clientAuth,
		"ssl.principal.mapping.rules":    "RULE:^CN=(.*)$/$1/",
	}
}

func (l Listener) saslProperties(users []User) map[string]string {
	const scram = "org.apache.kafka.common.security.scram.ScramLoginModule required;"
	return map[string]string{
		"sasl.enabled.mechanisms":        "PLAIN,SCRAM-SHA-256,SCRAM-SHA-512,OAUTHBEARER",
		"plain.sasl.jaas.config":         plainLogins(users),
		"scram-sha-256.sasl.jaas.config": scram,
		"scram-sha-512.sasl.jaas.config": scram,
		"oauthbearer.sasl.jaas.config":   `org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule required unsecuredLoginStringClaim_sub="broker";`,
		"connections.max.reauth.ms":      strconv.FormatInt(l.SessionLifetime.Milliseconds(), 10),
	}
}
