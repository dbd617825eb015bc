package chosen

import (
	"crypto/ecdh"
	"crypto/hpke"
	"crypto/rand"
	"encoding/hex"
	"os"
	"path/filepath"
	"strings"

	"superagent/internal/config"
)

// secretFile, in a data folder, opens what is sealed for that folder.
const secretFile = "model-secret"

var (
	kem, kdf, aead = hpke.DHKEM(ecdh.X25519()), hpke.HKDFSHA256(), hpke.AES256GCM()
	purpose        = []byte("superagent: the chosen model")
)

// holder is a data folder's pair of keys.
type holder struct{ key hpke.PrivateKey }

func readHolder(dataDir string) (holder, error) {
	secret, err := os.ReadFile(filepath.Join(dataDir, secretFile))
	if err != nil {
		return holder{}, err
	}
	key, err := kem.DeriveKeyPair([]byte(strings.TrimSpace(string(secret))))
	return holder{key}, err
}

func ensureHolder(dataDir string) (holder, error) {
	generate := func() (string, error) { return rand.Text() + rand.Text(), nil }
	if _, err := config.EnsureFile(dataDir, secretFile, generate); err != nil {
		return holder{}, err
	}
	return readHolder(dataDir)
}

func (h holder) name() string { return hex.EncodeToString(h.key.PublicKey().Bytes()) }

func (h holder) open(sealed string) (string, error) {
	raw, err := hex.DecodeString(sealed)
	if err == nil {
		raw, err = hpke.Open(h.key, kdf, aead, purpose, raw)
	}
	return string(raw), err
}

func sealFor(name, text string) (string, error) {
	raw, err := hex.DecodeString(name)
	if err != nil {
		return "", err
	}
	public, err := kem.NewPublicKey(raw)
	if err != nil {
		return "", err
	}
	raw, err = hpke.Seal(public, kdf, aead, purpose, []byte(text))
	return hex.EncodeToString(raw), err
}
