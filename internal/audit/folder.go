package audit

import (
	"slices"
	"time"

	"github.com/topicgate/topicgate/policy"
	"github.com/topicgate/topicgate/proxy"
)

// maxTracked bounds the kinds of event that are folded at once, and apart from
// them the first sights of allowed use that wait for the sink.
const maxTracked = 4096

// A folder turns events into the lines that are due. Every event is counted in
// exactly one line: its own, a later one that folds it, or an overflow line.
type folder struct {
	pod      string
	tracked  map[kind]*repeats
	due      []Line
	allowed  int // in due
	overflow map[proxy.Verdict]Line
}

type kind struct {
	verdict              proxy.Verdict
	reason               policy.Reason
	topic, api, clientID string
}

// repeats are the events of a kind since its last line.
type repeats struct {
	last   proxy.Event
	first  time.Time
	count  int64
	recent bool // the kind was seen since the last fold
}

func newFolder(pod string) *folder {
	return &folder{pod: pod, tracked: map[kind]*repeats{}, overflow: map[proxy.Verdict]Line{}}
}

// add reports whether the event overflowed.
func (f *folder) add(e proxy.Event) (overflowed bool) {
	k := kind{e.Verdict, e.Reason, e.Topic, e.API, e.ClientID}
	switch r := f.tracked[k]; {
	case r != nil:
		if r.count == 0 {
			r.first = e.Time
		}
		r.last, r.recent = e, true
		r.count++
		return false
	case e.Verdict == proxy.Allow && f.allowed < maxTracked: // these do not repeat
		f.allowed++
	case e.Verdict != proxy.Allow && len(f.tracked) < maxTracked:
		f.tracked[k] = &repeats{recent: true}
	default:
		f.lose(Line{Verdict: e.Verdict, Time: e.Time, Count: 1})
		return true
	}
	f.due = append(f.due, newLine(e, f.pod))
	return false
}

// lose moves the count of a line that will not be written to an overflow line.
func (f *folder) lose(lost Line) {
	line, ok := f.overflow[lost.Verdict]
	if !ok {
		line = Line{Audit: FormatVersion, Verdict: lost.Verdict, Reason: Overflow, Pod: f.pod, FirstTime: lost.FirstTime,
			Hint: "these events got no line of their own: too many distinct ones came at once, or the log could not be written"}
		if line.FirstTime.IsZero() {
			line.FirstTime = lost.Time
		}
	}
	line.Time = lost.Time
	line.Count += lost.Count
	f.overflow[lost.Verdict] = line
}

// fold makes the counted repeats and overflows due, and forgets quiet kinds.
func (f *folder) fold() {
	from := len(f.due)
	for k, r := range f.tracked {
		if r.count > 0 {
			line := newLine(r.last, f.pod)
			line.FirstTime, line.Count = r.first, r.count
			f.due = append(f.due, line)
		}
		if !r.recent {
			delete(f.tracked, k)
		}
		*r = repeats{}
	}
	for _, line := range f.overflow {
		f.due = append(f.due, line)
	}
	clear(f.overflow)
	slices.SortFunc(f.due[from:], func(a, b Line) int { return a.Time.Compare(b.Time) })
}

func (f *folder) takeDue() []Line {
	due := f.due
	f.due, f.allowed = nil, 0
	return due
}
