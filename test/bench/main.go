//go:build linux

// Command bench measures topicgate against no proxy and against HAProxy in TCP
// mode, over loopback, with a broker that only acknowledges.
package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"os"
	"regexp"
	"runtime"
	"time"
)

type options struct {
	gate, haproxy string
	brokerAddress string
	other         string
	otherPID      int
	rounds        int
	duration      time.Duration
	only          *regexp.Regexp
}

func main() {
	o := options{only: regexp.MustCompile("")}
	flag.StringVar(&o.gate, "topicgate", "bin/topicgate", "the binary to measure")
	flag.StringVar(&o.haproxy, "haproxy", "haproxy", "HAProxy's binary")
	flag.StringVar(&o.brokerAddress, "broker", "127.0.0.1:19990", "loopback address for the benchmark's broker; it also takes the next port, for TLS")
	flag.StringVar(&o.other, "proxy", "", "address of any other proxy to measure, which forwards to -broker")
	flag.IntVar(&o.otherPID, "proxy-pid", 0, "process id of that proxy, for its CPU time")
	flag.IntVar(&o.rounds, "rounds", 15, "how often each case is run on each route, interleaved")
	flag.DurationVar(&o.duration, "duration", 400*time.Millisecond, "length of one run")
	flag.Func("only", "run only the cases whose name matches this expression", func(text string) (err error) {
		o.only, err = regexp.Compile(text)
		return err
	})
	brokerDir := flag.String("serve-broker", "", "run as the broker, with the certificate in this folder")
	flag.Parse()

	var err error
	if *brokerDir != "" {
		err = serveBroker(o.brokerAddress, *brokerDir)
	} else {
		err = run(o)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(o options) error {
	if o.rounds < 1 {
		return errors.New("-rounds must be at least 1")
	}
	l, err := newLab(o)
	if err != nil {
		return err
	}
	defer l.close()
	// BBR paces even loopback, which then bounds the bulk cases.
	congestion, _ := os.ReadFile("/proc/sys/net/ipv4/tcp_congestion_control")
	fmt.Printf("%d cores, TCP congestion control %s, medians of %d rounds of %s\n", runtime.NumCPU(), bytes.TrimSpace(congestion), o.rounds, o.duration)
	for _, section := range []func(*lab) error{plaintext, overTLS, scaling, memory} {
		if err := section(l); err != nil {
			return err
		}
	}
	return nil
}
