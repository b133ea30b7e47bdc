package proxy

import (
	"context"
	"errors"
	"fmt"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// Errors that an error of Probe may match, with errors.Is.
var (
	ErrLogin    = errors.New("the login does not fit the cluster")
	ErrVersions = errors.New("the cluster's API versions do not fit")
)

// Is makes the kinds of fault that no retry mends known outside.
func (f *fault) Is(target error) bool {
	return f.kind == loginFailed && target == ErrLogin || f.kind == unsupported && target == ErrVersions
}

// Probe connects and logs in once as a Server would, without binding a port.
// Its error names the likely cause and the setting to change.
func Probe(ctx context.Context, config Config) error {
	config, err := config.withDefaults()
	if err != nil {
		return err
	}
	s := &Server{config: config}
	return s.probe(ctx, func(*kmsg.MetadataResponse) error { return nil })
}

// probe connects anew each time, so it also finds out about expired credentials.
func (s *Server) probe(ctx context.Context, learn func(*kmsg.MetadataResponse) error) error {
	discover := func(ctx context.Context, b *brokerConn) error {
		if err := s.introduce(ctx, b); err != nil || s.config.PassthroughSASL {
			return err // without credentials the proxy can learn no more
		}
		resp, err := ask[*kmsg.MetadataResponse](b.ask, lookupRequest())
		switch {
		case isFault(err, disconnected) && s.config.SASL == nil:
			return &fault{true, loginFailed, fmt.Errorf("%w; it seems to expect a login: set kafka.sasl.mechanism", err)}
		case err != nil:
			return err
		case len(resp.Brokers) == 0:
			return brokerFault(dialFailed, "the cluster lists no brokers yet")
		}
		return learn(resp)
	}
	conn, err := firstToOpen(ctx, s.bootstrapAddresses(), func(ctx context.Context, address string) (*brokerConn, error) {
		return s.open(ctx, address, discover)
	})
	if err == nil {
		conn.close()
	}
	return err
}
