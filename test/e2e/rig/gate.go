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
	settings   Settings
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
	g := LaunchGate(t, kafka, settings)
	Eventually(t, g.CheckReady)
	return g
}

// LaunchGate is StartGate without the wait, for a gate that may never be ready.
func LaunchGate(t testing.TB, kafka *Cluster, settings Settings) *Gate {
	t.Helper()
	ports, err := reservePorts()
	require.NoError(t, err)
	require.Less(t, len(kafka.Brokers), blockSize-2, "too many brokers for one block of ports")
	g := &Gate{ports: ports, configFile: filepath.Join(t.TempDir(), "topicgate.yaml")}

	var brokers []string
	for _, b := range kafka.Brokers {
		brokers = append(brokers, b.Addr())
	}
	g.settings = Settings{
		"listen.address":          g.Addr(),
		"listen.broker_port_base": g.ports,
		"admin.address":           g.adminAddr(),
		"kafka.brokers":           brokers,
		"kafka.sasl.mechanism":    "passthrough",
	}
	g.Configure(t, settings)

	g.stdout.ShowOnFailure(t, "topicgate's audit log")
	g.stderr.ShowOnFailure(t, "topicgate's diagnostics")
	t.Cleanup(func() { g.Stop(t) })
	g.launch(t)
	return g
}

// Addr returns the address to bootstrap from.
func (g *Gate) Addr() string { return loopback(g.ports + blockSize - 1) }

// BrokerPort returns the port where the gate must serve a broker.
func (g *Gate) BrokerPort(id int32) int32 { return int32(g.ports) + id }

// BrokerAddr returns the address with that port.
func (g *Gate) BrokerAddr(id int32) string { return loopback(int(g.BrokerPort(id))) }

func (g *Gate) adminAddr() string { return loopback(g.ports + blockSize - 2) }

// Log returns the diagnostics of all the gate's runs.
func (g *Gate) Log() *Output { return &g.stderr }

// Printed returns all that the gate wrote to either stream.
func (g *Gate) Printed() string { return g.stdout.String() + g.stderr.String() }

// Configure changes some settings in the gate's file.
func (g *Gate) Configure(t testing.TB, changes Settings) {
	t.Helper()
	maps.Copy(g.settings, changes)
	require.NoError(t, g.settings.writeFile(g.configFile))
}

// Start starts a stopped gate, with the same settings, and waits until it is ready.
func (g *Gate) Start(t testing.TB) {
	t.Helper()
	g.launch(t)
	Eventually(t, g.CheckReady)
}

func (g *Gate) launch(t testing.TB) {
	t.Helper()
	cmd, err := gateCommand("serve", "--config", g.configFile)
	require.NoError(t, err)
	cmd.Stdout, cmd.Stderr = &g.stdout, &g.stderr
	g.process, err = Spawn(cmd)
	require.NoError(t, err)
}

// Stop sends SIGTERM and expects exit code 0. The audit log is complete afterwards.
func (g *Gate) Stop(t testing.TB) {
	t.Helper()
	if g.process != nil {
		assert.NoError(t, g.process.stop(syscall.SIGTERM), "stopping topicgate")
		g.process = nil
	}
}

// Kill ends the gate as a crash would. It must have been running until then.
func (g *Gate) Kill(t testing.TB) {
	t.Helper()
	require.NoError(t, g.process.checkAlive())
	g.process.Kill()
	g.process = nil
}

// CheckReady asks the gate's readiness probe.
func (g *Gate) CheckReady() error { return g.probe("/readyz") }

// CheckLive asks its liveness probe.
func (g *Gate) CheckLive() error { return g.probe("/livez") }

func (g *Gate) probe(path string) error {
	if err := g.process.checkAlive(); err != nil {
		return fmt.Errorf("topicgate %w", err)
	}
	client := http.Client{Timeout: Patience}
	response, err := client.Get("http://" + g.adminAddr() + path)
	if err != nil {
		return err
	}
	_ = response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s: %s", path, response.Status)
	}
	return nil
}
