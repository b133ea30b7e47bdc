package proxy

import (
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/policy"
)

const (
	// maxText is how much of a client's text is kept; every legal name fits.
	maxText = 256
	// maxUses bounds the memory of allowed uses. Past it they are sighted anew.
	maxUses = 16384
)

// activeRules are Rules with the uses that they were seen to allow. A known
// use needs no second decision, no audit line and no allocation.
type activeRules struct {
	Rules
	mu   sync.RWMutex
	uses map[use]*atomic.Uint64 // to the counter of their decisions
}

type use struct {
	key             int16
	topic, clientID string
}

func activate(rules Rules) *activeRules {
	if rules.Policy == nil {
		rules.Policy = new(policy.Policy)
	}
	if rules.Mode != Audit {
		rules.Mode = Enforce
	}
	return &activeRules{Rules: rules, uses: map[use]*atomic.Uint64{}}
}

func (r *activeRules) enforcing() bool { return r.Mode == Enforce }

// refusal is the error for a name outside the policy.
func (r *activeRules) refusal() int16 {
	if r.DenyAsInvalidTopic {
		return kerr.InvalidTopicException.Code
	}
	return kerr.TopicAuthorizationFailed.Code
}

// admit decides on a topic, reports the verdict, and says whether the topic
// may go upstream.
func (c *call) admit(topic string) bool {
	if c.countKnownUse([]byte(topic)) {
		return true
	}
	d := c.rules.Policy.Decide(topic)
	if !d.Allowed {
		return c.refuse(topic, d)
	}
	c.rules.mu.Lock()
	if len(c.rules.uses) >= maxUses {
		clear(c.rules.uses)
	}
	u := use{c.key, topic, c.shortClientID}
	_, known := c.rules.uses[u]
	counter := c.server.counters.decision(c.key, Allow, d.Reason)
	c.rules.uses[u] = counter
	c.rules.mu.Unlock()

	if known { // another connection saw it a moment earlier
		counter.Add(1)
	} else {
		c.record(Allow, topic, d)
	}
	return true
}

func (c *call) countKnownUse(topic []byte) bool {
	c.rules.mu.RLock()
	counter := c.rules.uses[use{c.key, string(topic), c.shortClientID}]
	c.rules.mu.RUnlock()
	if counter != nil {
		counter.Add(1)
	}
	return counter != nil
}

// forgetUse has the topic's next allowed use logged, which shows that it is back.
func (c *call) forgetUse(topic string) {
	c.rules.mu.Lock()
	defer c.rules.mu.Unlock()
	delete(c.rules.uses, use{c.key, topic, c.shortClientID})
}

// screen is admit for a request whose verdict on an allowed topic depends on
// the broker's answer: it reports refusals only.
func (c *call) screen(topic string) bool {
	d := c.rules.Policy.Decide(topic)
	return d.Allowed || c.refuse(topic, d)
}

// refuse reports a refusal, and says whether the mode lets the topic pass anyway.
func (c *call) refuse(topic string, d policy.Decision) (passes bool) {
	if c.rules.enforcing() {
		c.record(Deny, topic, d)
		return false
	}
	c.record(WouldDeny, topic, d)
	return true
}

// refuseUnsupported reports a request that is refused in every mode.
func (c *call) refuseUnsupported(hint string) {
	c.record(Deny, "", policy.Decision{Reason: UnsupportedRequest, Hint: hint})
}

func (c *call) record(verdict Verdict, topic string, d policy.Decision) {
	c.server.counters.decision(c.key, verdict, d.Reason).Add(1)
	c.server.config.Audit(Event{
		Time:           time.Now(),
		Verdict:        verdict,
		Reason:         d.Reason,
		Topic:          clip(topic),
		API:            kmsg.NameForKey(c.key),
		APIVersion:     c.version,
		AutoCreate:     c.autoCreate,
		ClientID:       c.shortClientID,
		ClientSoftware: c.software,
		ClientAddr:     c.client.RemoteAddr().String(),
		Policy:         c.rules.Policy.ID(),
		Setting:        d.Setting,
		Expected:       d.Expected,
		Actual:         d.Actual,
		Hint:           d.Hint,
	})
}

// clip shortens a client's text without keeping the rest alive.
func clip(text string) string {
	if len(text) <= maxText {
		return text
	}
	return strings.ToValidUTF8(text[:maxText], "") + "..."
}
