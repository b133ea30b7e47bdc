package rig

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"time"
)

// An Authority is a certificate authority that exists only in memory.
type Authority struct {
	certificate *x509.Certificate
	key         *ecdsa.PrivateKey
}

// An Identity is a certificate and its key, both as PEM.
type Identity struct{ Certificate, Key string }

// NewAuthority makes an authority that nobody trusts yet.
func NewAuthority() *Authority {
	key, root := newKey(), newTemplate("authority "+rand.Text())
	root.IsCA, root.BasicConstraintsValid, root.KeyUsage = true, true, x509.KeyUsageCertSign
	signed := must(x509.CreateCertificate(rand.Reader, root, root, key.Public(), key))
	return &Authority{must(x509.ParseCertificate(signed)), key}
}

// Certificate returns the PEM that peers need to trust the authority.
func (a *Authority) Certificate() string { return toPEM("CERTIFICATE", a.certificate.Raw) }

// Issue returns an identity that serves a client as that user, and a server on loopback.
func (a *Authority) Issue(user User) Identity {
	key, leaf := newKey(), newTemplate(string(user))
	leaf.IPAddresses = []net.IP{net.IPv4(127, 0, 0, 1)}
	return Identity{
		Certificate: toPEM("CERTIFICATE", must(x509.CreateCertificate(rand.Reader, leaf, a.certificate, key.Public(), a.key))),
		Key:         toPEM("PRIVATE KEY", must(x509.MarshalPKCS8PrivateKey(key))),
	}
}

func newKey() *ecdsa.PrivateKey { return must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader)) }

func newTemplate(name string) *x509.Certificate {
	now := time.Now()
	return &x509.Certificate{Subject: pkix.Name{CommonName: name}, NotBefore: now.Add(-time.Hour), NotAfter: now.Add(24 * time.Hour)}
}

func toPEM(kind string, der []byte) string {
	return string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}))
}

// must is for calls that only a mistake in their fixed arguments can fail.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
