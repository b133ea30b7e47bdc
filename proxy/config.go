package proxy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"time"

	"github.com/twmb/franz-go/pkg/sasl"
	"go.uber.org/zap"

	"github.com/topicgate/topicgate/policy"
)

// The defaults of Config.
const (
	DefaultAddress        = "127.0.0.1:19092"
	DefaultBrokerPortBase = 24000
	DefaultProbeInterval  = 10 * time.Second
)

// Config describes a Server. Only Brokers and Rules.Policy are required.
type Config struct {
	// Address is the bootstrap address that clients are given. Each broker is
	// served on a further port of the same host.
	Address string
	// AdvertisedHost is the host that clients are told to dial. It defaults to
	// the host of Address, and is required if that is a wildcard.
	AdvertisedHost string
	// BrokerPortBase puts broker N on port base+N, and from N = 5000 on port
	// base+5000+(N mod 1999). BrokerPorts overrides that by broker id.
	BrokerPortBase int
	BrokerPorts    map[int32]int

	// Brokers are the real cluster's bootstrap addresses.
	Brokers []string
	// SASL, if set, logs every upstream connection in, so that clients need no
	// credentials. With PassthroughSASL clients log in themselves instead.
	SASL            sasl.Mechanism
	PassthroughSASL bool
	// ProbeInterval is how often the server checks on the cluster by itself.
	ProbeInterval time.Duration

	Rules  Rules
	Limits Limits

	// Audit receives every refusal, and each allowed use on first sight. It is
	// called concurrently in the path of requests, and must not block.
	Audit func(Event)
	// Logger receives diagnostics.
	Logger *zap.Logger

	// Dial connects to a broker, with TLS if that is wanted. Listen binds a
	// port. Both default to plain TCP.
	Dial   func(ctx context.Context, network, address string) (net.Conn, error)
	Listen func(network, address string) (net.Listener, error)
}

// Mode says what becomes of a request that the policy refuses.
type Mode string

// The modes. Any other value enforces.
const (
	Enforce Mode = "enforce"
	Audit   Mode = "audit" // forward it, and report what Enforce would have done
)

// Rules are the part of a Config that can change while the server runs.
type Rules struct {
	// Policy decides on topic names. Nil denies them all.
	Policy *policy.Policy
	Mode   Mode
	// DenyAsInvalidTopic refuses a name with INVALID_TOPIC_EXCEPTION, on which
	// consumers fail at once, in place of TOPIC_AUTHORIZATION_FAILED.
	DenyAsInvalidTopic bool
	// CreateExistingFails answers the CreateTopics of a provisioned topic with
	// TOPIC_ALREADY_EXISTS in place of success.
	CreateExistingFails bool
}

func (c Config) withDefaults() (Config, error) {
	c.Address = cmp.Or(c.Address, DefaultAddress)
	c.BrokerPortBase = cmp.Or(c.BrokerPortBase, DefaultBrokerPortBase)
	c.ProbeInterval = cmp.Or(c.ProbeInterval, DefaultProbeInterval)
	c.Limits = c.Limits.withDefaults()
	c.Logger = cmp.Or(c.Logger, zap.NewNop())
	if c.Audit == nil {
		c.Audit = func(Event) {}
	}
	if c.Dial == nil {
		c.Dial = new(net.Dialer).DialContext
	}
	if c.Listen == nil {
		c.Listen = net.Listen
	}

	host, _, err := net.SplitHostPort(c.Address)
	if err != nil {
		return c, fmt.Errorf("listen address: %w", err)
	}
	c.AdvertisedHost = cmp.Or(c.AdvertisedHost, host)
	switch {
	case c.AdvertisedHost == "" || net.ParseIP(c.AdvertisedHost).IsUnspecified():
		return c, errors.New("clients cannot dial a wildcard address: set an advertised host")
	case len(c.Brokers) == 0:
		return c, errors.New("no brokers are given")
	case c.SASL != nil && c.PassthroughSASL:
		return c, errors.New("either the server logs in or its clients do, not both")
	}
	return c, c.Limits.validate()
}
