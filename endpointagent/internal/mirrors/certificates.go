package mirrors

import (
	"context"
	"encoding/pem"
	"os"
	"path/filepath"
	"slices"
)

// certificateVariables each name a file of certificates that some tools trust.
var certificateVariables = []string{
	"SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE",
	"CURL_CA_BUNDLE", "GIT_SSL_CAINFO", "PIP_CERT", "CARGO_HTTP_CAINFO",
}

// systemBundles are where Debian, Fedora, SUSE and macOS keep theirs.
var systemBundles = []string{
	"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
	"/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem",
}

// bundle has every sandboxed tool trust one file: what any of the owner's trusts, and the proxy.
func (o Owner) bundle(s *Settings) {
	const file = "certificates.pem"
	s.Certificates = distinct(s.Certificates)
	s.Files = append(s.Files, File{file, slices.Concat(s.Certificates, o.Authority)})
	for _, name := range append([]string{"npm_config_cafile"}, certificateVariables...) {
		s.Env = append(s.Env, name+"="+filepath.Join(anyCache, file))
	}
}

func (o Owner) certificates(ctx context.Context, s *Settings) error {
	s.trust(systemBundles...)
	for _, name := range certificateVariables {
		s.trust(o.get(name))
	}
	for _, dir := range filepath.SplitList(o.get("SSL_CERT_DIR")) {
		files, _ := filepath.Glob(filepath.Join(dir, "*"))
		s.trust(files...)
	}
	// On macOS a company's own are in the keychain.
	keychain, _ := o.run(ctx, nil, "/usr/bin/security", "find-certificate", "-a", "-p",
		"/Library/Keychains/System.keychain")
	s.Certificates = append(s.Certificates, keychain...)
	return nil
}

// trust adds those of some files that are there.
func (s *Settings) trust(files ...string) {
	for _, file := range files {
		content, _ := os.ReadFile(file)
		s.Certificates = append(append(s.Certificates, content...), '\n')
	}
}

// distinct keeps each certificate once, and drops any key that was in the same file.
func distinct(text []byte) (bundle []byte) {
	seen := map[string]bool{}
	for block, rest := pem.Decode(text); block != nil; block, rest = pem.Decode(rest) {
		if block.Type == "CERTIFICATE" && !seen[string(block.Bytes)] {
			seen[string(block.Bytes)] = true
			bundle = append(bundle, pem.EncodeToMemory(block)...)
		}
	}
	return bundle
}
