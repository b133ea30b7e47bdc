package admin

import (
	"encoding/json"
	"net/http"
	"net/netip"

	"github.com/topicgate/topicgate/internal/buildinfo"
	"github.com/topicgate/topicgate/internal/logging"
	"github.com/topicgate/topicgate/policy"
	"github.com/topicgate/topicgate/proxy"
)

type object = map[string]any

// status names topics and brokers, so it is for those inside the pod.
func status(state func() State) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if peer, err := netip.ParseAddrPort(r.RemoteAddr); err != nil || !peer.Addr().IsLoopback() {
			http.Error(w, "/status answers loopback peers only; use kubectl port-forward", http.StatusForbidden)
			return
		}
		body, err := json.MarshalIndent(describe(state()), "", "  ")
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(logging.EscapeJSON(append(body, '\n')))
	}
}

func describe(s State) object {
	p := s.Rules.Policy
	return object{
		"build": buildinfo.Get(), "mode": s.Rules.Mode, "ready": s.NotReady == nil, "kafka_up": s.KafkaUp,
		"connections": s.Connections, "last_reload_successful": !s.ReloadFailing,
		"policy": object{
			"id": p.ID(), "cluster": p.Scheme().Cluster, "milvus_version": p.Scheme().Version.String(),
			"topics":         list(p.Topics(), func(t policy.Topic) any { return t.Name }),
			"allow_patterns": append([]string{}, p.Patterns()...), "deny": append([]string{}, p.Denied()...),
		},
		"brokers": list(s.Brokers, func(b proxy.Broker) any { return object{"id": b.ID, "address": b.Address, "port": b.Port} }),
		"missing_topics": list(s.Missing, func(t proxy.MissingTopic) any {
			return object{"topic": t.Topic, "verdict": t.Verdict, "last_asked": t.LastAsked.UTC().Format(logging.TimeLayout)}
		}),
		"recent_refusals": list(s.RecentRefusals, func(e proxy.Event) any {
			return object{"ts": e.Time.UTC().Format(logging.TimeLayout), "verdict": e.Verdict, "reason": e.Reason,
				"topic": e.Topic, "api": e.API, "client_id": e.ClientID, "hint": e.Hint}
		}),
	}
}

// list is never null in JSON.
func list[T any](items []T, describe func(T) any) []any {
	described := make([]any, len(items))
	for i, item := range items {
		described[i] = describe(item)
	}
	return described
}
