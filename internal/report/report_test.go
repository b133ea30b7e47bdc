package report_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/topicgate/topicgate/internal/audit"
	"github.com/topicgate/topicgate/internal/report"
	"github.com/topicgate/topicgate/internal/screen"
	"github.com/topicgate/topicgate/policy"
	"github.com/topicgate/topicgate/proxy"
)

var start = time.Date(2026, 1, 5, 9, 0, 0, 0, time.UTC)

func compile(t testing.TB, rules policy.Rules) *policy.Policy {
	p, err := policy.New(rules)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func startingRules() policy.Rules {
	rules := policy.Rules{Scheme: policy.DefaultScheme(), Deny: []string{"by-dev-rootcoord-dml_9"}}
	rules.Scheme.Version, _ = policy.ParseVersion("2.4")
	return rules
}

// ask is the line that asking for a topic leaves.
func ask(p *policy.Policy, second int, topic string) *audit.Line {
	d := p.Decide(topic)
	line := &audit.Line{Time: start.Add(time.Duration(second) * time.Second), Verdict: proxy.Deny, Reason: d.Reason, Topic: &topic,
		API: "Metadata", Count: 1, Pod: "pod-0", Setting: d.Setting, Expected: d.Expected, Actual: d.Actual, Hint: d.Hint}
	if d.Allowed {
		line.Verdict = proxy.Allow
	}
	return line
}

func summarise(lines ...*audit.Line) *report.Report {
	summary := report.NewSummary()
	for _, line := range lines {
		summary.Add(line)
	}
	return summary.Report(audit.Tally{Audit: int64(len(lines))})
}

func apply(rules policy.Rules, changes []report.Change) policy.Rules {
	for _, c := range changes {
		switch c.Setting {
		case policy.SettingCluster:
			rules.Scheme.Cluster = c.Value.(string)
		case policy.SettingDMLChannels:
			rules.Scheme.DMLChannels = c.Value.(int)
		case policy.SettingVersion:
			rules.Scheme.Version, _ = policy.ParseVersion(c.Value.(string))
		case policy.SettingTimeTickByRPC:
			rules.Scheme.TimeTickByRPC = c.Value.(bool)
		case policy.SettingAllow:
			rules.Allow = c.Names
		case policy.SettingDeny:
			rules.Deny = nil
		}
	}
	return rules
}

func TestTheProposedChangeIsSmallAndAdmitsTheTraffic(t *testing.T) {
	const dml = "by-dev-rootcoord-dml_"
	for asked, want := range map[string]string{
		"new-rootcoord-dml_0 new-replicate-msg":   "milvus.cluster set new",
		dml + "16 " + dml + "200":                 "milvus.dml_channels set 201",
		dml + "99999":                             "policy.allow add [" + dml + "99999]",
		"by-dev-rootcoord-delta_1":                "milvus.version set",
		"by-dev-datacoord-timetick-channel":       "milvus.timetick_by_rpc set false",
		"orders " + dml + "9":                     "policy.allow add [orders] policy.deny remove [" + dml + "9]",
		"a-replicate-msg b-replicate-msg":         "policy.allow add [a-replicate-msg b-replicate-msg]",
		"new-rootcoord-dml_0 " + dml + "0":        "policy.allow add [new-rootcoord-dml_0]",
		"new-rootcoord-dml_0 " + dml + "16":       "milvus.dml_channels set 17 policy.allow add [new-rootcoord-dml_0]",
		"new-rootcoord-dml_0 new-rootcoord-dml_1": "milvus.cluster set new",
	} {
		var lines []*audit.Line
		for second, topic := range strings.Fields(asked) {
			lines = append(lines, ask(compile(t, startingRules()), second, topic))
		}
		changes := summarise(lines...).Changes
		var got []string
		for _, c := range changes {
			if c.Action == "set" {
				got = append(got, fmt.Sprint(c.Setting, " set ", c.Value))
			} else {
				got = append(got, fmt.Sprint(c.Setting, " ", c.Action, " ", c.Names))
			}
		}
		if got := strings.TrimSpace(strings.Join(got, " ")); got != want {
			t.Errorf("%s: got %q, want %q", asked, got, want)
		}
		after := compile(t, apply(startingRules(), changes))
		for topic := range strings.FieldsSeq(asked) {
			if !after.Allows(topic) {
				t.Errorf("%s: the change does not admit %s", asked, topic)
			}
		}
	}
}

func TestNoSettingIsProposedForWhatNoneAdmits(t *testing.T) {
	p := compile(t, startingRules())
	forged := ask(p, 0, "x-replicate-msg")
	forged.Actual = "x\nmode: audit"
	forged.Topic = new("a b")
	if changes := summarise(ask(p, 0, "__consumer_offsets"), ask(p, 0, "a\x1bb"), forged).Changes; len(changes) > 0 {
		t.Errorf("got %v", changes)
	}
}

func TestLinesInAnyOrderAreGroupedByTopicAndCause(t *testing.T) {
	p := compile(t, startingRules())
	folded, otherPod := ask(p, 20, "orders"), ask(p, 10, "orders")
	folded.FirstTime, folded.Count = start.Add(time.Second), 19
	otherPod.Pod, otherPod.API = "pod-1", "Fetch"
	r := summarise(folded, otherPod, &audit.Line{Verdict: proxy.Deny, Reason: audit.Overflow, Count: 5}, &audit.Line{Verdict: proxy.Allow, Reason: audit.Overflow, Count: 7})

	f := r.Findings[0]
	got := fmt.Sprint(len(r.Findings), r.Refusals, r.Overflow, f.Count, f.First.Sub(start), f.Last.Sub(start), f.Pods, f.APIs)
	if want := "1 25 5 20 1s 20s [pod-0 pod-1] [Fetch Metadata]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestATopicThatTurnedUpIsNoLongerToProvision(t *testing.T) {
	p := compile(t, startingRules())
	missing := func(second int, topic string) *audit.Line {
		line := ask(p, second, topic)
		line.Verdict, line.Reason = proxy.Missing, proxy.NotProvisioned
		return line
	}
	const fixed, onlyWrittenTo, deletedSince = "by-dev-rootcoord-dml_0", "by-dev-rootcoord-dml_1", "by-dev-rootcoord-dml_2"
	write := ask(p, 2, onlyWrittenTo)
	write.API = "Produce"
	r := summarise(missing(1, fixed), ask(p, 2, fixed), missing(1, onlyWrittenTo), write, ask(p, 1, deletedSince), missing(2, deletedSince))
	if got := fmt.Sprint(r.ToProvision); got != "["+onlyWrittenTo+" "+deletedSince+"]" || !r.Findings[0].Resolved {
		t.Errorf("got %s", got)
	}
}

func TestAChangedPrefixIsExplainedInTheFirstLinesAndTextStaysText(t *testing.T) {
	p := compile(t, startingRules())
	hostile := ask(p, 5, "a\x1b[2J\nNo refusals.")
	hostile.Pod, hostile.Hint = "\x1b]0;x\a", "\r\u009b"
	var out bytes.Buffer
	summarise(ask(p, 0, "by-dev-rootcoord-dml_0"), hostile, ask(p, 9, "prod-rootcoord-dml_0"), ask(p, 9, "prod-rootcoord-dml_1")).Show(screen.New(&out))

	opening := strings.Join(strings.Split(out.String(), "\n")[:5], " ")
	for _, want := range []string{`the prefix "prod", but the policy's is "by-dev"`, "msgChannel.chanNamePrefix.cluster"} {
		if !strings.Contains(opening, want) {
			t.Errorf("the first lines lack %q:\n%s", want, &out)
		}
	}
	if strings.ContainsAny(out.String(), "\x1b\a\r\u009b") || strings.Contains(out.String(), "\nNo refusals") {
		t.Errorf("got %q", &out)
	}
}

func BenchmarkReadAndSummarise(b *testing.B) {
	const line = `[pod/milvus-0/topicgate] {"audit":1,"ts":"2026-01-05T09:14:03.512Z","verdict":"deny","reason":"index_out_of_range",` +
		`"topic":"by-dev-rootcoord-dml_16","api":"Metadata","api_version":4,"auto_create":true,"count":1,"client_id":"rdkafka",` +
		`"client_software":"confluent-kafka-go 1.9.1","client_addr":"127.0.0.1:51234","pod":"milvus-0","policy":"3fa9c1d2","expected":"0-15",` +
		`"actual":"16","setting":"milvus.dml_channels","hint":"the policy has 16 DML channels (0-15); if Milvus uses more, raise milvus.dml_channels"}` + "\n"
	log := strings.Repeat(line, 10_000)
	reader := audit.Reader{Visit: report.NewSummary().Add}
	for b.Loop() {
		if err := reader.Read(strings.NewReader(log)); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(reader.Audit)/b.Elapsed().Seconds(), "lines/s")
}
