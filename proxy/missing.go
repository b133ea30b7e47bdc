package proxy

import (
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/topicgate/topicgate/policy"
)

const (
	// missingFor is how long a topic counts as missing after it was last asked
	// for. Clients that want one ask every second.
	missingFor = 5 * time.Minute
	// maxMissing matters only where a pattern admits endless names.
	maxMissing = 4096
)

// MissingTopic is a topic in policy that the cluster lacks (Missing) or
// refuses (BrokerDenied).
type MissingTopic struct {
	Topic     string
	Verdict   Verdict
	LastAsked time.Time
}

type missingTopics struct {
	mu     sync.Mutex
	byName map[string]MissingTopic
}

func (m *missingTopics) add(topic string, verdict Verdict) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.byName == nil {
		m.byName = map[string]MissingTopic{}
	}
	if _, known := m.byName[topic]; known || len(m.byName) < maxMissing {
		m.byName[topic] = MissingTopic{topic, verdict, time.Now()}
	}
}

func (m *missingTopics) remove(topic string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.byName, topic)
}

func (m *missingTopics) list(current *policy.Policy) []MissingTopic {
	m.mu.Lock()
	defer m.mu.Unlock()
	maps.DeleteFunc(m.byName, func(topic string, t MissingTopic) bool {
		return time.Since(t.LastAsked) > missingFor || !current.Allows(topic)
	})
	return slices.SortedFunc(maps.Values(m.byName), func(a, b MissingTopic) int { return strings.Compare(a.Topic, b.Topic) })
}
