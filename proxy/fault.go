package proxy

import (
	"errors"
	"fmt"
)

// A fault is an error that is worth a log line and a count. Every other way
// for a session to end is an ordinary disconnect.
type fault struct {
	broker bool // whose it is: a broker's or a client's
	kind   faultKind
	err    error
}

// faultKind labels a counter, so there are few.
type faultKind string

const (
	malformed    faultKind = "malformed"
	overLimit    faultKind = "limit"
	unsupported  faultKind = "unsupported"
	stalled      faultKind = "stalled"
	loginFailed  faultKind = "login"
	dialFailed   faultKind = "dial"
	disconnected faultKind = "disconnect"
	noPort       faultKind = "port"
)

var (
	clientFaultKinds = []faultKind{malformed, overLimit, unsupported, stalled, loginFailed}
	brokerFaultKinds = []faultKind{malformed, overLimit, unsupported, stalled, loginFailed, dialFailed, disconnected, noPort}
)

func (f *fault) Error() string { return f.err.Error() }
func (f *fault) Unwrap() error { return f.err }

func clientFault(kind faultKind, format string, args ...any) error {
	return &fault{kind: kind, err: fmt.Errorf(format, args...)}
}

func brokerFault(kind faultKind, format string, args ...any) error {
	return &fault{broker: true, kind: kind, err: fmt.Errorf(format, args...)}
}

func isFault(err error, kind faultKind) bool {
	f, ok := errors.AsType[*fault](err)
	return ok && f.kind == kind
}

// guessProtocol names what a peer speaks if its first four bytes are not a
// Kafka length. Each of these, read as a length, is over 300 MB.
func guessProtocol(start []byte) string {
	if (start[0] == 0x15 || start[0] == 0x16) && start[1] == 0x03 {
		return "TLS"
	}
	switch string(start[:4]) {
	case "GET ", "HEAD", "POST", "PUT ", "PRI ", "OPTI", "CONN", "HTTP":
		return "HTTP"
	}
	return ""
}
