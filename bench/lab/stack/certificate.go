//go:build linux

package stack

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"os"
	"time"
)

const (
	authorityFile   = "/run/authority.pem"
	certificateFile = "/run/payments.pem"
	// UsualValidity is how long a freshly renewed certificate lasts.
	UsualValidity = 60 * 24 * time.Hour
)

type authority struct {
	certificate *x509.Certificate
	key         ed25519.PrivateKey
}

func (s *Stack) startAuthority() error {
	public, key, err := ed25519.GenerateKey(nil)
	if err != nil {
		return err
	}
	root := &x509.Certificate{
		Subject: pkix.Name{CommonName: "Lab authority"}, NotAfter: time.Now().AddDate(5, 0, 0),
		IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
	}
	signed, err := x509.CreateCertificate(rand.Reader, root, root, public, key)
	if err != nil {
		return err
	}
	s.authority = &authority{root, key}
	return errors.Join(os.WriteFile(authorityFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed}), 0o644), s.Certify(UsualValidity))
}

// Certify gives the payments service a certificate that lasts so long.
func (s *Stack) Certify(validity time.Duration) error {
	public, key, err := ed25519.GenerateKey(nil)
	if err != nil {
		return err
	}
	leaf := &x509.Certificate{DNSNames: []string{s.Names["payments"]}, NotAfter: time.Now().Add(validity)}
	signed, err := x509.CreateCertificate(rand.Reader, leaf, s.authority.certificate, public, s.authority.key)
	if err != nil {
		return err
	}
	encoded, err := x509.MarshalPKCS8PrivateKey(key)
	if err != nil {
		return err
	}
	both := append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: encoded})...)
	return errors.Join(os.WriteFile(certificateFile+".new", both, 0o600), os.Rename(certificateFile+".new", certificateFile))
}
