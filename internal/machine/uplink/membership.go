package uplink

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"superagent/internal/machine"
)

const (
	membershipFile = "membership.json"
	joinTime       = 30 * time.Second
)

// ErrNotJoined means that a data folder holds no membership.
var ErrNotJoined = errors.New("this computer has not joined yet; run superagent-machine join CODE")

// Membership is what a machine keeps from joining. Its token is the only credential that it has.
type Membership struct {
	Identity
	Addr        string `json:"addr"`
	Fingerprint string `json:"fingerprint,omitempty"`
	// Path is the owner's PATH, which a service would otherwise lack.
	Path string `json:"path"`
}

// Join spends a join code, and keeps what it gets in dataDir.
func Join(ctx context.Context, dataDir string, code machine.JoinCode, p machine.Profile) (Membership, error) {
	m := Membership{Addr: code.Addr, Fingerprint: code.Fingerprint, Path: os.Getenv("PATH")}
	// The code works only once, so first find out whether there is anywhere to keep the token.
	draft, err := newDraft(dataDir)
	if err != nil {
		return m, err
	}
	defer os.Remove(draft.Name()) // it is gone once it is kept
	defer draft.Close()
	link, err := Dial(m)
	if err != nil {
		return m, err
	}
	defer link.Close()
	ctx, cancel := context.WithTimeout(ctx, joinTime)
	defer cancel()
	joined, err := link.call(ctx, JoinMethod, Request{Secret: code.Secret, Profile: p})
	if err != nil {
		return m, err
	}
	m.Identity = joined.Identity
	return m, m.keep(draft)
}

// Load reads the membership in dataDir.
func Load(dataDir string) (m Membership, err error) {
	path := filepath.Join(dataDir, membershipFile)
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return m, ErrNotJoined
	}
	if err == nil {
		err = json.Unmarshal(text, &m)
	}
	if err != nil {
		return m, fmt.Errorf("read %s: %w", path, err)
	}
	return m, nil
}

// Save replaces the membership in dataDir.
func (m Membership) Save(dataDir string) error {
	draft, err := newDraft(dataDir)
	if err != nil {
		return err
	}
	defer draft.Close()
	return m.keep(draft)
}

func newDraft(dataDir string) (draft *os.File, err error) {
	if err = os.MkdirAll(dataDir, 0o700); err == nil {
		draft, err = os.CreateTemp(dataDir, membershipFile+".")
	}
	if err != nil {
		return nil, fmt.Errorf("data_dir: %w", err)
	}
	return draft, nil
}

func (m Membership) keep(draft *os.File) error {
	if err := errors.Join(json.NewEncoder(draft).Encode(m), draft.Sync()); err != nil {
		return fmt.Errorf("data_dir: %w", err)
	}
	return os.Rename(draft.Name(), filepath.Join(filepath.Dir(draft.Name()), membershipFile))
}
