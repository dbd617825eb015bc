package machine

import (
	"encoding/base64"
	"errors"
	"net"
	"strings"
)

const codePrefix = "sajoin_"

// JoinCode is all that a computer needs to become a machine.
type JoinCode struct {
	// Addr is the gateway's host and port.
	Addr string
	// Fingerprint pins a self-made certificate. Without one, the system's roots decide.
	Fingerprint string
	Secret      string
}

// String is one word that a shell leaves alone.
func (c JoinCode) String() string {
	return codePrefix + base64.RawURLEncoding.EncodeToString([]byte(c.Addr+" "+c.Fingerprint+" "+c.Secret+" ."))
}

// ParseJoinCode undoes String.
func ParseJoinCode(text string) (JoinCode, error) {
	encoded, prefixed := strings.CutPrefix(strings.TrimSpace(text), codePrefix)
	decoded, err := base64.RawURLEncoding.DecodeString(encoded)
	if parts := strings.Split(string(decoded), " "); prefixed && err == nil && len(parts) == 4 && parts[3] == "." {
		if _, _, err := net.SplitHostPort(parts[0]); err == nil {
			return JoinCode{Addr: parts[0], Fingerprint: parts[1], Secret: parts[2]}, nil
		}
	}
	return JoinCode{}, errors.New("that is not a whole join code; one starts with " + codePrefix + " and has no spaces")
}
