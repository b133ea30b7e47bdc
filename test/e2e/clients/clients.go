// Package clients puts other people's Kafka clients behind one interface.
// Each runs with its defaults, but for a login and for starting a new group at the oldest record.
package clients

import (
	"testing"

	"github.com/topicgate/topicgate/test/e2e/rig"
)

// A Client returns the errors of its library as they are.
type Client interface {
	// List returns the names of all topics.
	List() ([]string, error)
	// Create asks for a topic with one partition and one replica.
	Create(topic string) error
	// Produce returns once all the values are acknowledged.
	Produce(topic string, values ...string) error
	// Consume joins a group, reads n values, commits and leaves.
	Consume(topic, group string, n int) ([]string, error)
}

// A Target is where a client connects, and as whom.
type Target struct {
	Kafka *rig.Cluster // only lends its release's tools
	Addr  string
	User  rig.User
}

// All has a constructor for each client.
var All = map[string]func(testing.TB, Target) Client{
	"franz-go":   newFranz,
	"Sarama":     newSarama,
	"librdkafka": newLibrdkafka,
	"Java":       func(t testing.TB, target Target) Client { return NewJava(t, target) },
}
