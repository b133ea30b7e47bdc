//go:build linux

package main

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"time"
)

// A lab starts the broker and the proxies, and ends them.
type lab struct {
	options
	dir      string
	roots    *x509.CertPool
	children []*exec.Cmd
	lastPort uint16
}

func newLab(o options) (*lab, error) {
	broker, err := netip.ParseAddrPort(o.brokerAddress)
	if err != nil || !broker.Addr().IsLoopback() {
		return nil, fmt.Errorf("-broker is %q: expected a loopback address and a port", o.brokerAddress)
	}
	l := &lab{options: o, lastPort: broker.Port() + 10}
	if l.dir, err = os.MkdirTemp("", "topicgate-bench"); err != nil {
		return nil, err
	}
	self, err := os.Executable()
	if err = errors.Join(err, l.makeCertificate(broker.Addr())); err == nil {
		_, err = l.start("broker", o.brokerAddress, exec.Command(self, "-serve-broker", l.dir, "-broker", o.brokerAddress))
	}
	if err != nil {
		l.close()
	}
	return l, err
}

func (l *lab) close() {
	l.stopFrom(0)
	_ = os.RemoveAll(l.dir)
}

// stopFrom ends the children from the nth on; the broker is the first.
func (l *lab) stopFrom(n int) {
	for _, child := range l.children[n:] {
		_ = child.Process.Kill()
		_ = child.Wait()
	}
	l.children = l.children[:n]
}

func (l *lab) path(name string) string { return filepath.Join(l.dir, name) }

func (l *lab) nextAddress() string {
	l.lastPort++
	return fmt.Sprint("127.0.0.1:", l.lastPort)
}

// start returns once the child answers a request on address.
func (l *lab) start(name, address string, cmd *exec.Cmd) (route, error) {
	log, err := os.CreateTemp(l.dir, "log")
	if err != nil {
		return route{}, err
	}
	defer func() { _ = log.Close() }()
	cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = log, log, &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	if err := cmd.Start(); err != nil {
		return route{}, fmt.Errorf("%w; make bench builds topicgate, and HAProxy is Debian's package haproxy", err)
	}
	l.children = append(l.children, cmd)

	r := route{name: name, address: address, pid: cmd.Process.Pid}
	for range 200 {
		var clients []client
		clients, err = connect(r, 1, produce(1, 0))
		if disconnect(clients); err == nil {
			return r, nil
		}
		time.Sleep(50 * time.Millisecond)
	}
	said, _ := os.ReadFile(log.Name())
	return r, fmt.Errorf("%s does not answer: %w\n%s", name, err, said)
}

func (l *lab) direct(secure bool) route {
	if secure {
		return route{name: "direct", address: tlsAddress(l.brokerAddress), tls: &tls.Config{RootCAs: l.roots}}
	}
	return route{name: "direct", address: l.brokerAddress}
}

// startGate runs the real serve, with its audit log and metrics on.
func (l *lab) startGate(secure bool, topics int) (route, error) {
	address, admin := l.nextAddress(), l.nextAddress()
	cmd := exec.Command(l.gate, "serve", "--brokers", l.direct(secure).address, "--listen", address, "--admin", admin,
		"--milvus-version", "2.6", "--dml-channels", strconv.Itoa(topics))
	l.lastPort++
	cmd.Env = append(os.Environ(), fmt.Sprint("TOPICGATE_LISTEN_BROKER_PORT_BASE=", l.lastPort))
	if secure {
		cmd.Env = append(cmd.Env, "TOPICGATE_KAFKA_TLS_ENABLED=true", "TOPICGATE_KAFKA_TLS_CA_FILE="+l.path("cert.pem"))
	}
	r, err := l.start("topicgate", address, cmd)
	r.admin = admin
	return r, err
}

const haproxyConfig = `global
  maxconn 1500
  %s
defaults
  mode tcp
  %s
  timeout connect 5s
  timeout client 10m
  timeout server 10m
listen kafka
  bind %s
  server broker %s
`

// startHAProxy is tuned for speed with 64 KiB buffers and splice, or left at its defaults.
func (l *lab) startHAProxy(secure, tuned bool) (route, error) {
	address, server, buffers, splice := l.nextAddress(), l.direct(secure).address, "", ""
	if secure {
		server += " ssl verify required ca-file " + l.path("cert.pem")
	}
	if tuned {
		buffers, splice = "tune.bufsize 65536", "option splice-auto"
	}
	if err := os.WriteFile(l.path("haproxy.cfg"), fmt.Appendf(nil, haproxyConfig, buffers, splice, address, server), 0o600); err != nil {
		return route{}, err
	}
	return l.start("HAProxy", address, exec.Command(l.haproxy, "-db", "-f", l.path("haproxy.cfg")))
}

func (l *lab) makeCertificate(ip netip.Addr) error {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return err
	}
	template := &x509.Certificate{NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(24 * time.Hour),
		IPAddresses: []net.IP{ip.AsSlice()}, IsCA: true, BasicConstraintsValid: true}
	template.Subject.CommonName = "broker"
	certDER, certErr := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	keyDER, keyErr := x509.MarshalPKCS8PrivateKey(key)
	cert := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certDER})
	l.roots = x509.NewCertPool()
	l.roots.AppendCertsFromPEM(cert)
	return errors.Join(certErr, keyErr, os.WriteFile(l.path("cert.pem"), cert, 0o600),
		os.WriteFile(l.path("key.pem"), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyDER}), 0o600))
}
