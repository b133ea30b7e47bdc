package upstream

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/oauth"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"
)

const (
	// unknownLifetime is assumed for a token whose issuer names none.
	unknownLifetime = time.Minute
	// renewalPatience bounds a renewal while the old token would still do, since
	// writes wait behind it.
	renewalPatience = 2 * time.Second
)

// OAuth holds the kafka.sasl.oauth settings.
type OAuth struct {
	TokenFile    string
	TokenURL     string
	ClientID     string
	ClientSecret Secret
	Scopes       []string
	CAFile       string
	Extensions   map[string]string
}

func (o OAuth) mechanism() (sasl.Mechanism, error) {
	token := o.readToken
	_, err := o.readToken(context.Background())
	if o.TokenURL != "" {
		token = (&tokenCache{fetch: o.fetchToken, turn: make(chan struct{}, 1)}).token
		_, _, err = o.client()
	}
	return oauth.Oauth(func(ctx context.Context) (oauth.Auth, error) {
		bearer, err := token(ctx)
		return oauth.Auth{Token: bearer, Extensions: o.Extensions}, err
	}), err
}

func (o OAuth) readToken(context.Context) (string, error) {
	token, err := Secret{File: o.TokenFile}.read("kafka.sasl.oauth.token_file")
	return strings.TrimSpace(token), err
}

func (o OAuth) client() (*clientcredentials.Config, *http.Client, error) {
	secret, secretErr := o.ClientSecret.read("kafka.sasl.oauth.client_secret_file")
	roots, rootsErr := loadRoots("kafka.sasl.oauth.ca_file", o.CAFile)
	return &clientcredentials.Config{ClientID: o.ClientID, ClientSecret: secret, TokenURL: o.TokenURL, Scopes: o.Scopes},
		&http.Client{
			Transport: &http.Transport{
				Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true,
				TLSClientConfig: &tls.Config{MinVersion: tls.VersionTLS12, RootCAs: roots},
			},
			// A redirect would carry the secret to an address that nobody configured.
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		}, errors.Join(secretErr, rootsErr)
}

func (o OAuth) fetchToken(ctx context.Context) (*oauth2.Token, error) {
	credentials, client, err := o.client()
	if err != nil {
		return nil, err
	}
	token, err := credentials.Token(context.WithValue(ctx, oauth2.HTTPClient, client))
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		// Its body may echo the secret.
		return nil, fmt.Errorf("the token endpoint answers with status %d: check kafka.sasl.oauth.token_url, client_id, the client secret and scopes",
			refusal.Response.StatusCode)
	}
	if err != nil {
		return nil, fmt.Errorf("no token from kafka.sasl.oauth.token_url: %w", err)
	}
	return token, nil
}

// A tokenCache renews at half of a token's life, not at its end: a session
// lasts only as long as the token that opened it has left.
type tokenCache struct {
	fetch func(context.Context) (*oauth2.Token, error)
	turn  chan struct{} // a lock that a waiter can give up on

	bearer             string
	renewAt, expiresAt time.Time
}

func (c *tokenCache) token(ctx context.Context) (string, error) {
	select {
	case c.turn <- struct{}{}:
		defer func() { <-c.turn }()
	case <-ctx.Done():
		return "", fmt.Errorf("waiting for kafka.sasl.oauth.token_url: %w", ctx.Err())
	}
	if time.Until(c.renewAt) > 0 {
		return c.bearer, nil
	}
	if time.Until(c.expiresAt) > 2*renewalPatience {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, renewalPatience)
		defer cancel()
	}
	switch fresh, err := c.fetch(ctx); {
	case err == nil && fresh.Expiry.IsZero():
		c.bearer, c.expiresAt = fresh.AccessToken, time.Now().Add(unknownLifetime)
	case err == nil:
		c.bearer, c.expiresAt = fresh.AccessToken, fresh.Expiry
	case time.Until(c.expiresAt) <= 0:
		return "", err
	}
	c.renewAt = time.Now().Add(time.Until(c.expiresAt) / 2)
	return c.bearer, nil
}
