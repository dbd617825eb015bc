package gateway

import (
	"cmp"
	"context"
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
	"os"
	"time"

	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"

	"superagent/internal/config"
	"superagent/internal/fleet"
	"superagent/internal/machine/uplink"
	"superagent/internal/store"
)

// certificateMark holds the self-made certificate and its key, so that every replica shows the same one.
const certificateMark = "gateway/certificate"

// Prepare lets join codes be made from these settings, even before a gateway has ever run.
func Prepare(tx *store.Tx, settings config.Gateway) error {
	// A gateway that has run knows best, since it may not have got the port that it wanted.
	_, err := publish(tx, settings, cmp.Or(tx.Marks.Get(fleet.AddressMark), settings.Addr))
	return err
}

// publish records what join codes say of the gateway, and returns the self-made certificate if that is in use.
func publish(tx *store.Tx, settings config.Gateway, listening string) (own tls.Certificate, err error) {
	if tx.Marks.Get(fleet.KeyMark) == "" {
		tx.Marks.Set(fleet.KeyMark, rand.Text())
	}
	var fingerprint string
	if settings.SelfMade() {
		if own, err = ownCertificate(tx); err != nil {
			return own, fmt.Errorf("the gateway's certificate: %w", err)
		}
		fingerprint = uplink.Fingerprint(own.Certificate[0])
	}
	tx.Marks.Set(fleet.FingerprintMark, fingerprint)
	tx.Marks.Set(fleet.AddressMark, cmp.Or(settings.PublicAddr, dialable(listening)))
	return own, nil
}

// dialable puts this computer's name in an address that stands for all its interfaces.
func dialable(addr string) string {
	host, port, _ := net.SplitHostPort(addr)
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host, _ = os.Hostname()
	}
	return net.JoinHostPort(host, port)
}

func ownCertificate(tx *store.Tx) (tls.Certificate, error) {
	both := []byte(tx.Marks.Get(certificateMark))
	if len(both) == 0 {
		key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
		if err != nil {
			return tls.Certificate{}, err
		}
		template := &x509.Certificate{
			Subject:   pkix.Name{CommonName: "superagent gateway"},
			NotBefore: time.Now(), NotAfter: time.Now().AddDate(100, 0, 0),
		}
		public, signErr := x509.CreateCertificate(rand.Reader, template, template, &key.PublicKey, key)
		private, keyErr := x509.MarshalPKCS8PrivateKey(key)
		if err := errors.Join(signErr, keyErr); err != nil {
			return tls.Certificate{}, err
		}
		both = append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: public}),
			pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private})...)
		tx.Marks.Set(certificateMark, string(both))
	}
	return tls.X509KeyPair(both, both)
}

// secure publishes the gateway, and returns how it guards its connections.
func (g *Gateway) secure(ctx context.Context, listening string) (credentials.TransportCredentials, error) {
	settings := g.options.Settings
	// Files are read at each handshake, so a renewed certificate needs no restart.
	fromFiles := func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
		certificate, err := tls.LoadX509KeyPair(settings.CertFile, settings.KeyFile)
		return &certificate, err
	}
	if settings.CertFile != "" {
		if _, err := fromFiles(nil); err != nil {
			return nil, fmt.Errorf("gateway.cert_file and gateway.key_file: %w", err)
		}
	}
	var own tls.Certificate
	err := g.options.Store.Write(ctx, func(tx *store.Tx) (err error) {
		own, err = publish(tx, settings, listening)
		g.Addr, g.key = tx.Marks.Get(fleet.AddressMark), []byte(tx.Marks.Get(fleet.KeyMark))
		return err
	})
	switch {
	case err != nil:
		return nil, err
	case settings.Plain:
		return insecure.NewCredentials(), nil
	case settings.SelfMade():
		return credentials.NewTLS(&tls.Config{Certificates: []tls.Certificate{own}, MinVersion: tls.VersionTLS13}), nil
	}
	return credentials.NewTLS(&tls.Config{GetCertificate: fromFiles, MinVersion: tls.VersionTLS12}), nil
}
