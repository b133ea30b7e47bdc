package provision

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/topicgate/topicgate/internal/config"
	"github.com/topicgate/topicgate/internal/screen"
)

// Severity says how much a finding matters.
type Severity string

// The severities. Only an Error fails a check.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Unknown Severity = "unknown" // could not be seen, which is not the same as fine
)

var severities = []Severity{Error, Warning, Unknown}

// Finding is one thing that a check found. Its JSON is an interface.
type Finding struct {
	Severity Severity `json:"severity"`
	Code     string   `json:"code"`
	Problem  string   `json:"problem"`
	Topics   []string `json:"topics,omitempty"`
	Fix      string   `json:"fix"`
}

// Findings holds each problem once, with all the topics that have it.
type Findings []Finding

// Add keeps the gravest first.
func (f *Findings) Add(finding Finding, topics ...string) {
	at := slices.IndexFunc(*f, func(known Finding) bool {
		return known.Severity == finding.Severity && known.Problem == finding.Problem
	})
	if at >= 0 {
		(*f)[at].Topics = append((*f)[at].Topics, topics...)
		return
	}
	finding.Topics = slices.Clone(topics)
	*f = append(*f, finding)
	slices.SortStableFunc(*f, func(a, b Finding) int {
		return cmp.Compare(slices.Index(severities, a.Severity), slices.Index(severities, b.Severity))
	})
}

// AddDisagreements reports where Milvus's files and topicgate's settings differ.
func (f *Findings) AddDisagreements(disagreements []config.Disagreement) {
	for _, d := range disagreements {
		f.Add(Finding{Severity: Warning, Code: "disagreement", Problem: d.Text,
			Fix: "make Milvus's files and " + d.Setting + " agree; until then Milvus may ask for topics that are refused"})
	}
}

// Count returns the number of findings of a severity.
func (f Findings) Count(severity Severity) (n int) {
	for _, finding := range f {
		if finding.Severity == severity {
			n++
		}
	}
	return n
}

// Show prints the verdict on subject, and then each finding.
func (f Findings) Show(out *screen.Screen, subject string) {
	verdict := screen.Good.Of("PASSED")
	if f.Count(Error) > 0 {
		verdict = screen.Bad.Of("FAILED")
	}
	out.Line(verdict, plain(fmt.Sprintf("  %s: %s, %s, %d unknown",
		subject, screen.Count(f.Count(Error), "error"), screen.Count(f.Count(Warning), "warning"), f.Count(Unknown))))

	styles := map[Severity]screen.Style{Error: screen.Bad, Warning: screen.Doubt, Unknown: screen.Faint}
	for _, finding := range f {
		out.Line()
		out.Wrap(styles[finding.Severity].Of(fmt.Sprintf("%-9s", finding.Severity)), bold(finding.Problem))
		if len(finding.Topics) > 0 {
			out.Wrap(plain("         "), plain(strings.Join(finding.Topics, " ")))
		}
		out.Wrap(faint("    fix  "), plain(finding.Fix))
	}
}
