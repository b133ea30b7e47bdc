package test

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"

	kt "github.com/topicgate/topicgate/internal/kafkatest"
	"github.com/topicgate/topicgate/test/gatetest"
)

const maxResidentMiB = 128

// A trial is the binary, with its default limits, facing one kind of bad input.
type trial struct {
	*testing.T
	gate    *gatetest.Gate
	broker  *kt.Broker
	clients []*kt.Client
}

// survives checks that after abuse the binary still serves, holds nothing more
// than before, and never grew past its bound.
func survives(t *testing.T, abuse func(*trial), env ...string) {
	t.Parallel()
	tr := &trial{T: t, broker: kt.NewBroker(t)}
	tr.broker.Forget()
	tr.gate = gatetest.Prepare(t, "--brokers", tr.broker.Addr())
	tr.gate.Env = append(tr.gate.Env, env...)
	tr.gate.Launch().AwaitReady()
	goroutines, descriptors := tr.goroutines(), tr.descriptors()

	abuse(tr)
	tr.hangUp()
	kt.Eventually(t, "the goroutines to end", func() bool { return tr.goroutines() <= goroutines })
	kt.Eventually(t, "the descriptors to close", func() bool { return tr.descriptors() <= descriptors })
	tr.expectService(100)

	peak := tr.peakResidentMiB()
	t.Logf("peak resident memory: %d MiB", peak)
	if peak > maxResidentMiB {
		t.Errorf("that is over %d MiB", maxResidentMiB)
	}
	tr.gate.Stop()
}

func (tr *trial) dial() *kt.Client {
	client := kt.Dial(tr.T, tr.gate.Addr)
	tr.clients = append(tr.clients, client)
	return client
}

func (tr *trial) hangUp() {
	for _, client := range tr.clients {
		_ = client.Close()
	}
	tr.clients = nil
}

// expectService writes a message of the given size on a new connection.
func (tr *trial) expectService(size int) {
	tr.Helper()
	client := tr.dial()
	defer func() { _ = client.Close() }()
	resp := kt.Do[*kmsg.ProduceResponse](client, kt.Produce(7, -1, make([]byte, size), dml0))
	equal(tr, "the error code of a good request", resp.Topics[0].Partitions[0].ErrorCode, 0)
}

// expectRefusal sends data, which must close its connection alone and be logged with reason.
func (tr *trial) expectRefusal(data []byte, reason string) {
	tr.Helper()
	before := len(tr.gate.Log.Lines(reason))
	client := tr.dial()
	client.Offer(data)
	client.ExpectClose()
	kt.Eventually(tr, "a log line with "+reason, func() bool { return len(tr.gate.Log.Lines(reason)) > before })
	tr.expectService(100)
}

func (tr *trial) goroutines() int {
	_, metrics := tr.gate.Get("/metrics")
	return tr.numberAfter("go_goroutines", metrics)
}

func (tr *trial) descriptors() int {
	open, err := os.ReadDir(fmt.Sprintf("/proc/%d/fd", tr.gate.Process.Pid))
	if err != nil {
		tr.Fatal(err)
	}
	return len(open)
}

func (tr *trial) peakResidentMiB() int {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", tr.gate.Process.Pid))
	if err != nil {
		tr.Fatal(err)
	}
	return (tr.numberAfter("VmHWM:", string(status)) + 1023) / 1024
}

func (tr *trial) numberAfter(label, text string) int {
	match := regexp.MustCompile(`(?m)^` + label + `\s+(\d+)`).FindStringSubmatch(text)
	if match == nil {
		tr.Fatalf("no %s in %q", label, text)
	}
	n, _ := strconv.Atoi(match[1]) // the pattern admits only digits
	return n
}
