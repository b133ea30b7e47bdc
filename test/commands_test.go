package test

import (
	"net/http"
	"regexp"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"

	kt "github.com/topicgate/topicgate/internal/kafkatest"
	"github.com/topicgate/topicgate/test/gatetest"
)

func TestTheDemoTellsItsStoryWhateverTheSettings(t *testing.T) {
	t.Setenv("TOPICGATE_POLICY_MODE", "audit")
	result := gatetest.Run(t, "demo")
	result.Expect(t, 0, "it is a topic now", "all arrived, in order", "unchanged", "existing CreateTopics",
		"deny Metadata prod-rootcoord-dml_0 wrong_prefix", "index_out_of_range", "missing Metadata by-dev-rootcoord-dml_3")
	equal(t, "standard error", result.Stderr, "")
	equal(t, "that a pipe gets colour", strings.Contains(result.Stdout, "\x1b"), false)
}

func TestTheDemoCanBeKeptRunning(t *testing.T) {
	var out gatetest.Output
	cmd := gatetest.Command("demo", "--keep")
	cmd.Stdout = &out
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() { _ = cmd.Process.Kill() }()
	address := regexp.MustCompile(`kcat -b (\S+) -L`)
	kt.Eventually(t, "the kcat commands", func() bool { return address.MatchString(out.String()) })

	kt.Do[*kmsg.MetadataResponse](kt.Dial(t, address.FindStringSubmatch(out.String())[1]), kt.Metadata(4, "a\x1b[2Jb"))
	kt.Eventually(t, "the audit line, as text", func() bool { return strings.Contains(out.String(), `a\x1b[2Jb`) })
	equal(t, "the signal's error", cmd.Process.Signal(syscall.SIGINT), nil)
	equal(t, "the exit", cmd.Wait(), nil)
}

func TestExitCodes(t *testing.T) {
	broker := kt.NewBroker(t)
	gatetest.Run(t, "version").Expect(t, 0, "topicgate ", runtime.Version())
	gatetest.Run(t, "serv").Expect(t, 2, "serve")
	gatetest.Run(t, "serve", "--broker", "a:1").Expect(t, 2, "topicgate serve --help")
	gatetest.Run(t, "serve").Expect(t, 2, "kafka.brokers")
	gatetest.Run(t, "serve", "--config", "absent.yaml").Expect(t, 2, "absent.yaml")
	gatetest.Run(t, "serve", "--mode", "strict").Expect(t, 2, `policy.mode is "strict" (from --mode): expected one of "enforce", "audit"`)
	gatetest.Run(t, "serve", "--brokers", "127.0.0.1:1", "--listen", broker.Addr()).Expect(t, 1, "listen.address", "in use")
}

func TestServeNeedsNoFileAndItsAuditCountsAddUpAcrossShutdown(t *testing.T) {
	const asks = 50
	gate := gatetest.Serve(t, "--brokers", kt.NewBroker(t).Addr())
	code, _ := gate.Get("/livez")
	equal(t, "/livez", code, http.StatusOK)

	client := gate.Dial()
	kt.Do[*kmsg.ApiVersionsResponse](client, &kmsg.ApiVersionsRequest{Version: 3, ClientSoftwareName: "kcat", ClientSoftwareVersion: "1.7"})
	for range asks {
		kt.Do[*kmsg.MetadataResponse](client, kt.Metadata(4, dml0, "by-dev-rootcoord-dml_16"))
	}
	first := gate.AwaitAudit(`"deny"`)
	for field, want := range map[string]any{"reason": "index_out_of_range", "api": "Metadata", "auto_create": true, "count": 1.0,
		"client_id": "test", "client_software": "kcat 1.7", "client_addr": client.LocalAddr().String(), "pod": "milvus-0", "expected": "0-15"} {
		equal(t, field, first[field], want)
	}

	gate.Stop()
	var total float64
	for _, line := range gate.Audit.Lines(`"deny"`) {
		total += line["count"].(float64)
	}
	equal(t, "the sum of counts", total, asks)
	equal(t, "the number of allow lines", len(gate.Audit.Lines(`"allow"`)), 1)
}
