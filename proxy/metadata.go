package proxy

import (
	"net"
	"slices"
	"strconv"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/policy"
)

// noCreateVersion is the first Metadata that can say "do not create".
const noCreateVersion = 4

// metadata never lets the broker create a topic, and shows only topics in policy.
func (c *call) metadata(req *kmsg.MetadataRequest) error {
	all := req.Topics == nil || req.Version == 0 && len(req.Topics) == 0
	c.autoCreate = !all && (req.AllowAutoTopicCreation || req.Version < noCreateVersion)

	var names []string // nil asks for all
	var refusals []kmsg.MetadataResponseTopic
	if !all {
		names = distinct(each(req.Topics, func(t kmsg.MetadataRequestTopic) string { return *t.Topic }))
		refusals = split(&names, func(name string) (kmsg.MetadataResponseTopic, bool) {
			t := kmsg.NewMetadataResponseTopic()
			t.Topic, t.ErrorCode = &name, c.rules.refusal()
			return t, c.screen(name)
		})
	}

	lookup := *req
	lookup.Version, lookup.AllowAutoTopicCreation, lookup.Topics = max(req.Version, noCreateVersion), false, metadataTopics(names)
	asker := c.ask
	if all && c.rules.enforcing() {
		asker = c.listTopics
	}
	resp, err := ask[*kmsg.MetadataResponse](asker, &lookup)
	if err != nil {
		return err
	}
	if !all {
		c.reportLookup(resp, c.autoCreate, func(topic string) { c.admit(topic) })
	}

	switch {
	case c.rules.enforcing():
		resp.Topics = slices.DeleteFunc(resp.Topics, func(t kmsg.MetadataResponseTopic) bool { return !c.rules.Policy.Allows(*t.Topic) })
		resp.Topics = append(resp.Topics, refusals...)
	case c.autoCreate && slices.ContainsFunc(resp.Topics, func(t kmsg.MetadataResponseTopic) bool { return t.ErrorCode != 0 }):
		if resp, err = ask[*kmsg.MetadataResponse](c.ask, req); err != nil {
			return err
		}
	}
	if err := c.server.rewriteBrokers(resp); err != nil {
		return err
	}
	resp.Version = c.version
	return c.reply(resp)
}

// lookupRequest asks for the named topics, none if there are none, and creates nothing.
func lookupRequest(names ...string) *kmsg.MetadataRequest {
	return &kmsg.MetadataRequest{Version: noCreateVersion, Topics: metadataTopics(append([]string{}, names...))}
}

// metadataTopics keeps nil, which means all topics, apart from empty.
func metadataTopics(names []string) []kmsg.MetadataRequestTopic {
	if names == nil {
		return nil
	}
	return each(names, func(name string) kmsg.MetadataRequestTopic { return kmsg.MetadataRequestTopic{Topic: &name} })
}

// reportLookup reports the topics in policy that the broker lacks or refuses,
// and shows the others to exists.
func (c *call) reportLookup(resp *kmsg.MetadataResponse, creating bool, exists func(topic string)) {
	for _, t := range resp.Topics {
		name := *t.Topic
		if !c.rules.Policy.Allows(name) {
			continue
		}
		switch t.ErrorCode {
		case kerr.UnknownTopicOrPartition.Code:
			if creating && !c.rules.enforcing() {
				c.record(WouldDeny, name, notProvisioned)
				continue
			}
			c.reportAbsent(Missing, name, notProvisioned)
		case kerr.TopicAuthorizationFailed.Code:
			c.reportAbsent(BrokerDenied, name, notAuthorized)
		default:
			exists(name)
			c.server.missing.remove(name)
		}
	}
}

func (c *call) reportAbsent(verdict Verdict, topic string, d policy.Decision) {
	c.record(verdict, topic, d)
	c.server.missing.add(topic, verdict)
	c.forgetUse(topic)
}

// rewriteBrokers learns the real addresses in resp and replaces them.
func (s *Server) rewriteBrokers(resp *kmsg.MetadataResponse) error {
	s.brokers.retireAllBut(each(resp.Brokers, func(b kmsg.MetadataResponseBroker) int32 { return b.NodeID }))
	for i := range resp.Brokers {
		b := &resp.Brokers[i]
		if err := s.rewriteAddress(b.NodeID, &b.Host, &b.Port); err != nil {
			return err
		}
	}
	return nil
}

func (s *Server) rewriteAddress(node int32, host *string, port *int32) error {
	if node < 0 { // "no such broker", beside an error
		*host, *port = "", -1
		return nil
	}
	own, err := s.brokers.serve(node, net.JoinHostPort(*host, strconv.Itoa(int(*port))))
	*host, *port = s.config.AdvertisedHost, int32(own)
	return err
}

// distinct drops repeats, as the broker does.
func distinct(names []string) []string {
	seen := make(map[string]bool, len(names))
	return slices.DeleteFunc(names, func(name string) bool {
		repeat := seen[name]
		seen[name] = true
		return repeat
	})
}
