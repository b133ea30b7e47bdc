package upstream

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// selfSigned returns a certificate for a host name or an IP address, and its key.
func selfSigned(name string) (cert, key []byte) {
	private := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	template := &x509.Certificate{Subject: pkix.Name{CommonName: name}, NotAfter: time.Now().Add(time.Hour), DNSNames: []string{name}}
	if ip := net.ParseIP(name); ip != nil {
		template.DNSNames, template.IPAddresses = nil, []net.IP{ip}
	}
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: must(x509.CreateCertificate(rand.Reader, template, template, private.Public(), private))}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(private))})
}

func save(t *testing.T, path string, content []byte) string {
	if path == "" {
		path = filepath.Join(t.TempDir(), "file")
	}
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// serve hands each connection to handle.
func serve(t *testing.T, handle func(net.Conn)) string {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			handle(conn)
			_ = conn.Close()
		}
	}()
	return listener.Addr().String()
}

// serveTLS tells each client the name in its certificate, if it has one.
func serveTLS(t *testing.T, name string) (address, caFile string) {
	cert, key := selfSigned(name)
	config := &tls.Config{Certificates: []tls.Certificate{must(tls.X509KeyPair(cert, key))}, ClientAuth: tls.RequestClientCert}
	return serve(t, func(conn net.Conn) {
		secured := tls.Server(conn, config)
		if secured.Handshake() == nil {
			for _, client := range secured.ConnectionState().PeerCertificates {
				_, _ = fmt.Fprint(secured, client.Subject.CommonName)
			}
			_ = secured.Close()
		}
	}), save(t, "", append([]byte("\ufeff"), cert...))
}

func greeting(t *testing.T, cluster *Cluster, address string) string {
	conn, err := cluster.Dial(t.Context(), "tcp", address)
	if err != nil {
		return err.Error()
	}
	defer func() { _ = conn.Close() }()
	return "hello " + string(must(io.ReadAll(conn)))
}

func TestAFailedDialNamesItsCause(t *testing.T) {
	byIP, ipCA := serveTLS(t, "127.0.0.1")
	byName, nameCA := serveTLS(t, "kafka-1")
	plaintext := serve(t, func(net.Conn) {})
	closed := must(net.Listen("tcp", "127.0.0.1:0"))
	_ = closed.Close()

	for _, tc := range []struct {
		address string
		tls     TLS
		want    string
	}{
		{byIP, TLS{CAFile: ipCA}, "hello"},
		{byIP, TLS{CAFile: nameCA}, "unknown CA"},
		{byIP, TLS{InsecureSkipVerify: true}, "hello"},
		{byName, TLS{CAFile: nameCA}, "the certificate is for another name"},
		{byName, TLS{CAFile: nameCA, ServerName: "kafka-1"}, "hello"},
		{plaintext, TLS{}, "TLS not expected"},
		{closed.Addr().String(), TLS{}, "refused"},
	} {
		tc.tls.Enabled = true
		if got := greeting(t, must(New(Settings{TLS: tc.tls})), tc.address); !strings.HasPrefix(got, tc.want) {
			t.Errorf("%+v: got %q, want %q", tc.tls, got, tc.want)
		}
	}
	if got := explainDial(&net.OpError{Err: &net.DNSError{Name: "kafka", IsNotFound: true}}); !strings.HasPrefix(got.Error(), "name not found") {
		t.Errorf("got %q", got)
	}
}

func TestAClientCertificateRotatesOnceItsKeyIsThereToo(t *testing.T) {
	address, ca := serveTLS(t, "127.0.0.1")
	oldCert, oldKey := selfSigned("old")
	newCert, newKey := selfSigned("new")
	settings := TLS{Enabled: true, CAFile: ca, CertFile: save(t, "", oldCert), KeyFile: save(t, "", oldKey)}
	cluster := must(New(Settings{TLS: settings}))

	save(t, settings.CertFile, newCert)
	halfway := greeting(t, cluster, address)
	if _, err := New(Settings{TLS: settings}); err == nil {
		t.Error("a certificate with another's key lets topicgate start")
	}
	save(t, settings.KeyFile, newKey)
	if after := greeting(t, cluster, address); halfway != "hello old" || after != "hello new" {
		t.Errorf("got %q halfway and %q after", halfway, after)
	}
}
