package rig

import (
	"cmp"
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"os"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kmsg"
	"golang.org/x/sync/errgroup"
)

// Options describe a cluster. The zero value is one broker with auto-creation on,
// SASL PLAIN and the standard authorizer, which knows only Admin.
type Options struct {
	Version    string // of Kafka; default $E2E_KAFKA_VERSION, else KafkaVersion
	Brokers    int    // default 1
	Users      []User
	Listeners  []Listener        // beside CLIENT, up to six
	Properties map[string]string // set on every broker, over the defaults; the listener for clients is CLIENT
}

// A Cluster is a running Apache Kafka in KRaft mode.
type Cluster struct {
	Brokers []*Broker // with ids from 1

	major int
}

// StartCluster starts a cluster that lives as long as the test.
func StartCluster(t testing.TB, options Options) *Cluster {
	t.Helper()
	c, err := startCluster(options)
	require.NoError(t, err)
	t.Cleanup(c.kill)
	c.showLogsOnFailure(t)
	return c
}

// SharedCluster returns a function that gives each test the same cluster, started on first use.
// A JVM takes seconds to start, so tests that can keep to names of their own should share one.
func SharedCluster(options Options) func(testing.TB) *Cluster {
	start := sync.OnceValues(func() (*Cluster, error) { return startCluster(options) })
	return func(t testing.TB) *Cluster {
		t.Helper()
		c, err := start()
		require.NoError(t, err)
		c.showLogsOnFailure(t)
		return c
	}
}

// Addr returns an address to bootstrap from.
func (c *Cluster) Addr() string { return c.running()[0].Addr() }

// Major returns the first number of the cluster's Kafka version.
func (c *Cluster) Major() int { return c.major }

// Broker returns the broker with an id.
func (c *Cluster) Broker(id int32) *Broker { return c.Brokers[id-1] }

// AwaitBrokers waits until every broker knows of all the others.
func (c *Cluster) AwaitBrokers(t testing.TB) {
	t.Helper()
	for _, b := range c.Brokers {
		require.NoError(t, b.awaitBrokers(len(c.Brokers)))
	}
}

func startCluster(options Options) (*Cluster, error) {
	c, err := newCluster(options)
	if err != nil {
		return nil, err
	}
	clusterID := newClusterID()
	var group errgroup.Group
	for _, b := range c.Brokers {
		group.Go(func() error {
			if err := b.format(clusterID, c.properties(b, options)); err != nil {
				return err
			}
			if err := b.start(); err != nil {
				return err
			}
			return b.awaitBrokers(len(c.Brokers))
		})
	}
	if err := group.Wait(); err != nil {
		c.kill()
		return nil, err
	}
	return c, nil
}

func newCluster(options Options) (*Cluster, error) {
	c, version := new(Cluster), cmp.Or(options.Version, os.Getenv(versionVariable), KafkaVersion)
	if _, err := fmt.Sscanf(version, "%d.", &c.major); err != nil {
		return nil, fmt.Errorf("%q is no version of Kafka: %w", version, err)
	}
	jars, err := fetchRelease(version)
	if err != nil {
		return nil, err
	}
	for i := range cmp.Or(options.Brokers, 1) {
		b := &Broker{ID: int32(i + 1), release: jars, listeners: options.Listeners}
		if b.dir, err = os.MkdirTemp(runDir, "broker-"); err != nil {
			return nil, err
		}
		if b.ports, err = reservePorts(); err != nil {
			return nil, err
		}
		c.Brokers = append(c.Brokers, b)
	}
	return c, nil
}

func newClusterID() string {
	return base64.RawURLEncoding.EncodeToString([]byte(rand.Text()[:16]))
}

// running returns the brokers that the test has not killed.
func (c *Cluster) running() []*Broker {
	return slices.DeleteFunc(slices.Clone(c.Brokers), func(b *Broker) bool { return b.process == nil })
}

// ask sends one request as the admin, to any broker.
func (c *Cluster) ask(t testing.TB, request kmsg.Request) kmsg.Response {
	t.Helper()
	response, err := c.running()[0].ask(request)
	require.NoError(t, err)
	return response
}

func (c *Cluster) replicas() int { return min(len(c.Brokers), 3) }

func (c *Cluster) kill() {
	for _, b := range c.Brokers {
		b.Kill()
	}
}

func (c *Cluster) showLogsOnFailure(t testing.TB) {
	for _, b := range c.Brokers {
		b.log.ShowOnFailure(t, fmt.Sprintf("broker %d", b.ID))
	}
}
