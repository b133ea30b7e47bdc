// Package admin serves the sidecar's HTTP routes.
package admin

import (
	"fmt"
	"net"
	"net/http"
	"net/http/pprof"
	"time"

	"go.uber.org/zap"
	"golang.org/x/net/netutil"

	"github.com/topicgate/topicgate/proxy"
)

// maxConnections keeps the port, which the whole network can reach, from using
// up the descriptors that Kafka traffic needs.
const maxConnections = 128

// State is a snapshot of what the routes report on.
type State struct {
	proxy.Status
	// NotReady says why the sidecar should get no traffic; nil if it should.
	NotReady                 error
	RecentRefusals           []proxy.Event
	Reloads, FailedReloads   uint64
	ReloadFailing            bool
	AuditDropped, LogDropped uint64
}

// Routes returns the handler for admin.address.
func Routes(state func() State) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /livez", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprintln(w, "ok")
	})
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, _ *http.Request) {
		if err := state().NotReady; err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
			return
		}
		_, _ = fmt.Fprintln(w, "ok")
	})
	mux.Handle("GET /metrics", metrics(state))
	mux.Handle("GET /status", status(state))
	return mux
}

// Profiling returns the handler for admin.pprof_address.
func Profiling() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /debug/pprof/", pprof.Index)
	mux.HandleFunc("GET /debug/pprof/profile", pprof.Profile)
	mux.HandleFunc("GET /debug/pprof/trace", pprof.Trace)
	return mux
}

// Serve binds address and serves handler until the returned server is closed.
// The server's Addr is the address that was bound.
func Serve(address string, handler http.Handler, log *zap.Logger) (*http.Server, error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, err
	}
	server := &http.Server{
		Addr: listener.Addr().String(), Handler: handler, ErrorLog: zap.NewStdLog(log),
		ReadTimeout: 5 * time.Second, WriteTimeout: 10 * time.Second, MaxHeaderBytes: 16 << 10,
	}
	go func() { _ = server.Serve(netutil.LimitListener(listener, maxConnections)) }() // ends with Close
	return server, nil
}
