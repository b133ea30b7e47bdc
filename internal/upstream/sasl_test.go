package upstream

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/oauth2"
)

func firstMessage(t *testing.T, cluster *Cluster) string {
	_, message, err := cluster.Mechanism.Authenticate(t.Context(), "kafka:9092")
	if err != nil {
		return err.Error()
	}
	return string(message)
}

func TestAPasswordFileIsReadAtEachLoginAsPeopleSaveIt(t *testing.T) {
	path := save(t, "", []byte("first"))
	cluster := must(New(Settings{SASL: SASL{Mechanism: Plain, Username: Secret{Value: "u"}, Password: Secret{File: path}}}))
	for content, want := range map[string]string{
		"\ufeffsecond\r\n":   "\x00u\x00second",
		" spaced \n":         "\x00u\x00 spaced ",
		"\n":                 "one line of UTF-8 text",
		"hunter2\nhunter2\n": "one line of UTF-8 text",
		"\xff\xfep\x00w\x00": "one line of UTF-8 text",
	} {
		save(t, path, []byte(content))
		if got := firstMessage(t, cluster); !strings.Contains(got, want) || strings.Contains(got, "hunter2") {
			t.Errorf("%q: got %q", content, got)
		}
	}
}

func TestClientCredentialsFetchATokenAndKeepTheSecretOutOfErrors(t *testing.T) {
	endpoint := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, secret, _ := r.BasicAuth(); secret != "right" {
			http.Error(w, "no client has the secret "+secret+r.FormValue("client_secret"), http.StatusUnauthorized)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = fmt.Fprintf(w, `{"access_token":"for-%s","expires_in":60}`, r.FormValue("scope"))
	}))
	defer endpoint.Close()
	path := save(t, "", []byte("hunter2"))
	cluster := must(New(Settings{SASL: SASL{Mechanism: OAuthBearer, OAuth: OAuth{
		TokenURL: endpoint.URL, ClientID: "gate", ClientSecret: Secret{File: path}, Scopes: []string{"kafka"},
		Extensions: map[string]string{"logicalCluster": "a"},
	}}}))

	if got := firstMessage(t, cluster); !strings.Contains(got, "status 401") || strings.Contains(got, "hunter2") {
		t.Errorf("with a wrong secret: %q", got)
	}
	save(t, path, []byte("right"))
	if got := firstMessage(t, cluster); got != "n,,\x01auth=Bearer for-kafka\x01logicalCluster=a\x01\x01" {
		t.Errorf("with the right secret: %q", got)
	}
}

func TestATokenIsRenewedHalfwayAndOutlastsAnOutageOfItsIssuer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		cache := tokenCache{turn: make(chan struct{}, 1), fetch: func(context.Context) (*oauth2.Token, error) {
			if time.Since(start) > time.Minute {
				return nil, errors.New("down")
			}
			return &oauth2.Token{AccessToken: time.Since(start).String(), Expiry: time.Now().Add(time.Minute)}, nil
		}}
		var got []string
		for range 6 {
			token, err := cache.token(t.Context())
			got = append(got, fmt.Sprint(token, err))
			time.Sleep(21 * time.Second)
		}
		if want := "[0s<nil> 0s<nil> 42s<nil> 42s<nil> 42s<nil> down]"; fmt.Sprint(got) != want {
			t.Errorf("got %v, want %s", got, want)
		}
	})
}
