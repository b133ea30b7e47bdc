package upstream

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"os"
	"sync/atomic"
)

// TLS holds the kafka.tls settings.
type TLS struct {
	Enabled                   bool
	CAFile, CertFile, KeyFile string
	ServerName                string
	InsecureSkipVerify        bool
}

type tlsDialer struct {
	settings TLS
	// lastGood bridges the moment in a rotation when the certificate is new and
	// its key is not.
	lastGood atomic.Pointer[tls.Config]
}

func (d *tlsDialer) config() (*tls.Config, error) {
	config, err := d.settings.load()
	if err == nil {
		d.lastGood.Store(config)
	}
	return d.lastGood.Load().Clone(), err
}

func (s TLS) load() (*tls.Config, error) {
	roots, err := loadRoots("kafka.tls.ca_file", s.CAFile)
	if err != nil {
		return nil, err
	}
	config := &tls.Config{MinVersion: tls.VersionTLS12, RootCAs: roots, InsecureSkipVerify: s.InsecureSkipVerify}
	if s.CertFile != "" {
		pair, err := loadPair(s.CertFile, s.KeyFile)
		if err != nil {
			return nil, fmt.Errorf("kafka.tls.cert_file is %q and kafka.tls.key_file %q: expected a PEM certificate and its unencrypted key (%w)",
				s.CertFile, s.KeyFile, err)
		}
		// Offered whatever issuers the broker lists, so that it can say what is wrong.
		config.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return &pair, nil }
	}
	return config, nil
}

func loadPair(certFile, keyFile string) (tls.Certificate, error) {
	cert, certErr := os.ReadFile(certFile)
	key, keyErr := os.ReadFile(keyFile)
	if err := errors.Join(certErr, keyErr); err != nil {
		return tls.Certificate{}, err
	}
	return tls.X509KeyPair(withoutBOM(cert), withoutBOM(key))
}

// loadRoots returns nil, the system's roots, if there is no path.
func loadRoots(setting, path string) (*x509.CertPool, error) {
	if path == "" {
		return nil, nil
	}
	pem, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("%s is %q: expected a readable file (%w)", setting, path, err)
	}
	roots := x509.NewCertPool()
	if !roots.AppendCertsFromPEM(withoutBOM(pem)) {
		return nil, fmt.Errorf("%s is %q: expected PEM certificates, not a Java keystore or DER", setting, path)
	}
	return roots, nil
}

func (d *tlsDialer) handshake(ctx context.Context, conn net.Conn, serverName string) (net.Conn, error) {
	config, staleErr := d.config()
	config.ServerName = serverName
	secured := tls.Client(conn, config)
	if err := secured.HandshakeContext(ctx); err != nil {
		return nil, errors.Join(explainHandshake(err), staleErr)
	}
	return secured, nil
}

func explainHandshake(err error) error {
	_, unknownCA := errors.AsType[x509.UnknownAuthorityError](err)
	_, wrongName := errors.AsType[x509.HostnameError](err)
	_, unverified := errors.AsType[*tls.CertificateVerificationError](err)
	op, _ := errors.AsType[*net.OpError](err)
	switch {
	case unknownCA:
		return fmt.Errorf("unknown CA: put the one that signed the brokers' certificates in kafka.tls.ca_file (%w)", err)
	case wrongName:
		return fmt.Errorf("the certificate is for another name: dial the broker by that name, or set kafka.tls.server_name (%w)", err)
	case unverified:
		return fmt.Errorf("the broker's certificate is not valid (%w)", err)
	case op != nil && op.Op == "remote error":
		return fmt.Errorf("the broker refused the TLS handshake: if it wants a client certificate, check kafka.tls.cert_file (%w)", err)
	}
	return fmt.Errorf("TLS not expected? The broker did not answer the handshake: "+
		"if its port is plaintext, set kafka.tls.enabled to false (%w)", err)
}
