package upstream

import (
	"context"
	"errors"

	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"
)

// The values of kafka.sasl.mechanism.
const (
	Plain       = "PLAIN"
	ScramSHA256 = "SCRAM-SHA-256"
	ScramSHA512 = "SCRAM-SHA-512"
	OAuthBearer = "OAUTHBEARER"
	Passthrough = "passthrough"
)

// SASL holds the kafka.sasl settings.
type SASL struct {
	Mechanism          string
	Username, Password Secret
	OAuth              OAuth
}

func (s SASL) mechanism() (sasl.Mechanism, error) {
	_, err := s.scramAuth(context.Background())
	switch s.Mechanism {
	case Plain:
		return plain.Plain(s.plainAuth), err
	case ScramSHA256:
		return scram.Sha256(s.scramAuth), err
	case ScramSHA512:
		return scram.Sha512(s.scramAuth), err
	case OAuthBearer:
		return s.OAuth.mechanism()
	}
	return nil, nil
}

func (s SASL) scramAuth(context.Context) (scram.Auth, error) {
	user, userErr := s.Username.read("kafka.sasl.username_file")
	password, passwordErr := s.Password.read("kafka.sasl.password_file")
	return scram.Auth{User: user, Pass: password}, errors.Join(userErr, passwordErr)
}

func (s SASL) plainAuth(ctx context.Context) (plain.Auth, error) {
	auth, err := s.scramAuth(ctx)
	return plain.Auth{User: auth.User, Pass: auth.Pass}, err
}
