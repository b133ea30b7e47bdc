package admin

import (
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/topicgate/topicgate/internal/buildinfo"
	"github.com/topicgate/topicgate/proxy"
)

func metrics(state func() State) http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(
		collectors.NewGoCollector(),
		collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
		collector(state),
	)
	// Compression would keep a megabyte of tables for a few kilobytes of text.
	return promhttp.HandlerFor(registry, promhttp.HandlerOpts{DisableCompression: true, MaxRequestsInFlight: 8})
}

// A collector reads the sidecar's own counters when it is scraped, so requests
// pay nothing for metrics. No label holds a client's text.
type collector func() State

// Describe declares nothing, since the decisions that occur are not known ahead.
func (collector) Describe(chan<- *prometheus.Desc) {}

func (state collector) Collect(out chan<- prometheus.Metric) {
	type emit = func(name, help string, value float64, labels prometheus.Labels)
	as := func(kind prometheus.ValueType) emit {
		return func(name, help string, value float64, labels prometheus.Labels) {
			out <- prometheus.MustNewConstMetric(prometheus.NewDesc("topicgate_"+name, help, nil, labels), kind, value)
		}
	}
	gauge, counter := as(prometheus.GaugeValue), as(prometheus.CounterValue)
	s, build := state(), buildinfo.Get()

	gauge("build_info", "The running build.", 1, prometheus.Labels{"version": build.Version, "commit": build.Commit, "go_version": build.Go})
	gauge("policy_info", "The policy in force.", 1, prometheus.Labels{"policy": s.Rules.Policy.ID(), "mode": string(s.Rules.Mode)})
	gauge("policy_topics", "Topics that the policy admits by name.", float64(len(s.Rules.Policy.Topics())), nil)
	gauge("ready", "Whether /readyz succeeds.", oneIf(s.NotReady == nil), nil)
	gauge("kafka_up", "Whether the last probe of the cluster succeeded.", oneIf(s.KafkaUp), nil)
	gauge("brokers", "Brokers that have a port.", float64(len(s.Brokers)), nil)

	for d, n := range s.Decisions {
		counter("decisions_total", "Verdicts, one for each topic of each request.", float64(n),
			prometheus.Labels{"api": d.API, "verdict": string(d.Verdict), "reason": string(d.Reason)})
	}
	missing := map[proxy.Verdict]float64{proxy.Missing: 0, proxy.BrokerDenied: 0}
	for _, topic := range s.Missing {
		missing[topic.Verdict]++
	}
	for verdict, n := range missing {
		gauge("missing_topics", "Topics in policy that clients lately asked for in vain.", n, prometheus.Labels{"verdict": string(verdict)})
	}

	gauge("connections", "Open client connections.", float64(s.Connections), nil)
	counter("connections_total", "Client connections accepted.", float64(s.AcceptedConnections), nil)
	gauge("buffered_bytes", "Memory held for large requests.", float64(s.BufferedBytes), nil)
	for direction, n := range map[string]uint64{"to_kafka": s.BytesToKafka, "to_clients": s.BytesToClients} {
		counter("bytes_total", "Bytes written.", float64(n), prometheus.Labels{"direction": direction})
	}
	for kind, n := range s.ClientErrors {
		counter("client_errors_total", "Connections closed for what a client did.", float64(n), prometheus.Labels{"kind": kind})
	}
	for kind, n := range s.UpstreamErrors {
		counter("upstream_errors_total", "Connections and probes that failed at a broker.", float64(n), prometheus.Labels{"kind": kind})
	}

	for result, n := range map[string]uint64{"success": s.Reloads, "failure": s.FailedReloads} {
		counter("reloads_total", "Attempts to reload the policy.", float64(n), prometheus.Labels{"result": result})
	}
	gauge("last_reload_successful", "Zero while the last reload failed.", oneIf(!s.ReloadFailing), nil)
	counter("audit_dropped_total", "Audit events that got no line of their own.", float64(s.AuditDropped), nil)
	counter("log_dropped_total", "Diagnostic lines that were dropped.", float64(s.LogDropped), nil)
}

func oneIf(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}
