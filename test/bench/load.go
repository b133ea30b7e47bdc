//go:build linux

package main

import (
	"bufio"
	"errors"
	"fmt"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/topicgate/topicgate/internal/kafkatest"
)

func topic(index int) string { return fmt.Sprint("by-dev-rootcoord-dml_", index) }

// The requests have the versions that Milvus's client sends.
func produce(size, index int) []byte {
	return kafkatest.Encode(kafkatest.Produce(7, -1, make([]byte, size), topic(index)), 0)
}
func fetch(size int) []byte   { return kafkatest.Encode(kafkatest.Fetch(11, topic(0)), int32(size)) }
func listing(size int) []byte { return kafkatest.Encode(kafkatest.Metadata(4), int32(size)) }

// A load sends its requests in turn, each with a write of its own.
type load struct {
	requests    [][]byte
	connections int
	// inFlight is for each connection. Zero means one request at a time over all of them, timed.
	inFlight int
}

// A sample is one run of a load on a route.
type sample struct {
	requests, bytes int
	elapsed, cpu    time.Duration
	p50             time.Duration
}

type client struct {
	net.Conn
	in *bufio.Reader
}

func (c client) roundTrip(request []byte) (bytes int, err error) {
	if _, err := c.Write(request); err != nil {
		return 0, err
	}
	n, err := skipFrame(c.in)
	return len(request) + n, err
}

// connect opens connections, which have each carried first when it returns.
func connect(r route, n int, first []byte) (clients []client, err error) {
	for range n {
		conn, err := r.dial()
		if err != nil {
			return clients, err
		}
		_ = conn.SetDeadline(time.Now().Add(5 * time.Minute))
		clients = append(clients, client{conn, bufio.NewReaderSize(conn, max(4<<10, 256<<10/n))})
		if _, err := clients[len(clients)-1].roundTrip(first); err != nil {
			return clients, err
		}
	}
	return clients, nil
}

func disconnect(clients []client) {
	for _, c := range clients {
		_ = c.Close()
	}
}

func (l load) run(r route, duration time.Duration) (s sample, err error) {
	clients, err := connect(r, l.connections, l.requests[0])
	defer disconnect(clients)
	if err != nil {
		return s, err
	}
	start, cpu := time.Now(), r.cpuTime()
	if l.inFlight == 0 {
		s, err = l.oneAtATime(clients, start.Add(duration))
	} else {
		s, err = l.pipelined(clients, start.Add(duration))
	}
	s.elapsed, s.cpu = time.Since(start), r.cpuTime()-cpu
	return s, err
}

func (l load) oneAtATime(clients []client, until time.Time) (s sample, err error) {
	var latencies []time.Duration
	for sent := time.Now(); sent.Before(until) || s.requests == 0; s.requests++ {
		n, err := clients[s.requests%len(clients)].roundTrip(l.requests[s.requests%len(l.requests)])
		if err != nil {
			return s, err
		}
		now := time.Now()
		latencies, sent, s.bytes = append(latencies, now.Sub(sent)), now, s.bytes+n
	}
	slices.Sort(latencies)
	s.p50 = latencies[len(latencies)/2]
	return s, nil
}

func (l load) pipelined(clients []client, until time.Time) (s sample, err error) {
	var mu sync.Mutex
	var tasks sync.WaitGroup
	add := func(requests, bytes int, failure error) {
		mu.Lock()
		defer mu.Unlock()
		s.requests, s.bytes, err = s.requests+requests, s.bytes+bytes, errors.Join(err, failure)
	}
	for _, c := range clients {
		window := make(chan struct{}, l.inFlight-1) // and the one that the reader waits for
		tasks.Go(func() {
			defer close(window)
			var bytes int
			var err error
			for i := 0; err == nil && time.Now().Before(until); i++ {
				window <- struct{}{}
				request := l.requests[i%len(l.requests)]
				_, err = c.Write(request)
				bytes += len(request)
			}
			add(0, bytes, err)
		})
		tasks.Go(func() {
			var answers int
			var err error
			for range window {
				if answers++; err == nil {
					_, err = skipFrame(c.in)
				}
			}
			add(answers, 0, err)
		})
	}
	tasks.Wait()
	return s, err
}
