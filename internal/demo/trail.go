package demo

import (
	"encoding/json"
	"fmt"
	"sync"

	"github.com/topicgate/topicgate/internal/audit"
	"github.com/topicgate/topicgate/internal/screen"
	"github.com/topicgate/topicgate/proxy"
)

// An auditTrail is an audit sink that prints readably. It holds lines back
// while the story is told.
type auditTrail struct {
	out *screen.Screen

	mu      sync.Mutex
	held    []audit.Line
	showing bool
}

func (t *auditTrail) Write(data []byte) (int, error) {
	var line audit.Line
	if err := json.Unmarshal(data, &line); err != nil {
		return 0, err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.showing {
		t.show(line)
	} else {
		t.held = append(t.held, line)
	}
	return len(data), nil
}

func (t *auditTrail) showFromNowOn() {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, line := range t.held {
		t.show(line)
	}
	t.held, t.showing = nil, true
}

func (t *auditTrail) show(line audit.Line) {
	style, topic, repeats := screen.Bad, "", ""
	if line.Verdict == proxy.Allow || line.Verdict == proxy.Existing {
		style = screen.Good
	}
	if line.Topic != nil {
		topic = *line.Topic
	}
	if !line.FirstTime.IsZero() {
		repeats = fmt.Sprintf(", %d more", line.Count)
	}
	t.out.Line(style.Of(fmt.Sprintf("  %-9s", line.Verdict)), screen.Plain.Of(fmt.Sprintf("%-13s %-24s %s%s", line.API, topic, line.Reason, repeats)))
	if style == screen.Bad && repeats == "" {
		t.out.Wrap(screen.Plain.Of("           "), screen.Faint.Of(line.Hint))
	}
}
