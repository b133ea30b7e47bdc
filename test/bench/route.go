//go:build linux

package main

import (
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// A route is one way to the broker.
type route struct {
	name, address string
	tls           *tls.Config
	pid           int    // of the proxy, if there is one
	admin         string // where its metrics are, if it has any
}

func (r route) dial() (net.Conn, error) {
	if r.tls != nil {
		return tls.Dial("tcp", r.address, r.tls)
	}
	return net.Dial("tcp", r.address)
}

// cpuTime reads the process's CPU clock, which is finer than /proc's ticks.
func (r route) cpuTime() time.Duration {
	var t unix.Timespec
	if r.pid == 0 || unix.ClockGettime(int32(^r.pid<<3|2), &t) != nil {
		return 0
	}
	return time.Duration(t.Nano())
}

// memoryMiB reads a field of /proc/PID/status, once scrapes have grown the heap as Prometheus's would.
func (r route) memoryMiB(field string) (float64, error) {
	for scrapes := 0; r.admin != "" && scrapes < 50; scrapes++ {
		resp, err := http.Get("http://" + r.admin + "/metrics")
		if err != nil {
			return 0, err
		}
		_, _ = io.Copy(io.Discard, resp.Body)
		_ = resp.Body.Close()
	}
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", r.pid))
	if err != nil {
		return 0, err
	}
	_, value, _ := strings.Cut(string(status), field+":")
	var kib float64
	_, err = fmt.Sscan(value, &kib)
	return kib / 1024, err
}
