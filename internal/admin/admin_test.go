package admin_test

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/topicgate/topicgate/internal/admin"
	"github.com/topicgate/topicgate/policy"
)

func TestOnlyLoopbackPeersGetTheStatus(t *testing.T) {
	var state admin.State
	state.Rules.Policy = new(policy.Policy)
	routes := admin.Routes(func() admin.State { return state })
	for _, tc := range []struct {
		peer, path string
		want       int
	}{
		{"127.0.0.1:5", "/status", http.StatusOK},
		{"[::1]:5", "/status", http.StatusOK},
		{"192.0.2.1:5", "/status", http.StatusForbidden},
		{"192.0.2.1:5", "/metrics", http.StatusOK},
		{"127.0.0.1:5", "/debug/pprof/", http.StatusNotFound},
	} {
		req, answer := httptest.NewRequest(http.MethodGet, tc.path, nil), httptest.NewRecorder()
		req.RemoteAddr = tc.peer
		req.Header.Set("X-Forwarded-For", "127.0.0.1")
		if routes.ServeHTTP(answer, req); answer.Code != tc.want {
			t.Errorf("%s from %s: got %d, want %d", tc.path, tc.peer, answer.Code, tc.want)
		}
	}
}
