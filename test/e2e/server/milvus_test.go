//go:build linux && amd64

package server

import (
	"fmt"
	"maps"
	"net"
	"net/http"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/topicgate/topicgate/test/e2e/rig"
)

// channels differs from the default, so a policy that ignored Milvus's file would plan other topics.
const channels = 4

// milvusConfig has YAML values by their dotted keys.
type milvusConfig map[string]string

// A milvus is a standalone server with its files. Its ports are fixed, so one runs at a time.
type milvus struct {
	python  string
	dir     string
	process *rig.Process
	log     rig.Output
}

// newMilvus configures a server that has no credentials for Kafka.
func newMilvus(t *testing.T, r release, cluster string) *milvus {
	t.Helper()
	config := milvusConfig{
		"kafka.brokerList":              gateAddr,
		"common.chanNamePrefix.cluster": cluster,
		"rootCoord.dmlChannelNum":       strconv.Itoa(channels),
		"common.session.ttl":            "20", // how long a restarted server waits for the one that crashed
		"log.stdout":                    "true",
		"queryCoord.checkInterval":      "1000", // 2.2 would wait 10 s before it loads a collection
	}
	maps.Copy(config, r.config)

	m := &milvus{python: r.python(t), dir: t.TempDir()}
	configure := exec.Command(m.python, "testdata/configure.py", m.dir)
	for key, value := range config {
		configure.Args = append(configure.Args, key+"="+value)
	}
	require.NoError(t, rig.Exec(t, configure).Err())
	m.log.ShowOnFailure(t, "Milvus")
	return m
}

func (m *milvus) configFile() string { return filepath.Join(m.dir, "configs", "milvus.yaml") }

func (m *milvus) start(t *testing.T) {
	t.Helper()
	bin := filepath.Join(m.dir, "bin")
	cmd := exec.Command(filepath.Join(bin, "milvus"), "run", "standalone")
	cmd.Env = []string{ // Milvus takes any variable for a setting, so it inherits none
		"DEPLOY_MODE=STANDALONE", "LD_LIBRARY_PATH=" + bin,
		"OMP_WAIT_POLICY=passive", "OPENBLAS_NUM_THREADS=1", // spinning threads would starve the broker
	}
	cmd.Dir, cmd.Stdout, cmd.Stderr = m.dir, &m.log, &m.log
	var err error
	m.process, err = rig.Spawn(cmd)
	require.NoError(t, err)
	t.Cleanup(m.process.Kill)
	rig.Eventually(t, checkHealthy)
}

func checkHealthy() error {
	// The health check covers only the components that have begun to start, and the one with this port is late.
	conn, err := net.Dial("tcp", "127.0.0.1:19530")
	if err != nil {
		return err
	}
	_ = conn.Close()

	client := http.Client{Timeout: rig.Patience}
	response, err := client.Get("http://127.0.0.1:9091/healthz")
	if err != nil {
		return err
	}
	_ = response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("the health check of Milvus: %s", response.Status)
	}
	return nil
}

// step returns the command for one step of the workload, which checks Milvus's answers by itself.
func (m *milvus) step(name string) *exec.Cmd {
	// With -I no variable turns its assertions off.
	return exec.Command(m.python, "-I", "testdata/workload.py", name, strconv.Itoa(channels))
}

func (m *milvus) run(t *testing.T, steps ...string) {
	t.Helper()
	for _, name := range steps {
		require.NoError(t, rig.Exec(t, m.step(name)).Err(), "step %s", name)
	}
}
