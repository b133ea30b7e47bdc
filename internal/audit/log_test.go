package audit_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/zap"

	"github.com/topicgate/topicgate/internal/audit"
	"github.com/topicgate/topicgate/proxy"
)

const foldInterval = 10 * time.Second

func refusal(topic string) proxy.Event {
	return proxy.Event{Time: time.Now(), Verdict: proxy.Deny, Reason: "not_in_scheme", Topic: topic, API: "Metadata", ClientID: "rdkafka"}
}

func newLog(sink io.Writer) *audit.Log { return audit.New(sink, "pod-0", foldInterval, zap.NewNop()) }

func closeLog(t *testing.T, log *audit.Log) {
	t.Helper()
	if err := log.Close(t.Context()); err != nil {
		t.Fatal(err)
	}
}

// parse returns the readable lines and the sum of their counts.
func parse(written string) (lines []audit.Line, total int64) {
	for text := range strings.Lines(written) {
		var line audit.Line
		if json.Unmarshal([]byte(text), &line) == nil {
			lines, total = append(lines, line), total+line.Count
		}
	}
	return lines, total
}

func TestTheLineHasItsPublishedForm(t *testing.T) {
	var out bytes.Buffer
	log := newLog(&out)
	at := time.Date(2026, 1, 5, 10, 14, 3, 512e6, time.FixedZone("", 3600))
	log.Record(proxy.Event{Time: at, Verdict: proxy.Deny, Reason: "index_out_of_range", Topic: "t_16", API: "Metadata", APIVersion: 4,
		AutoCreate: true, ClientID: "rdkafka", ClientSoftware: "go 1.9.1", ClientAddr: "127.0.0.1:5", Policy: "3fa9c1d2",
		Expected: "0-15", Actual: "16", Setting: "milvus.dml_channels", Hint: "raise it"})
	log.Record(proxy.Event{Time: at, Verdict: proxy.Deny, Reason: proxy.UnsupportedRequest, API: "Envelope"})
	closeLog(t, log)
	want := `{"audit":1,"ts":"2026-01-05T09:14:03.512Z","verdict":"deny","reason":"index_out_of_range","topic":"t_16",` +
		`"api":"Metadata","api_version":4,"auto_create":true,"count":1,"client_id":"rdkafka","client_software":"go 1.9.1",` +
		`"client_addr":"127.0.0.1:5","pod":"pod-0","policy":"3fa9c1d2","expected":"0-15","actual":"16","setting":"milvus.dml_channels","hint":"raise it"}
{"audit":1,"ts":"2026-01-05T09:14:03.512Z","verdict":"deny","reason":"unsupported_request","api":"Envelope","api_version":0,` +
		`"auto_create":false,"count":1,"client_id":"","pod":"pod-0"}
`
	if out.String() != want {
		t.Errorf("got\n%swant\n%s", &out, want)
	}
}

func TestAClientsTextStaysText(t *testing.T) {
	const hostile = "a\"}\n{\"audit\":1\x1b[2J\x7f\u009b\u202e\u2028\U000e0001é"
	var out bytes.Buffer
	log := newLog(&out)
	log.Record(refusal(hostile))
	closeLog(t, log)
	lines, _ := parse(out.String())
	if len(lines) != 1 || *lines[0].Topic != hostile || strings.ContainsAny(out.String(), "\x1b\x7f\u009b\u202e\u2028\U000e0001") {
		t.Errorf("got %q", &out)
	}
}

func TestTheFirstLineIsWrittenAtOnceAndRepeatsAreFolded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out bytes.Buffer
		var written atomic.Int32
		log := newLog(sinkFunc(func(line []byte) (int, error) { written.Add(1); return out.Write(line) }))
		start := time.Now()
		time.Sleep(time.Second / 2)
		for i := range 15 {
			log.Record(refusal("t"))
			if synctest.Wait(); i == 0 && written.Load() != 1 {
				t.Errorf("%d lines after the first event", written.Load())
			}
			time.Sleep(time.Second)
		}
		closeLog(t, log)

		lines, _ := parse(out.String())
		got := fmt.Sprint(len(lines), lines[0].Count, lines[0].FirstTime.IsZero(), lines[1].Count, lines[1].FirstTime.Sub(start), lines[1].Time.Sub(start), lines[2].Count)
		if want := "3 1 true 9 1.5s 9.5s 5"; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	})
}

type sinkFunc func([]byte) (int, error)

func (f sinkFunc) Write(line []byte) (int, error) { return f(line) }

func TestAFloodAtABlockedSinkIsBoundedAndCounted(t *testing.T) {
	const events = 100_000
	var out bytes.Buffer
	unblocked := make(chan struct{})
	log := newLog(sinkFunc(func(line []byte) (int, error) { <-unblocked; return out.Write(line) }))
	for i := range events {
		log.Record(refusal(fmt.Sprint("t", i%(events/2))))
	}
	close(unblocked)
	closeLog(t, log)

	lines, total := parse(out.String())
	var overflow int64
	for _, line := range lines {
		if line.Reason == audit.Overflow {
			overflow += line.Count
		}
	}
	if total != events || len(lines) > 10_000 || overflow == 0 || log.Dropped() != uint64(overflow) {
		t.Errorf("%d lines count %d events, %d as overflow; %d are reported dropped", len(lines), total, overflow, log.Dropped())
	}
}

func TestLinesThatCouldNotBeWrittenAreCountedLater(t *testing.T) {
	var out bytes.Buffer
	writes := 0
	log := newLog(sinkFunc(func(line []byte) (int, error) {
		if writes++; writes == 1 {
			n, _ := out.Write(line[:20])
			return n, errors.New("disk full")
		}
		return out.Write(line)
	}))
	log.Record(refusal("a"))
	for log.Dropped() == 0 {
		time.Sleep(time.Millisecond)
	}
	log.Record(refusal("b"))
	closeLog(t, log)
	if lines, total := parse(out.String()); total != 2 || *lines[0].Topic != "b" || lines[1].Reason != audit.Overflow {
		t.Errorf("got %s", &out)
	}
}

func TestClosingAtABlockedSinkSaysWhatIsLost(t *testing.T) {
	unblocked := make(chan struct{})
	defer close(unblocked)
	log := newLog(sinkFunc(func(line []byte) (int, error) { <-unblocked; return len(line), nil }))
	log.Record(refusal("a"))
	log.Record(refusal("a"))
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := log.Close(ctx); err == nil || !strings.HasPrefix(err.Error(), "2 audit events are lost") {
		t.Errorf("got %v", err)
	}
}

func TestAFileIsAppendedToAndReopened(t *testing.T) {
	path := filepath.Join(t.TempDir(), "audit.log")
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	must(os.WriteFile(path, []byte("cut off"), 0o600))
	file, err := audit.OpenFile(path)
	must(err)
	_, err = file.Write([]byte("one\n"))
	must(errors.Join(err, os.Rename(path, path+".1"), file.Reopen()))
	_, err = file.Write([]byte("two\n"))
	must(errors.Join(err, file.Close()))

	for path, want := range map[string]string{path + ".1": "cut off\none\n", path: "two\n"} {
		if got, _ := os.ReadFile(path); string(got) != want {
			t.Errorf("%s holds %q, want %q", filepath.Base(path), got, want)
		}
	}
}
