package rig

import (
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"
)

// Token returns an unsigned JWT for a user, which a Listener accepts until it expires.
func Token(user User, lifetime time.Duration) string {
	part := func(fields map[string]any) string {
		return base64.RawURLEncoding.EncodeToString(must(json.Marshal(fields)))
	}
	expiry := float64(time.Now().Add(lifetime).UnixMilli()) / 1000
	return part(map[string]any{"alg": "none"}) + "." + part(map[string]any{"sub": user, "exp": expiry, "jti": rand.Text()}) + "."
}

// An Issuer is an OAuth token endpoint with one client, whose id is a user's name.
type Issuer struct {
	URL          string
	ClientSecret string

	user     User
	lifetime time.Duration
	mu       sync.Mutex
	issued   []string
}

// StartIssuer starts an issuer that lives as long as the test.
func StartIssuer(t testing.TB, user User, lifetime time.Duration) *Issuer {
	i := &Issuer{ClientSecret: rand.Text(), user: user, lifetime: lifetime}
	server := httptest.NewServer(http.HandlerFunc(i.issue))
	t.Cleanup(server.Close)
	i.URL = server.URL
	return i
}

// Issued returns the tokens given out so far.
func (i *Issuer) Issued() []string {
	i.mu.Lock()
	defer i.mu.Unlock()
	return slices.Clone(i.issued)
}

func (i *Issuer) issue(w http.ResponseWriter, r *http.Request) {
	id, secret, _ := r.BasicAuth()
	if User(id) != i.user || secret != i.ClientSecret || r.PostFormValue("grant_type") != "client_credentials" {
		// Careless endpoints quote what they were sent, which must not reach topicgate's log.
		http.Error(w, "no client has the secret "+secret+r.PostFormValue("client_secret"), http.StatusUnauthorized)
		return
	}
	token := Token(i.user, i.lifetime)
	i.mu.Lock()
	i.issued = append(i.issued, token)
	i.mu.Unlock()
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(map[string]any{"access_token": token, "token_type": "Bearer", "expires_in": int(i.lifetime.Seconds())})
}
