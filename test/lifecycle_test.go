package test

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	kt "github.com/topicgate/topicgate/internal/kafkatest"
	"github.com/topicgate/topicgate/test/gatetest"
)

func status(gate *gatetest.Gate, path string) int {
	code, _ := gate.Get(path)
	return code
}

func awaitMetric(t *testing.T, gate *gatetest.Gate, sample string) {
	t.Helper()
	kt.Eventually(t, sample, func() bool {
		_, metrics := gate.Get("/metrics")
		return strings.Contains(metrics, "\n"+sample+"\n")
	})
}

func TestItWaitsForKafkaAndStaysReadyWhenKafkaGoes(t *testing.T) {
	t.Setenv("TOPICGATE_KAFKA_PROBE_INTERVAL", "50ms")
	address := fmt.Sprint("127.0.0.1:", gatetest.FreePort(t))
	gate := gatetest.Prepare(t, "--brokers", address).Launch()
	gate.AwaitLog("refused: the broker is down")
	equal(t, "/readyz and /livez", [2]int{status(gate, "/readyz"), status(gate, "/livez")}, [2]int{503, 200})
	gatetest.Run(t, "wait", "--admin", gate.Admin, "--timeout", "1s").Expect(t, 1, "waiting for Kafka")

	waiting := gatetest.Command("wait", "--admin", gate.Admin, "--config", gatetest.WriteFile(t, "gate.yaml", "a bad: [edit"))
	equal(t, "wait's start", waiting.Start(), nil)
	listener, err := net.Listen("tcp", address)
	if err != nil {
		t.Fatal(err)
	}
	broker := kt.NewBrokerOn(t, listener)
	equal(t, "wait's exit", waiting.Wait(), nil)
	awaitMetric(t, gate, "topicgate_kafka_up 1")

	broker.Close()
	awaitMetric(t, gate, "topicgate_kafka_up 0")
	equal(t, "/readyz and /livez", [2]int{status(gate, "/readyz"), status(gate, "/livez")}, [2]int{200, 200})
	gate.Stop()
}

func TestAWrongPasswordIsNotReadyUntilTheFileIsFixed(t *testing.T) {
	cluster := kfake.MustCluster(kfake.NumBrokers(1), kfake.EnableSASL(), kfake.Superuser("SCRAM-SHA-512", "gate", "hunter2-right"))
	defer cluster.Close()
	password := gatetest.WriteFile(t, "password", "hunter2-wrong\n")
	t.Setenv("TOPICGATE_KAFKA_SASL_MECHANISM", "scram-sha-512")
	t.Setenv("TOPICGATE_KAFKA_SASL_USERNAME", "gate")
	t.Setenv("TOPICGATE_KAFKA_SASL_PASSWORD_FILE", password)
	gate := gatetest.Prepare(t, "--brokers", cluster.ListenAddrs()[0], "--log-level", "debug").Launch()
	gate.AwaitLog("wrong user name, password or token")
	equal(t, "/readyz", status(gate, "/readyz"), http.StatusServiceUnavailable)

	equal(t, "the rotation's error", os.WriteFile(password, []byte("hunter2-right\n"), 0o600), nil)
	gate.AwaitReady()
	equal(t, "the brokers that a client with no secret sees", len(kt.Do[*kmsg.MetadataResponse](gate.Dial(), kt.Metadata(4)).Brokers), 1)

	_, page := gate.Get("/status")
	gate.Stop()
	t.Setenv("TOPICGATE_KAFKA_SASL_PASSWORD", "hunter2-right")
	shown := fmt.Sprint(page, &gate.Log, &gate.Audit, gatetest.Run(t, "serve", "--help"), gatetest.Run(t, "serve", "--bad"), gatetest.Run(t, "serve"))
	equal(t, "that a password was shown", strings.Contains(shown, "hunter2"), false)
}

func TestARestartServesTheSamePortsBeforeItIsReady(t *testing.T) {
	broker := kt.NewBroker(t)
	first := gatetest.Serve(t, "--brokers", broker.Addr())
	port := kt.Do[*kmsg.MetadataResponse](first.Dial(), kt.Metadata(4)).Brokers[0].Port
	first.Stop()

	second := gatetest.Prepare(t, "--brokers", broker.Addr())
	second.Env = first.Env
	second.Launch().AwaitReady()
	kt.Do[*kmsg.ProduceResponse](kt.Dial(t, fmt.Sprint("127.0.0.1:", port)), kt.Produce(7, -1, nil, dml0))
}

// startWithAWriteInFlight returns once the broker holds a Produce, which it answers on release.
func startWithAWriteInFlight(t *testing.T) (gate *gatetest.Gate, client *kt.Client, release func()) {
	broker := kt.NewBroker(t)
	arrived, released := make(chan struct{}), make(chan struct{})
	broker.HandleKey(kmsg.Produce, func(r kt.Request) kmsg.Response {
		close(arrived)
		<-released
		return broker.Answer(r)
	})
	release = sync.OnceFunc(func() { close(released) })
	t.Cleanup(release)
	gate = gatetest.Serve(t, "--brokers", broker.Addr())
	client = gate.Dial()
	client.Send(kt.Produce(7, -1, nil, dml0))
	<-arrived
	return gate, client, release
}

func TestSIGTERMLetsAWriteInFlightFinish(t *testing.T) {
	gate, client, release := startWithAWriteInFlight(t)
	idle := gate.Dial()
	kt.Do[*kmsg.MetadataResponse](idle, kt.Metadata(4))
	gate.Signal(syscall.SIGTERM)
	idle.ExpectClose()

	release()
	client.Receive(kt.Produce(7, -1, nil, dml0), 1)
	client.ExpectClose()
	equal(t, "the exit code", gate.AwaitExit(), 0)
}

func TestADrainEndsAtItsDeadline(t *testing.T) {
	t.Setenv("TOPICGATE_SHUTDOWN_TIMEOUT", "100ms")
	gate, client, _ := startWithAWriteInFlight(t)
	gate.Stop()
	client.ExpectClose()
	gate.AwaitLog("without waiting for every request")
}

func TestItServesThroughTheDelayUntilASecondSignal(t *testing.T) {
	t.Setenv("TOPICGATE_SHUTDOWN_DELAY", "1h")
	t.Setenv("TOPICGATE_SHUTDOWN_TIMEOUT", "1h")
	gate, _, _ := startWithAWriteInFlight(t)
	gate.Signal(syscall.SIGTERM)
	awaitMetric(t, gate, "topicgate_ready 0")
	kt.Do[*kmsg.MetadataResponse](gate.Dial(), kt.Metadata(4))
	gate.Stop()
}

func TestBlockedAndClosedLogsNeitherStallTrafficNorHideTheLoss(t *testing.T) {
	for _, readerLeaves := range []bool{false, true} {
		reader, writer, err := os.Pipe()
		equal(t, "the pipe's error", err, nil)
		gate := gatetest.Prepare(t, "--brokers", kt.NewBroker(t).Addr())
		gate.Stdout = writer
		gate.Launch().AwaitReady()
		if _ = writer.Close(); readerLeaves {
			_ = reader.Close()
		}

		client := gate.Dial()
		for batch := range 10 {
			names := make([]string, 1000)
			for i := range names {
				names[i] = fmt.Sprint("flood-", batch, "-", i)
			}
			kt.Do[*kmsg.MetadataResponse](client, kt.Metadata(4, names...))
		}
		equal(t, "a write's error code", produceCode(client, dml0), 0)
		_, metrics := gate.Get("/metrics")
		equal(t, "that nothing is reported dropped", strings.Contains(metrics, "topicgate_audit_dropped_total 0\n"), false)
		gate.Stop()
		gate.AwaitLog("audit events are lost")
		_ = reader.Close()
	}
}

func produceCode(client *kt.Client, topic string) int16 {
	return kt.Do[*kmsg.ProduceResponse](client, kt.Produce(7, -1, nil, topic)).Topics[0].Partitions[0].ErrorCode
}
