package proxy

import (
	"cmp"
	"errors"
	"time"
)

// Limits bound what clients and brokers can make a Server spend. A zero field
// takes its value from DefaultLimits. Nothing limits how long a connection
// idles or a broker takes to answer.
type Limits struct {
	// ProduceBytes bounds a Produce request. RequestBytes bounds the others,
	// which are decoded and take many times their size for a moment, and
	// what is not records in a Produce that is refused.
	ProduceBytes, RequestBytes int
	// ResponseBytes bounds a response that has to be read, such as Metadata.
	// The others are streamed at any size.
	ResponseBytes int
	// Topics and Partitions bound the lists of one request.
	Topics, Partitions int
	// Connections bounds the clients served at once, and InFlight the
	// unanswered requests of each.
	Connections, InFlight int
	// BufferedBytes bounds the large requests held at once, over all clients.
	// A quarter as much again goes to requests in their decoded form.
	BufferedBytes int
	// BrokerListeners bounds the brokers that are given a port.
	BrokerListeners int

	// DialTimeout bounds connecting to a broker, and LoginTimeout logging in.
	DialTimeout, LoginTimeout time.Duration
	// FrameTimeout bounds the wait for the rest of a frame that has begun, or
	// for the next MiB of a larger one.
	FrameTimeout time.Duration
	// WriteTimeout bounds the wait for a peer that has stopped reading.
	WriteTimeout time.Duration
}

// DefaultLimits returns limits that leave room above everything Milvus sends.
// Full budgets, doubled by the garbage collector, stay within 128 MiB.
func DefaultLimits() Limits { return Limits{}.withDefaults() }

func (l Limits) withDefaults() Limits {
	return Limits{
		ProduceBytes:    cmp.Or(l.ProduceBytes, 16<<20),
		RequestBytes:    cmp.Or(l.RequestBytes, 128<<10),
		ResponseBytes:   cmp.Or(l.ResponseBytes, 16<<20),
		Topics:          cmp.Or(l.Topics, 4096),
		Partitions:      cmp.Or(l.Partitions, 16384),
		Connections:     cmp.Or(l.Connections, 2048),
		InFlight:        cmp.Or(l.InFlight, 128),
		BufferedBytes:   cmp.Or(l.BufferedBytes, 32<<20),
		BrokerListeners: cmp.Or(l.BrokerListeners, 512),
		DialTimeout:     cmp.Or(l.DialTimeout, 10*time.Second),
		LoginTimeout:    cmp.Or(l.LoginTimeout, 15*time.Second),
		FrameTimeout:    cmp.Or(l.FrameTimeout, 30*time.Second),
		WriteTimeout:    cmp.Or(l.WriteTimeout, time.Minute),
	}
}

func (l Limits) validate() error {
	switch {
	case min(l.ProduceBytes, l.RequestBytes, l.ResponseBytes, l.Topics, l.Partitions, l.Connections, l.InFlight, l.BrokerListeners) < 0,
		min(l.DialTimeout, l.LoginTimeout, l.FrameTimeout, l.WriteTimeout) < 0:
		return errors.New("a limit is negative")
	case l.BufferedBytes < max(l.ProduceBytes, l.RequestBytes):
		return errors.New("the limit on buffered bytes is below the size of one request")
	}
	return nil
}

// tally counts the list entries of one request against the limits.
type tally struct{ topics, partitions int }

func (t tally) check(l *Limits) error {
	switch {
	case t.topics > l.Topics:
		return clientFault(overLimit, "a request names more than %d topics; if that is meant, raise limits.topics", l.Topics)
	case t.partitions > l.Partitions:
		return clientFault(overLimit, "a request lists more than %d partitions or other entries; "+
			"if that is meant, raise limits.partitions", l.Partitions)
	}
	return nil
}
