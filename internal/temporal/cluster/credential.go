package cluster

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"path/filepath"
	"time"

	"superagent/internal/config"
)

// CredentialFile, in the data folder, holds one certificate and its key. The embedded server and
// its clients each show it to the other, and trust no other.
const CredentialFile = "temporal.pem"

// Credential returns the way into a data folder's embedded server, which need not have run yet.
func Credential(dataDir string) (config.TemporalTLS, error) {
	both, err := config.EnsureFile(dataDir, CredentialFile, newCertificate)
	if err != nil {
		return config.TemporalTLS{}, err
	}
	if _, err := tls.X509KeyPair([]byte(both), []byte(both)); err != nil {
		return config.TemporalTLS{}, fmt.Errorf("%s is damaged; remove it, and a new one is made: %w",
			filepath.Join(dataDir, CredentialFile), err)
	}
	return config.TemporalTLS{Cert: both, Key: both, CA: both}, nil
}

func newCertificate() (string, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return "", err
	}
	template := &x509.Certificate{
		Subject:  pkix.Name{CommonName: "superagent's Temporal"},
		DNSNames: []string{"localhost"}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		// A clock that is set back must not lock the server out of its own Temporal.
		NotBefore: time.Unix(0, 0), NotAfter: time.Now().AddDate(100, 0, 0),
	}
	public, signErr := x509.CreateCertificate(rand.Reader, template, template, &key.PublicKey, key)
	private, keyErr := x509.MarshalPKCS8PrivateKey(key)
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: public})) +
		string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private})), errors.Join(signErr, keyErr)
}
