package test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	kt "github.com/topicgate/topicgate/internal/kafkatest"
	"github.com/topicgate/topicgate/test/gatetest"
)

// A configMap updates its one file as the kubelet does: by swapping a symlink.
type configMap struct {
	t        *testing.T
	dir      string
	versions int
}

func newConfigMap(t *testing.T, content string) (m *configMap, path string) {
	m = &configMap{t: t, dir: t.TempDir()}
	m.update(content)
	path = filepath.Join(m.dir, "file.yaml")
	equal(t, "the link's error", os.Symlink("..data/file.yaml", path), nil)
	return m, path
}

func (m *configMap) update(content string) {
	m.versions++
	at := func(name ...any) string { return filepath.Join(m.dir, fmt.Sprint(name...)) }
	equal(m.t, "the update's error", errors.Join(
		os.Mkdir(at("..v", m.versions), 0o700), os.WriteFile(at("..v", m.versions, "/file.yaml"), []byte(content), 0o600),
		os.Symlink(at("..v", m.versions), at("..tmp")), os.Rename(at("..tmp"), at("..data")), os.RemoveAll(at("..v", m.versions-1)),
	), nil)
}

func TestThePolicyFollowsConfigMapsOnOpenConnections(t *testing.T) {
	t.Setenv("TOPICGATE_RELOAD_INTERVAL", "20ms")
	t.Setenv("TOPICGATE_MILVUS_VERSION", "2.6")
	own, ownPath := newConfigMap(t, "policy.allow: [extra]\n")
	milvus, milvusPath := newConfigMap(t, "rootCoord.dmlChannelNum: 1\n")
	gate := gatetest.Serve(t, "--brokers", kt.NewBroker(t).Addr(), "--config", ownPath, "--milvus-config", milvusPath)
	client := gate.Dial()
	equal(t, "the code at first", produceCode(client, dml1), 29)

	milvus.update("rootCoord.dmlChannelNum: 2\n")
	equal(t, "what was added", fmt.Sprint(gate.AwaitLog("policy changed")["added"]), "["+dml1+"]")
	equal(t, "the code once Milvus has more channels", produceCode(client, dml1), 0)

	milvus.update("rootCoord.dmlChannelNum: 1\n")
	gate.AwaitLog("the policy is the same")
	equal(t, "the code once it has fewer again", produceCode(client, dml1), 0)

	own.update("policy.deny: [" + dml1 + "]\nlimits.topics: 9\n")
	equal(t, "what was removed", fmt.Sprint(gate.AwaitLog("removed")["removed"]), "["+dml1+" extra]")
	equal(t, "the code under a denial", produceCode(client, dml1), 29)
	equal(t, "what needs a restart", fmt.Sprint(gate.AwaitLog("restart")["settings"]), "[limits.topics]")
	awaitMetric(t, gate, `topicgate_reloads_total{result="success"} 3`)
}

func TestABadFileKeepsTheOldPolicyUntilItIsMended(t *testing.T) {
	t.Setenv("TOPICGATE_RELOAD_INTERVAL", "20ms")
	const good = "policy.allow: [extra]\n"
	path := gatetest.WriteFile(t, "gate.yaml", good)
	gate := gatetest.Serve(t, "--brokers", kt.NewBroker(t).Addr(), "--config", path)
	for content, why := range map[string]string{"": "is empty", "policy.alow: [x]\n": "unknown key", "policy.allow: ext": "half-written"} {
		equal(t, "the write's error", os.WriteFile(path, []byte(content), 0o600), nil)
		gate.AwaitLog(why)
		equal(t, "the code", produceCode(gate.Dial(), "extra"), 0)
	}
	equal(t, "the removal's error", os.Remove(path), nil)
	awaitMetric(t, gate, `topicgate_reloads_total{result="failure"} 4`)
	awaitMetric(t, gate, "topicgate_last_reload_successful 0")

	equal(t, "the write's error", os.WriteFile(path, []byte(good), 0o600), nil)
	awaitMetric(t, gate, "topicgate_last_reload_successful 1")
}

func TestSIGHUPReloadsAndReopensTheAuditFile(t *testing.T) {
	auditPath := filepath.Join(t.TempDir(), "audit.log")
	t.Setenv("TOPICGATE_RELOAD_INTERVAL", "0")
	t.Setenv("TOPICGATE_AUDIT_PATH", auditPath)
	path := gatetest.WriteFile(t, "gate.yaml", "policy.mode: enforce\n")
	gate := gatetest.Serve(t, "--brokers", kt.NewBroker(t).Addr(), "--config", path)

	equal(t, "the error", errors.Join(os.WriteFile(path, []byte("policy.mode: audit\n"), 0o600), os.Rename(auditPath, auditPath+".1")), nil)
	gate.Signal(syscall.SIGHUP)
	equal(t, "the previous mode", gate.AwaitLog("policy changed")["previous_mode"], "enforce")
	equal(t, "the code in audit mode", produceCode(gate.Dial(), "orders"), 0)
	gate.Stop()
	written, _ := os.ReadFile(auditPath)
	equal(t, "that the new file has the line", strings.Contains(string(written), "would_deny"), true)
}
