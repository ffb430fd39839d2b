package sandbox

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"net"
	"os"
	"path/filepath"
	"time"

	"k8s.io/client-go/util/keyutil"
)

// lifetime is how long the sandbox's certificate and tokens last.
const lifetime = 365 * 24 * time.Hour

// A certificate for the loopback address is its own authority, and serves both
// ends of every TLS connection in a sandbox. It grants nothing in Kubernetes,
// where tokens say who is who.
type certificate struct {
	dir       string // Holds tls.crt, tls.key and ca.crt, as a mounted Secret would.
	cert, key []byte // PEM.
}

func issueCertificate(dir string) (certificate, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return certificate{}, err
	}
	template := &x509.Certificate{
		Subject:               pkix.Name{CommonName: "Selvage sandbox"},
		IPAddresses:           []net.IP{net.ParseIP(loopback)},
		NotBefore:             time.Now().Add(-time.Hour),
		NotAfter:              time.Now().Add(lifetime),
		KeyUsage:              x509.KeyUsageDigitalSignature | x509.KeyUsageCertSign,
		ExtKeyUsage:           []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth},
		IsCA:                  true,
		BasicConstraintsValid: true,
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return certificate{}, err
	}
	c := certificate{dir: dir, cert: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})}
	if c.key, err = keyutil.MarshalPrivateKeyToPEM(key); err != nil {
		return certificate{}, err
	}
	return c, errors.Join(
		os.Mkdir(dir, 0o700),
		os.WriteFile(c.keyFile(), c.key, 0o600),
		os.WriteFile(c.certFile(), c.cert, 0o600),
		os.WriteFile(filepath.Join(dir, "ca.crt"), c.cert, 0o600),
	)
}

func (c certificate) certFile() string { return filepath.Join(c.dir, "tls.crt") }
func (c certificate) keyFile() string  { return filepath.Join(c.dir, "tls.key") }

// tlsConfig trusts this certificate and no other.
func (c certificate) tlsConfig() *tls.Config {
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(c.cert)
	return &tls.Config{RootCAs: roots}
}
