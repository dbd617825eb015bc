package config

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"
)

// A running server leaves these in its data folder, for the commands that talk to it.
const (
	tokenFile   = "token"
	addressFile = "address"
)

// EnsureToken fills in the API token from the data folder, making one if need be.
func (s *Server) EnsureToken() (err error) {
	if s.generatedToken = s.HTTP.Token == ""; s.generatedToken {
		s.HTTP.Token, err = EnsureFile(s.DataDir, tokenFile, func() (string, error) { return rand.Text(), nil })
	}
	return err
}

// EnsureFile reads a private file of the data folder. The first process to ask for it generates it.
func EnsureFile(dataDir, name string, generate func() (string, error)) (string, error) {
	path := filepath.Join(dataDir, name)
	if text, err := os.ReadFile(path); !errors.Is(err, fs.ErrNotExist) {
		return strings.TrimSpace(string(text)), err
	}
	if err := os.MkdirAll(dataDir, 0o700); err != nil {
		return "", fmt.Errorf("data_dir: %w", err)
	}
	// Processes that share the folder may start together.
	lock := flock.New(path + ".lock")
	if err := lock.Lock(); err != nil {
		return "", fmt.Errorf("data_dir: %w", err)
	}
	defer lock.Close()
	if text, err := os.ReadFile(path); !errors.Is(err, fs.ErrNotExist) {
		return strings.TrimSpace(string(text)), err
	}
	text, err := generate()
	if err != nil {
		return "", err
	}
	return strings.TrimSpace(text), keep(dataDir, name, text)
}

// TokenIsGenerated reports whether EnsureToken found no token in the settings.
func (s *Server) TokenIsGenerated() bool { return s.generatedToken }

// ReplaceToken keeps a generated token in the data folder.
func (s *Server) ReplaceToken(token string) error {
	s.HTTP.Token = token
	return keep(s.DataDir, tokenFile, token)
}

// ReadToken returns the API token.
func (s *Server) ReadToken() (string, error) {
	if s.HTTP.Token != "" {
		return s.HTTP.Token, nil
	}
	token, err := os.ReadFile(filepath.Join(s.DataDir, tokenFile))
	if err != nil {
		return "", fmt.Errorf("found no API token; start the server first, or give the same --config or --data-dir: %w",
			err)
	}
	return strings.TrimSpace(string(token)), nil
}

// WriteAddress records where the server listens, which may not be the default port.
func (s *Server) WriteAddress(url string) error { return keep(s.DataDir, addressFile, url) }

// APIURL is where the server with these settings listens.
func (s *Server) APIURL() string {
	url, err := os.ReadFile(filepath.Join(s.DataDir, addressFile))
	if err != nil || (slices.Contains(s.given, "http.addr") && !strings.HasSuffix(s.HTTP.Addr, ":0")) {
		return "http://" + s.HTTP.Addr
	}
	return strings.TrimSpace(string(url))
}

func keep(dataDir, name, text string) error {
	if err := os.MkdirAll(dataDir, 0o700); err != nil {
		return fmt.Errorf("data_dir: %w", err)
	}
	draft, err := os.CreateTemp(dataDir, name+".")
	if err == nil {
		_, err = draft.WriteString(text + "\n")
		err = errors.Join(err, draft.Sync(), draft.Close())
	}
	if err != nil {
		return fmt.Errorf("data_dir: %w", err)
	}
	return os.Rename(draft.Name(), filepath.Join(dataDir, name))
}
