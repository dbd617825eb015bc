package mirrors

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"encoding/base64"
	"encoding/xml"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// mavenEncrypted matches what "mvn --encrypt-password" prints, which may have a comment around it.
var mavenEncrypted = regexp.MustCompile(`\{((?:\[.*\])?[A-Za-z0-9+/=]{40,})\}`)

var errEncrypted = errors.New(
	"its password cannot be decrypted with the master password in ~/.m2/settings-security.xml")

// mavenPassword returns a password in the clear.
func (o Owner) mavenPassword(text string) (string, error) {
	if !mavenEncrypted.MatchString(text) {
		return text, nil
	}
	var security struct {
		Master string `xml:"master"`
	}
	saved, _ := os.ReadFile(filepath.Join(o.get("HOME"), ".m2", "settings-security.xml"))
	if xml.Unmarshal(saved, &security) != nil {
		return "", errEncrypted
	}
	master, err := mavenDecrypt(security.Master, "settings.security")
	if err != nil {
		return "", err
	}
	return mavenDecrypt(text, master)
}

// mavenDecrypt reads Maven 3's form: eight bytes of salt, the length of a filler, AES-CBC, and the filler.
func mavenDecrypt(text, password string) (string, error) {
	const salt = 8
	match := mavenEncrypted.FindStringSubmatch(text)
	if match == nil {
		return "", errEncrypted
	}
	raw, err := base64.StdEncoding.DecodeString(match[1])
	if err != nil {
		return "", errEncrypted
	}
	size := len(raw) - salt - 1 - int(raw[salt])
	if size <= 0 || size%aes.BlockSize != 0 {
		return "", errEncrypted
	}
	keyAndIV := sha256.Sum256(slices.Concat([]byte(password), raw[:salt]))
	block, _ := aes.NewCipher(keyAndIV[:aes.BlockSize])
	padded := raw[salt+1:][:size]
	cipher.NewCBCDecrypter(block, keyAndIV[aes.BlockSize:]).CryptBlocks(padded, padded)
	pad := padded[size-1]
	plain, found := strings.CutSuffix(string(padded), strings.Repeat(string(rune(pad)), int(pad)))
	if !found || pad == 0 || !utf8.ValidString(plain) {
		return "", errEncrypted
	}
	return plain, nil
}
