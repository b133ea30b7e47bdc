package milvus

import (
	"regexp"
	"slices"
)

// TraceConnections are settings for Start that make librdkafka log each connection that it opens or loses.
var TraceConnections = []string{"kafka.producer.debug=broker", "kafka.consumer.debug=broker"}

// LostConnection is what librdkafka then logs when a peer hangs up.
const LostConnection = "Disconnected"

var dialLine = regexp.MustCompile(`Connecting to ipv[46]#(\S+)`)

// Dialed returns each address that a client with TraceConnections has tried.
func (c *Client) Dialed() []string {
	var addrs []string
	for _, match := range dialLine.FindAllStringSubmatch(c.log.String(), -1) {
		addrs = append(addrs, match[1])
	}
	slices.Sort(addrs)
	return slices.Compact(addrs)
}
