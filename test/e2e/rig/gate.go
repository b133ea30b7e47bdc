package rig

import (
	"fmt"
	"maps"
	"net/http"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A Gate is a running `topicgate serve`.
type Gate struct {
	ports      int // brokers are served from the start of this block, bootstrap and admin at its end
	configFile string
	process    *Process // nil while stopped
	stdout     Output
	stderr     Output
}

// StartGate starts topicgate in front of a cluster and waits until it is ready.
// Clients' logins pass through unless settings say otherwise.
// At its end the test fails unless the gate is still running and exits with 0 on SIGTERM.
func StartGate(t testing.TB, kafka *Cluster, settings Settings) *Gate {
	t.Helper()
	ports, err := reservePorts()
	require.NoError(t, err)
	require.Less(t, len(kafka.Brokers), blockSize-2, "too many brokers for one block of ports")
	g := &Gate{ports: ports, configFile: filepath.Join(t.TempDir(), "topicgate.yaml")}

	var brokers []string
	for _, b := range kafka.Brokers {
		brokers = append(brokers, b.Addr())
	}
	all := Settings{
		"listen.address":          g.Addr(),
		"listen.broker_port_base": g.ports,
		"admin.address":           g.adminAddr(),
		"kafka.brokers":           brokers,
		"kafka.sasl.mechanism":    "passthrough",
	}
	maps.Copy(all, settings)
	require.NoError(t, all.writeFile(g.configFile))

	g.stdout.ShowOnFailure(t, "topicgate's audit log")
	g.stderr.ShowOnFailure(t, "topicgate's diagnostics")
	t.Cleanup(func() { g.Stop(t) })
	g.Start(t)
	return g
}

// Addr returns the address to bootstrap from.
func (g *Gate) Addr() string { return loopback(g.ports + blockSize - 1) }

// BrokerPort returns the port where the gate must serve a broker.
func (g *Gate) BrokerPort(id int32) int32 { return int32(g.ports) + id }

// BrokerAddr returns the address with that port.
func (g *Gate) BrokerAddr(id int32) string { return loopback(int(g.BrokerPort(id))) }

func (g *Gate) adminAddr() string { return loopback(g.ports + blockSize - 2) }

// Start starts a stopped gate, with the same settings, and waits until it is ready.
func (g *Gate) Start(t testing.TB) {
	t.Helper()
	cmd, err := gateCommand("serve", "--config", g.configFile)
	require.NoError(t, err)
	cmd.Stdout, cmd.Stderr = &g.stdout, &g.stderr
	g.process, err = Spawn(cmd)
	require.NoError(t, err)
	Eventually(t, g.checkReady)
}

// Stop sends SIGTERM and expects exit code 0. The audit log is complete afterwards.
func (g *Gate) Stop(t testing.TB) {
	t.Helper()
	if g.process != nil {
		assert.NoError(t, g.process.stop(syscall.SIGTERM), "stopping topicgate")
		g.process = nil
	}
}

func (g *Gate) checkReady() error {
	if err := g.process.checkAlive(); err != nil {
		return fmt.Errorf("topicgate %w", err)
	}
	client := http.Client{Timeout: Patience}
	response, err := client.Get("http://" + g.adminAddr() + "/readyz")
	if err != nil {
		return err
	}
	_ = response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("/readyz: %s", response.Status)
	}
	return nil
}
