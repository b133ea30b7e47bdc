package report

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/topicgate/topicgate/internal/screen"
	"github.com/topicgate/topicgate/policy"
	"github.com/topicgate/topicgate/proxy"
)

// How much of a flood is shown to people; the JSON has all of it.
const (
	shownCauses = 20
	shownTopics = 20
	shownPods   = 3
	shownNames  = 300

	timeLayout = "2006-01-02 15:04:05"
)

var plain, faint, bold = screen.Plain.Of, screen.Faint.Of, screen.Bold.Of

// A cause is the findings that one fix would end.
type cause struct {
	findings []*Finding
	count    int64
}

// causes puts what is still open, and most frequent, first.
func (r *Report) causes() []*cause {
	var causes []*cause
	byTitle := map[string]*cause{}
	for _, f := range r.Findings {
		title := fmt.Sprint(f.Resolved, f.Verdict, f.title())
		if byTitle[title] == nil {
			byTitle[title] = &cause{}
			causes = append(causes, byTitle[title])
		}
		c := byTitle[title]
		c.findings, c.count = append(c.findings, f), c.count+f.Count
	}
	slices.SortStableFunc(causes, func(a, b *cause) int {
		return cmp.Or(cmp.Compare(strconv.FormatBool(a.findings[0].Resolved), strconv.FormatBool(b.findings[0].Resolved)), cmp.Compare(b.count, a.count))
	})
	return causes
}

var titles = map[policy.Reason]string{
	policy.UnusedByVersion:   "the topic is not one of the configured Milvus release",
	policy.ExplicitDeny:      "the name is listed in policy.deny",
	policy.InternalTopic:     "the topic is the broker's own",
	policy.IllegalName:       "Kafka would not accept the name",
	policy.NotInScheme:       "the name is outside Milvus's naming scheme",
	proxy.NotProvisioned:     "the topic is in policy, but was not provisioned",
	proxy.NotAuthorized:      "the topic is in policy, but the broker refuses it",
	proxy.DestructiveRequest: "a client tried to delete or change a topic",
	proxy.UnsupportedRequest: "a client sent a request that is not served",
}

func (f *Finding) title() string {
	title := titles[f.Reason]
	switch f.Reason {
	case policy.WrongPrefix:
		title = fmt.Sprintf("clients ask for the prefix %q, but the policy's is %q", f.Actual, f.Expected)
	case policy.IndexOutOfRange:
		title = "clients ask for channels past the policy's " + f.Expected
	}
	return strings.TrimSuffix(string(f.Reason)+": "+title, ": ")
}

// Show prints the report for people.
func (r *Report) Show(out *screen.Screen) {
	switch {
	case r.Refusals == 0 && r.Lines.Unreadable > 0:
		out.Line(screen.Doubt.Of("No refusals among the lines that could be read."),
			plain(" The others are cut off, were rewritten, or are from a newer topicgate."))
	case r.Lines.Audit == 0:
		out.Line(screen.Doubt.Of("No audit lines found."), plain(" They are on topicgate's standard output, or in its audit.path."))
	case r.Refusals == 0:
		out.Line(screen.Good.Of("No refusals."), plain(" "+screen.Count(r.AllowedTopics, "topic")+" in allowed use."))
	default:
		causes := r.causes()
		out.Line(bold(screen.Count(r.Refusals, "refusal")), plain(fmt.Sprintf(" for %s; %s in allowed use. Times are UTC.",
			screen.Count(len(causes), "cause"), screen.Count(r.AllowedTopics, "topic"))))
		for _, c := range causes[:min(len(causes), shownCauses)] {
			c.show(out)
		}
		showRest(out, len(causes)-shownCauses, "more cause")
		r.showRemedies(out)
	}

	out.Line()
	if r.Overflow > 0 {
		out.Line(screen.Doubt.Of(fmt.Sprintf("The log only counts %d of the refusals: they came in a flood, or it could not be written.", r.Overflow)))
	}
	style := screen.Faint
	if r.Lines.Unreadable > 0 {
		style = screen.Doubt
	}
	out.Line(style.Of(fmt.Sprintf("Read %s and passed over %s; %d could not be read.",
		screen.Count(r.Lines.Audit, "audit line"), screen.Count(r.Lines.Other, "other line"), r.Lines.Unreadable)))
}

func (c *cause) show(out *screen.Screen) {
	first := c.findings[0]
	verdict := screen.Bad.Of(string(first.Verdict))
	if first.Resolved {
		verdict = screen.Good.Of(string(first.Verdict) + ", resolved since")
	}
	out.Line()
	out.Line(verdict, bold("  "+first.title()))
	if !first.Resolved {
		out.Wrap(plain("  "), plain(first.Hint))
	}

	rows := [][]screen.Cell{{faint("TOPIC"), faint("COUNT"), faint("FIRST"), faint("LAST"), faint("APIS"), faint("PODS")}}
	for _, f := range c.findings[:min(len(c.findings), shownTopics)] {
		rows = append(rows, []screen.Cell{
			plain(cmp.Or(f.Topic, "-")), plain(fmt.Sprintf("%5d", f.Count)), plain(f.First.UTC().Format(timeLayout)), plain(f.Last.UTC().Format(timeLayout)),
			plain(strings.Join(f.APIs, ", ")), plain(some(f.Pods, shownPods)),
		})
	}
	out.Table("  ", rows)
	showRest(out, len(c.findings)-shownTopics, "more topic")
}

func showRest(out *screen.Screen, n int, noun string) {
	if n > 0 {
		out.Line(faint("  and " + screen.Count(n, noun) + "; --format json has all"))
	}
}

func some(names []string, limit int) string {
	if len(names) <= limit {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:limit], ", "), len(names)-limit)
}

func (r *Report) showRemedies(out *screen.Screen) {
	if len(r.Changes) > 0 {
		out.Heading("The smallest change that would admit this traffic (nothing was applied)")
		for _, change := range r.Changes {
			if change.Action == "set" {
				value, _ := json.Marshal(change.Value) // a string, a number or a boolean
				out.Printf("  %s: %s", change.Setting, value)
			} else {
				out.Wrap(plain(fmt.Sprintf("  %s: %s ", change.Setting, change.Action)), plain(some(change.Names, shownNames)))
			}
			if change.Note != "" {
				out.Wrap(plain("    "), faint(change.Note))
			}
		}
		out.Line(faint("  Topics that this admits must exist too: run topicgate check afterwards."))
	}
	if len(r.ToProvision) > 0 {
		out.Heading("Topics still to provision, with their ACLs")
		out.Wrap(plain("  "), plain(some(r.ToProvision, shownNames)))
	}
}
