package proxy

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/sasl"
)

const (
	// minLoginInterval is just over the second within which Kafka refuses to
	// re-authenticate twice.
	minLoginInterval = 1100 * time.Millisecond
	// pipelineMargin is how long a pipelined request may queue at the broker,
	// which checks the session only when it gets to the request.
	pipelineMargin = time.Minute
)

// login authenticates the proxy itself. It talks through asker, because a
// fresh connection has no response loop yet and one that re-authenticates has.
func (b *brokerConn) login(ctx context.Context, mechanism sasl.Mechanism, asker func(kmsg.Request) (kmsg.Response, error)) error {
	// Credentials come first: fetching a token must not hold up a handshake.
	conversation, message, err := mechanism.Authenticate(ctx, b.address)
	if err != nil {
		return brokerFault(loginFailed, "no credentials to log in with: %w", err)
	}
	handshake, err := ask[*kmsg.SASLHandshakeResponse](asker, &kmsg.SASLHandshakeRequest{Version: 1, Mechanism: mechanism.Name()})
	switch {
	case err != nil:
		return err
	case handshake.ErrorCode == kerr.UnsupportedSaslMechanism.Code:
		return brokerFault(loginFailed, "the broker offers %q, not %s: change kafka.sasl.mechanism", handshake.SupportedMechanisms, mechanism.Name())
	case handshake.ErrorCode != 0:
		return brokerFault(loginFailed, "the broker expects no login on this port: clear kafka.sasl.mechanism, "+
			"or point kafka.brokers at its SASL port (%w)", kerr.ErrorForCode(handshake.ErrorCode))
	}

	var lifetime time.Duration
	var sent time.Time
	for done := false; !done || len(message) > 0; {
		sent = time.Now()
		resp, err := ask[*kmsg.SASLAuthenticateResponse](asker, &kmsg.SASLAuthenticateRequest{Version: b.authenticateVersion, SASLAuthBytes: message})
		if err == nil {
			err = kerr.ErrorForCode(resp.ErrorCode) // not its message, which may quote a token
		} else if !isFault(err, disconnected) { // which is how some brokers say no
			return err
		}
		if message = nil; err == nil && !done {
			done, message, err = conversation.Challenge(resp.SASLAuthBytes)
		}
		if err != nil {
			return brokerFault(loginFailed, "the broker refused the %s login (wrong user name, password or token?): "+
				"check the credentials under kafka.sasl (%w)", mechanism.Name(), err)
		}
		lifetime = time.Duration(min(resp.SessionLifetimeMillis, 1<<40)) * time.Millisecond
	}

	b.renewAt, b.expiresAt = time.Time{}, time.Time{}
	if lifetime > 0 {
		b.renewAt, b.expiresAt = time.Now().Add(max(lifetime/2, minLoginInterval)), sent.Add(lifetime)
	}
	return nil
}

// keepLoggedIn runs before each request. A broker cuts an expired session at
// its next request, unless that starts a login, so idling needs no timer.
func (s *session) keepLoggedIn() error {
	b := s.upstream
	if err := context.Cause(s.ctx); err != nil || b.expiresAt.IsZero() {
		return err
	}
	if time.Until(b.renewAt) > 0 && !b.expiresSoon() {
		return nil
	}
	if err := s.settle(); err != nil {
		return err
	}
	if time.Until(b.renewAt) > 0 {
		return nil
	}
	defer s.noteDelay(time.Now())
	ctx, cancel := context.WithTimeoutCause(s.ctx, s.limits.LoginTimeout, loginTimedOut(s.limits))
	defer cancel()
	defer context.AfterFunc(ctx, func() { s.end(context.Cause(ctx)) })()
	if err := b.login(ctx, s.server.config.SASL, s.call.ask); err != nil {
		return fmt.Errorf("re-authenticating: %w", err)
	}
	return nil
}

func (b *brokerConn) expiresSoon() bool {
	return !b.expiresAt.IsZero() && time.Until(b.expiresAt) <= pipelineMargin
}

func loginTimedOut(limits *Limits) error {
	return &fault{true, stalled, errors.New("the broker did not answer within " + limits.LoginTimeout.String() + " (limits.login_timeout)")}
}
