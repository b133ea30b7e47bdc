// Package upstream reaches the real cluster: it dials, speaks TLS, and holds
// the credentials. Every file is read when it is needed, so secrets and
// certificates rotate without a restart.
package upstream

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"syscall"

	"github.com/twmb/franz-go/pkg/sasl"
)

// Settings say where the cluster is and how to be let in.
type Settings struct {
	Brokers []string
	TLS     TLS
	SASL    SASL
}

// HoldsCredentials reports whether connections carry an identity of topicgate's own.
func (s Settings) HoldsCredentials() bool {
	return s.TLS.CertFile != "" || s.SASL.Mechanism != "" && s.SASL.Mechanism != Passthrough
}

// Cluster opens connections to brokers.
type Cluster struct {
	// Mechanism is topicgate's own login; nil if it has none.
	Mechanism sasl.Mechanism
	tls       *tlsDialer
}

// New reads every file once, so that a wrong path stops the start.
func New(s Settings) (*Cluster, error) {
	mechanism, err := s.SASL.mechanism()
	c := &Cluster{Mechanism: mechanism}
	if s.TLS.Enabled {
		c.tls = &tlsDialer{settings: s.TLS}
		_, tlsErr := c.tls.config()
		err = errors.Join(err, tlsErr)
	}
	return c, err
}

// Dial connects to one broker. Its errors name the likely cause and the fix.
func (c *Cluster) Dial(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := new(net.Dialer).DialContext(ctx, network, address)
	if err != nil {
		return nil, explainDial(err)
	}
	if c.tls == nil {
		return conn, nil
	}
	host, _, _ := net.SplitHostPort(address) // it was just dialled
	secured, err := c.tls.handshake(ctx, conn, cmp.Or(c.tls.settings.ServerName, host))
	if err != nil {
		_ = conn.Close()
	}
	return secured, err
}

func explainDial(err error) error {
	dns, _ := errors.AsType[*net.DNSError](err)
	timeout, _ := errors.AsType[net.Error](err)
	switch {
	case dns != nil && dns.IsNotFound:
		return fmt.Errorf("name not found: check kafka.brokers and the brokers' advertised listeners (%w)", err)
	case dns != nil:
		return fmt.Errorf("name not found, because DNS does not answer (%w)", err)
	case errors.Is(err, syscall.ECONNREFUSED):
		return fmt.Errorf("refused: the broker is down, or the port in kafka.brokers is wrong (%w)", err)
	case timeout != nil && timeout.Timeout():
		return fmt.Errorf("no answer within limits.dial_timeout: the host is down, or a firewall is in the way (%w)", err)
	}
	return err
}
