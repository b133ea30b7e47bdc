//go:build linux

package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

const mib = 1 << 20

// A contender is a load on a route: one row of a table.
type contender struct {
	route
	load
}

func one(request []byte) load { return load{requests: [][]byte{request}, connections: 1} }

func pipelinedOver(topics int) load {
	l := load{connections: 4, inFlight: 32}
	for i := range topics {
		l.requests = append(l.requests, produce(1<<10, i))
	}
	return l
}

var speedCases = []struct {
	name string
	load load
	unit unit
}{
	{"tick: 200 B, one in flight", one(produce(200, 0)), latency},
	{"pipelined: 1 KiB, 4 connections x 32", pipelinedOver(1), rate},
	{"Produce: 1 MiB, one in flight", one(produce(mib, 0)), throughput},
	{"Fetch: 1 MiB, one in flight", one(fetch(mib)), throughput},
}

func plaintext(l *lab) error { return l.speed("plain ", false) }
func overTLS(l *lab) error   { return l.speed("TLS ", true) }

func (l *lab) speed(prefix string, secure bool) error {
	defer l.stopFrom(1)
	haproxy, haproxyErr := l.startHAProxy(secure, true)
	gate, gateErr := l.startGate(secure, 16)
	if err := errors.Join(haproxyErr, gateErr); err != nil {
		return err
	}
	routes := []route{haproxy, gate, l.direct(secure)}
	if l.other != "" && !secure {
		routes = append(routes, route{name: "other", address: l.other, pid: l.otherPID})
	}
	for _, c := range speedCases {
		var contenders []contender
		for _, r := range routes {
			contenders = append(contenders, contender{r, c.load})
		}
		if err := l.compare(prefix+c.name, c.unit, contenders); err != nil {
			return err
		}
	}
	return nil
}

// scaling compares topicgate with itself, at a small and a large size.
func scaling(l *lab) error {
	defer l.stopFrom(1)
	small, smallErr := l.startGate(false, 16)
	large, largeErr := l.startGate(false, 2560)
	haproxy, haproxyErr := l.startHAProxy(false, true)
	if err := errors.Join(smallErr, largeErr, haproxyErr); err != nil {
		return err
	}
	as := func(name string, r route, l load) contender { r.name = name; return contender{r, l} }
	ticksOver := func(connections int) load { return load{requests: [][]byte{produce(200, 0)}, connections: connections} }
	return errors.Join(
		l.compare("scale topics in policy, pipelined over all", rate, []contender{as("16", small, pipelinedOver(16)), as("2,560", large, pipelinedOver(2560))}),
		l.compare("scale connections, ticks in turn", latency, []contender{
			as("10", small, ticksOver(10)), as("1,000", small, ticksOver(1000)),
			as("HAProxy, 10", haproxy, ticksOver(10)), as("HAProxy, 1,000", haproxy, ticksOver(1000)), // what the kernel and caches add
		}),
		l.compare(fmt.Sprintf("scale topics in the cluster, Metadata of all, %d partitions each", partitionsPerTopic), latency,
			[]contender{as("5,000", small, one(listing(5000))), as("50,000", small, one(listing(50_000)))}),
	)
}

// compare rotates the order each round, so that no route always follows the same one.
func (l *lab) compare(name string, u unit, contenders []contender) error {
	if !l.only.MatchString(name) {
		return nil
	}
	samples := make([][]sample, len(contenders))
	for round := -1; round < l.rounds; round++ { // the first only warms up
		for i := range contenders {
			at := (i + round + 1) % len(contenders)
			s, err := contenders[at].run(contenders[at].route, l.duration)
			if err != nil {
				return fmt.Errorf("%s on %s: %w", name, contenders[at].name, err)
			}
			if round >= 0 {
				samples[at] = append(samples[at], s)
			}
		}
	}
	printComparison(name, u, contenders, samples)
	return nil
}

// memory takes a fresh process of each proxy through the same steps.
func memory(l *lab) error {
	const name = "memory: RSS in MiB"
	if !l.only.MatchString(name) {
		return nil
	}
	rows := [][]string{{"", "idle", "1,000 idle connections", "after 10 MiB each way on each", "peak, with a 1 GiB Fetch and 50,000 topics"}}
	for _, secure := range []bool{false, true} {
		for _, start := range []func() (route, error){
			func() (route, error) { return l.startHAProxy(secure, false) },
			func() (route, error) { return l.startGate(secure, 16) },
		} {
			r, err := start()
			if err != nil {
				return err
			}
			sizes, err := footprints(r)
			if l.stopFrom(1); err != nil {
				return fmt.Errorf("%s of %s: %w", name, r.name, err)
			}
			if secure {
				r.name += ", TLS"
			}
			rows = append(rows, slices.Concat([]string{r.name}, strings.Fields(sizes)))
		}
	}
	printTable(name, rows)
	return nil
}

func footprints(r route) (sizes string, err error) {
	note := func(field string) {
		time.Sleep(time.Second)
		size, failure := r.memoryMiB(field)
		sizes, err = sizes+fmt.Sprintf("%.1f ", size), errors.Join(err, failure)
	}
	send := func(clients []client, requests ...[]byte) {
		for _, c := range clients {
			for _, request := range requests {
				if err == nil {
					_, err = c.roundTrip(request)
				}
			}
		}
	}
	note("VmRSS")
	clients, connectErr := connect(r, 1000, produce(200, 0))
	defer disconnect(clients)
	if connectErr != nil {
		return "", connectErr
	}
	note("VmRSS")
	send(clients, produce(10*mib, 0), fetch(10*mib))
	note("VmRSS")
	send(clients[:1], fetch(1<<30), listing(50_000))
	note("VmHWM")
	return sizes, err
}
