package proxy

import (
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// loginState is how far a client's own SASL login has come.
type loginState int

const (
	anonymous loginState = iota
	// Only the broker knows how many rounds a mechanism takes, so a login is
	// begun until the broker answers a request that needs one.
	begun
	confirmed
)

func precedesLogin(key int16) bool {
	k := kmsg.Key(key)
	return k == kmsg.ApiVersions || k == kmsg.SASLHandshake || k == kmsg.SASLAuthenticate
}

func (l *loginState) answered(key int16) {
	if !precedesLogin(key) {
		*l = confirmed
	}
}

func (c *call) checkLogin() error {
	if c.server.config.PassthroughSASL && c.login == anonymous && !precedesLogin(c.key) {
		return clientFault(loginFailed, "the client sent %s without logging in, but kafka.sasl.mechanism is passthrough: "+
			"give the client its credentials, or give topicgate its own", kmsg.NameForKey(c.key))
	}
	return nil
}

// confirmLogin keeps local answers from a client that is halfway through a
// login: the broker closes on this lookup as it would have on the request.
func (c *call) confirmLogin() error {
	if c.login != begun || precedesLogin(c.key) {
		return nil
	}
	_, err := c.ask(lookupRequest())
	return err
}

// saslHandshake serves v1 only. After v0 come raw tokens without headers,
// which would be a tunnel past the policy.
func (c *call) saslHandshake(req *kmsg.SASLHandshakeRequest) error {
	if c.server.config.PassthroughSASL {
		return c.forward(req)
	}
	return c.refuseLogin(&kmsg.SASLHandshakeResponse{Version: c.version, ErrorCode: kerr.IllegalSaslState.Code})
}

func (c *call) saslAuthenticate(req *kmsg.SASLAuthenticateRequest) error {
	if !c.server.config.PassthroughSASL {
		return c.refuseLogin(&kmsg.SASLAuthenticateResponse{Version: c.version, ErrorCode: kerr.IllegalSaslState.Code})
	}
	resp, err := ask[*kmsg.SASLAuthenticateResponse](c.ask, req)
	if err != nil {
		return err
	}
	if err := c.reply(resp); err != nil {
		return err
	}
	if resp.ErrorCode != 0 {
		return clientFault(loginFailed, "the broker refused the client's own login: %w", kerr.ErrorForCode(resp.ErrorCode))
	}
	c.login = max(c.login, begun)
	return nil
}

func (c *call) refuseLogin(resp kmsg.Response) error {
	if err := c.reply(resp); err != nil {
		return err
	}
	return clientFault(loginFailed, "the client tries SASL, but kafka.sasl.mechanism is not passthrough: "+
		"set that, or turn SASL off in the client (Milvus: kafka.securityProtocol PLAINTEXT, and no saslUsername)")
}
