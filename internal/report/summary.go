// Package report answers, from audit logs alone, who asked for which topic,
// why it was refused, and what would change that.
package report

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/topicgate/topicgate/internal/audit"
	"github.com/topicgate/topicgate/policy"
	"github.com/topicgate/topicgate/proxy"
)

// Report is the result. Its JSON is an interface.
type Report struct {
	Lines audit.Tally `json:"lines"`
	// Refusals counts requests, those of Overflow included.
	Refusals int64 `json:"refusals"`
	// Overflow counts the refusals that the log has no details of.
	Overflow int64 `json:"overflow"`
	// AllowedTopics counts the topics that were seen in allowed use.
	AllowedTopics int        `json:"allowed_topics"`
	Findings      []*Finding `json:"findings"`
	Changes       []Change   `json:"changes"`
	ToProvision   []string   `json:"to_provision"`
}

// Finding is the refusals of one topic for one cause.
type Finding struct {
	Topic   string        `json:"topic"`
	Verdict proxy.Verdict `json:"verdict"`
	Reason  policy.Reason `json:"reason"`
	Count   int64         `json:"count"`
	First   time.Time     `json:"first"`
	Last    time.Time     `json:"last"`
	Pods    []string      `json:"pods"`
	APIs    []string      `json:"apis"`
	// Resolved says that the log shows the cause to be gone since Last.
	Resolved bool `json:"resolved"`

	// These are from the latest line.
	Setting  string `json:"setting,omitempty"`
	Expected string `json:"expected,omitempty"`
	Actual   string `json:"actual,omitempty"`
	Hint     string `json:"hint,omitempty"`

	pods, apis map[string]bool
}

type findingKey struct {
	topic   string
	verdict proxy.Verdict
	reason  policy.Reason
}

// evidence is the last time that a topic was seen to be in policy, and to exist.
type evidence struct {
	admitted, existed time.Time
	allowed           bool
}

// A Summary gathers lines in memory that follows the distinct findings.
type Summary struct {
	findings map[findingKey]*Finding
	topics   map[string]evidence
	overflow int64
}

// NewSummary returns an empty one.
func NewSummary() *Summary {
	return &Summary{findings: map[findingKey]*Finding{}, topics: map[string]evidence{}}
}

// Add takes lines in any order.
func (s *Summary) Add(line *audit.Line) {
	served := line.Verdict == proxy.Allow || line.Verdict == proxy.Existing
	if line.Reason == audit.Overflow {
		if !served {
			s.overflow += line.Count
		}
		return
	}
	var topic string
	if line.Topic != nil {
		topic = *line.Topic
	}
	if served || needsProvisioning(line.Reason) {
		seen := s.topics[topic]
		seen.admitted, seen.allowed = later(seen.admitted, line.Time), seen.allowed || served
		// Only these lines follow the broker's word that the topic is there.
		if served && (line.API == "Metadata" || line.API == "CreateTopics") {
			seen.existed = later(seen.existed, line.Time)
		}
		s.topics[topic] = seen
	}
	if !served {
		s.addRefusal(topic, line)
	}
}

func (s *Summary) addRefusal(topic string, line *audit.Line) {
	key, first := findingKey{topic, line.Verdict, line.Reason}, line.FirstTime
	if first.IsZero() {
		first = line.Time
	}
	f := s.findings[key]
	if f == nil {
		f = &Finding{Topic: topic, Verdict: line.Verdict, Reason: line.Reason, First: first, pods: map[string]bool{}, apis: map[string]bool{}}
		s.findings[key] = f
	}
	f.Count += line.Count
	f.pods[line.Pod], f.apis[line.API] = true, true
	if first.Before(f.First) {
		f.First = first
	}
	if !line.Time.Before(f.Last) {
		f.Last, f.Setting, f.Expected, f.Actual, f.Hint = line.Time, line.Setting, line.Expected, line.Actual, line.Hint
	}
}

func needsProvisioning(reason policy.Reason) bool {
	return reason == proxy.NotProvisioned || reason == proxy.NotAuthorized
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// Report draws the conclusions.
func (s *Summary) Report(lines audit.Tally) *Report {
	r := &Report{Lines: lines, Refusals: s.overflow, Overflow: s.overflow, Findings: []*Finding{}, ToProvision: []string{}}
	for _, seen := range s.topics {
		if seen.allowed {
			r.AllowedTopics++
		}
	}
	for _, f := range s.findings {
		f.Pods, f.APIs = slices.Sorted(maps.Keys(f.pods)), slices.Sorted(maps.Keys(f.apis))
		if seen := s.topics[f.Topic]; needsProvisioning(f.Reason) {
			f.Resolved = seen.existed.After(f.Last)
		} else if f.Reason != proxy.DestructiveRequest {
			f.Resolved = seen.admitted.After(f.Last)
		}
		r.Findings, r.Refusals = append(r.Findings, f), r.Refusals+f.Count
	}
	slices.SortFunc(r.Findings, func(a, b *Finding) int {
		// Shorter first puts _2 before _10.
		return cmp.Or(cmp.Compare(len(a.Topic), len(b.Topic)), cmp.Compare(a.Topic, b.Topic), cmp.Compare(a.Reason, b.Reason), cmp.Compare(a.Verdict, b.Verdict))
	})

	open := slices.DeleteFunc(slices.Clone(r.Findings), func(f *Finding) bool { return f.Resolved })
	for _, f := range open {
		if needsProvisioning(f.Reason) {
			r.ToProvision = append(r.ToProvision, f.Topic)
		}
	}
	r.ToProvision = slices.Compact(r.ToProvision)
	r.Changes = s.propose(open)
	return r
}
