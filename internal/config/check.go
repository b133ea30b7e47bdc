package config

import (
	"errors"
	"fmt"
	"slices"

	"github.com/topicgate/topicgate/internal/upstream"
)

// checkTogether finds the settings that contradict each other.
func (c *Config) checkTogether() error {
	problems := []error{c.checkTLS(), c.checkSASL()}
	if c.Limits.BufferedBytes < max(c.Limits.ProduceBytes, c.Limits.RequestBytes) {
		problems = append(problems, c.invalid("limits.buffered_bytes", "at least limits.produce_bytes and limits.request_bytes"))
	}
	return errors.Join(problems...)
}

// RequireBrokers is for the commands that talk to the cluster.
func (c *Config) RequireBrokers() error {
	if len(c.Kafka.Brokers) == 0 {
		return c.invalid("kafka.brokers", "the cluster's address, as in --brokers kafka:9092 or TOPICGATE_KAFKA_BROKERS")
	}
	return nil
}

// CheckServing holds the further conditions for running the sidecar.
func (c *Config) CheckServing() error { return errors.Join(c.CheckPorts(), c.RequireBrokers()) }

// CheckPorts holds the conditions for opening the Kafka ports.
func (c *Config) CheckPorts() error {
	host, port, _ := splitAddress(c.Listen.Address)
	isSelf := func(broker string) bool {
		brokerHost, brokerPort, _ := splitAddress(broker)
		return brokerPort == port && (brokerHost == host || brokerHost == "localhost" && isLoopback(host) || isLoopback(brokerHost) && isWildcard(host))
	}
	switch {
	case isWildcard(host) && c.Listen.AdvertisedHost == "":
		return c.invalid("listen.advertised_host", "the host that clients dial, since listen.address is a wildcard")
	case !isLoopback(host) && c.Kafka.HoldsCredentials() && !c.Listen.LendCredentials:
		return c.invalid("listen.address", "a loopback address: whoever reaches this port acts with topicgate's Kafka credentials; "+
			"if that is meant, set listen.lend_credentials to true")
	case slices.ContainsFunc(c.Kafka.Brokers, isSelf):
		return c.invalid("kafka.brokers", "the real cluster, not topicgate's own listen.address")
	}
	return nil
}

func (c *Config) has(key string) bool { return c.values[key].Text != "" }

// unused refuses settings that would have no effect, since whoever gave them
// believes in a protection that is not there.
func (c *Config) unused(key, expected string, others ...string) error {
	if at := slices.IndexFunc(others, c.has); at >= 0 {
		return c.invalid(key, fmt.Sprintf("%s, since %s is set", expected, others[at]))
	}
	return nil
}

func (c *Config) exactlyOne(key, other string) error {
	switch {
	case c.has(key) && c.has(other):
		return c.invalid(key, "this or "+other+", not both")
	case !c.has(key) && !c.has(other):
		return c.invalid(key, fmt.Sprintf("this or %s, since kafka.sasl.mechanism is %s", other, c.Kafka.SASL.Mechanism))
	}
	return nil
}

func (c *Config) checkTLS() error {
	const cert, key = "kafka.tls.cert_file", "kafka.tls.key_file"
	switch {
	case !c.Kafka.TLS.Enabled:
		return c.unused("kafka.tls.enabled", "true", "kafka.tls.ca_file", cert, key, "kafka.tls.server_name")
	case !c.has(cert):
		return c.unused(cert, "a certificate", key)
	case !c.has(key):
		return c.unused(key, "a key", cert)
	}
	return nil
}

func (c *Config) checkSASL() error {
	const sasl, oauth = "kafka.sasl.", "kafka.sasl.oauth."
	notForPasswords := c.unused(sasl+"mechanism", upstream.OAuthBearer, oauth+"token_file", oauth+"token_url")
	notForTokens := c.unused(sasl+"mechanism", "PLAIN, SCRAM-SHA-256 or SCRAM-SHA-512",
		sasl+"username", sasl+"username_file", sasl+"password", sasl+"password_file")

	switch c.Kafka.SASL.Mechanism {
	case "", upstream.Passthrough:
		return errors.Join(notForPasswords, notForTokens)
	case upstream.OAuthBearer:
		problems := []error{notForTokens, c.exactlyOne(oauth+"token_file", oauth+"token_url")}
		if c.has(oauth + "token_url") {
			problems = append(problems, c.exactlyOne(oauth+"client_secret_file", oauth+"client_secret"))
		}
		if !c.has(oauth + "client_id") {
			problems = append(problems, c.unused(oauth+"client_id", "a client id", oauth+"token_url"))
		}
		return errors.Join(problems...)
	}
	return errors.Join(notForPasswords, c.exactlyOne(sasl+"username", sasl+"username_file"), c.exactlyOne(sasl+"password_file", sasl+"password"))
}
