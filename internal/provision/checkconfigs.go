package provision

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"
)

func (c *check) configs(ctx context.Context) error {
	if len(c.present) == 0 {
		return nil
	}
	req := kmsg.NewPtrDescribeConfigsRequest()
	for _, t := range c.present {
		resource := kmsg.DescribeConfigsRequestResource{ResourceType: kmsg.ConfigResourceTypeTopic, ResourceName: t.Name}
		for name := range t.Configs {
			resource.ConfigNames = append(resource.ConfigNames, name)
		}
		req.Resources = append(req.Resources, resource)
	}
	resp, err := req.RequestWith(ctx, c.client)
	if err != nil {
		return fmt.Errorf("reading topic configs: %w", err)
	}
	configs := map[string]map[string]string{}
	for _, r := range resp.Resources {
		configs[r.ResourceName] = map[string]string{}
		for _, config := range r.Configs {
			if config.Value != nil {
				configs[r.ResourceName][config.Name] = *config.Value
			}
		}
	}
	for _, t := range c.present {
		c.topicConfigs(t, configs[t.Name])
	}
	return nil
}

func (c *check) topicConfigs(t Topic, has map[string]string) {
	set := func(name string) string {
		return fmt.Sprintf("have it set: kafka-configs.sh --alter --entity-type topics --entity-name TOPIC --add-config %s=%s", name, t.Configs[name])
	}
	cleanup, complete := has["cleanup.policy"]
	number := func(name string) (n int64, known bool) {
		n, err := strconv.ParseInt(has[name], 10, 64)
		complete = complete && err == nil
		return n, err == nil
	}

	if strings.Contains(cleanup, "compact") {
		c.fault(t, "compacted", "compacted, which rejects Milvus's keyless records", set("cleanup.policy"))
	}
	if n, known := number("max.message.bytes"); known && n < maxMessageBytes {
		c.add(Warning, "max_message_bytes", fmt.Sprintf("max.message.bytes is %d, so larger inserts fail", n), set("max.message.bytes"), t.Name)
	}
	if n, known := number("retention.ms"); known && n >= 0 && n < c.options.Retention.Milliseconds() {
		c.add(Warning, "retention", fmt.Sprintf("retention is %s; Milvus silently skips what expires before it is flushed", time.Duration(n)*time.Millisecond),
			set("retention.ms"), t.Name)
	}
	if n, known := number("retention.bytes"); known && n >= 0 {
		c.add(Warning, "retention", fmt.Sprintf("retention.bytes is %d; Milvus silently skips what expires before it is flushed", n),
			set("retention.bytes"), t.Name)
	}
	if !complete {
		c.add(Unknown, "configs", "the settings cannot be read: compaction, message size and retention are unchecked", "DescribeConfigs is lacking: "+askForACLs, t.Name)
	}
}
