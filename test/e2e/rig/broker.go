package rig

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// A Broker is one Kafka node. Each is a controller too, so a cluster of three survives the loss of any one.
type Broker struct {
	ID int32

	release   release
	dir       string
	ports     int
	listeners []Listener
	process   *Process // nil while killed
	log       Output
}

// Addr returns the address that the broker advertises to clients.
func (b *Broker) Addr() string { return loopback(b.ports + 1) }

// AddrOf returns the address of one of the listeners in the cluster's Options.
func (b *Broker) AddrOf(l Listener) string {
	return loopback(b.ports + 4 + slices.Index(b.listeners, l))
}

func (b *Broker) replicationAddr() string { return loopback(b.ports + 2) }
func (b *Broker) controllerAddr() string  { return loopback(b.ports + 3) }
func (b *Broker) configFile() string      { return filepath.Join(b.dir, "server.properties") }
func (b *Broker) dataDir() string         { return filepath.Join(b.dir, "data") }

// Kill ends the broker as a crash would.
func (b *Broker) Kill() {
	if b.process != nil {
		b.process.Kill()
		b.process = nil
	}
}

// Restart brings a killed broker back, with its data and its address.
func (b *Broker) Restart(t testing.TB) {
	t.Helper()
	require.NoError(t, b.start())
	require.NoError(t, b.awaitBrokers(1))
}

func (b *Broker) format(clusterID, properties string) error {
	if err := os.WriteFile(b.configFile(), []byte(properties), 0o600); err != nil {
		return err
	}
	return runToEnd(b.release.java("kafka.tools.StorageTool", "format", "--cluster-id="+clusterID, "--config", b.configFile()))
}

func (b *Broker) start() (err error) {
	cmd := b.release.java("kafka.Kafka", b.configFile())
	cmd.Stdout, cmd.Stderr = &b.log, &b.log
	b.process, err = Spawn(cmd)
	return err
}

// awaitBrokers waits until the broker serves clients and knows of at least n brokers.
func (b *Broker) awaitBrokers(n int) error {
	err := retry(func() error {
		if err := b.process.checkAlive(); err != nil {
			return err
		}
		metadata, err := b.ask(ListAll())
		if err != nil {
			return err
		}
		if known := len(metadata.(*kmsg.MetadataResponse).Brokers); known < n {
			return fmt.Errorf("knows %d of %d brokers", known, n)
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("broker %d: %w\n%s", b.ID, err, b.log.Tail())
	}
	return nil
}

// ask sends one request as the admin.
func (b *Broker) ask(request kmsg.Request) (kmsg.Response, error) {
	conn, err := connect(b.Addr(), Admin)
	if err != nil {
		return nil, err
	}
	defer conn.close()
	return conn.roundTrip(request)
}
