package test

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/prometheus/client_golang/prometheus/testutil/promlint"
	"github.com/twmb/franz-go/pkg/kmsg"

	kt "github.com/topicgate/topicgate/internal/kafkatest"
	"github.com/topicgate/topicgate/test/gatetest"
)

// serveSomeOfEverything has written dml0 twice, missed dml1, and been refused "payroll".
func serveSomeOfEverything(t *testing.T) (*gatetest.Gate, *kt.Broker) {
	broker := kt.NewBroker(t)
	gate := gatetest.Serve(t, "--brokers", broker.Addr())
	broker.HandleKey(kmsg.Metadata, func(r kt.Request) kmsg.Response {
		resp := broker.Answer(r).(*kmsg.MetadataResponse)
		resp.Topics = []kmsg.MetadataResponseTopic{kt.Topic(dml1, 3)}
		return resp
	})
	client := gate.Dial()
	kt.Do[*kmsg.MetadataResponse](client, kt.Metadata(4, dml1))
	for _, topic := range []string{dml0, dml0, "payroll"} {
		produceCode(client, topic)
	}
	return gate, broker
}

func TestMetricsCountDecisionsWithoutNamingTopics(t *testing.T) {
	gate, _ := serveSomeOfEverything(t)
	for _, sample := range []string{
		`topicgate_decisions_total{api="Produce",reason="in_scheme",verdict="allow"} 2`,
		`topicgate_decisions_total{api="Produce",reason="not_in_scheme",verdict="deny"} 1`,
		`topicgate_missing_topics{verdict="missing"} 1`,
		`topicgate_connections 1`,
		`topicgate_policy_topics 34`,
	} {
		awaitMetric(t, gate, sample)
	}
	_, metrics := gate.Get("/metrics")
	equal(t, "that a topic is named", strings.Contains(metrics, "payroll") || strings.Contains(metrics, dml1), false)
	problems, err := promlint.New(strings.NewReader(metrics)).Lint()
	equal(t, "what Prometheus's linter finds", fmt.Sprint(problems, err), "[] <nil>")

	alerts, err := os.ReadFile("../configs/alerts.yaml")
	equal(t, "the error", err, nil)
	for _, name := range regexp.MustCompile(`topicgate_\w+`).FindAllString(string(alerts), -1) {
		equal(t, "that an alert's "+name+" exists", strings.Contains(metrics, "# TYPE "+name+" "), true)
	}
}

func TestStatusShowsWhatAnOperatorLooksFor(t *testing.T) {
	gate, broker := serveSomeOfEverything(t)
	var page struct {
		Mode    string
		Policy  struct{ Cluster string }
		Brokers []struct {
			ID      int
			Address string
		}
		Missing  []struct{ Topic string }         `json:"missing_topics"`
		Refusals []struct{ Topic, Reason string } `json:"recent_refusals"`
	}
	_, body := gate.Get("/status")
	equal(t, "the error", json.Unmarshal([]byte(body), &page), nil)
	equal(t, "the status", fmt.Sprint(page),
		fmt.Sprintf("{enforce {by-dev} [{1 %s}] [{%s}] [{payroll not_in_scheme} {%[2]s not_provisioned}]}", broker.Addr(), dml1))
}

func TestProfilingIsOnAPortOfItsOwn(t *testing.T) {
	t.Setenv("TOPICGATE_ADMIN_PPROF_ADDRESS", "127.0.0.1:0")
	gate := gatetest.Serve(t, "--brokers", kt.NewBroker(t).Addr())
	equal(t, "the status on the admin port", status(gate, "/debug/pprof/heap"), 404)
	gate.Admin = gate.AwaitLog("profiling")["address"].(string)
	equal(t, "the status on its own", status(gate, "/debug/pprof/heap"), 200)
}
