// Package encryption keeps payloads from Temporal, with AES-256-GCM.
package encryption

import (
	"crypto/aes"
	"crypto/cipher"
	"encoding/base64"
	"fmt"
	"regexp"

	"go.temporal.io/api/common/v1"
	"go.temporal.io/sdk/converter"
	"google.golang.org/protobuf/proto"
)

const (
	encoding    = "binary/encrypted"
	keyMetadata = "encryption-key-id"
	keySize     = 32
)

var keyForm = regexp.MustCompile(`^\s*([\w.-]{1,40}):(\S+)\s*$`)

type codec struct {
	current string
	keys    map[string]cipher.AEAD
}

// New takes keys written as ID:BASE64. The first encrypts, and all decrypt. With none it returns nil.
func New(keys []string) (converter.PayloadCodec, error) {
	if len(keys) == 0 {
		return nil, nil
	}
	c := codec{keys: map[string]cipher.AEAD{}}
	for i, key := range keys {
		id, aead, err := parse(key)
		if err == nil && c.keys[id] != nil {
			err = fmt.Errorf("the id %s is used twice", id)
		}
		if err != nil {
			return nil, fmt.Errorf("temporal.encryption.keys[%d]: %w", i, err)
		}
		c.keys[id] = aead
		if i == 0 {
			c.current = id
		}
	}
	return c, nil
}

func parse(key string) (string, cipher.AEAD, error) {
	malformed := fmt.Errorf("write it as ID:KEY, where KEY comes from openssl rand -base64 %d", keySize)
	parts := keyForm.FindStringSubmatch(key)
	if parts == nil {
		return "", nil, malformed
	}
	secret, err := base64.StdEncoding.DecodeString(parts[2])
	if err != nil || len(secret) != keySize {
		return "", nil, malformed
	}
	block, err := aes.NewCipher(secret)
	if err != nil {
		return "", nil, err
	}
	aead, err := cipher.NewGCMWithRandomNonce(block)
	return parts[1], aead, err
}

func (c codec) Encode(payloads []*common.Payload) ([]*common.Payload, error) {
	sealed := make([]*common.Payload, len(payloads))
	for i, p := range payloads {
		plain, err := proto.Marshal(p)
		if err != nil {
			return nil, err
		}
		sealed[i] = &common.Payload{
			Metadata: map[string][]byte{converter.MetadataEncoding: []byte(encoding), keyMetadata: []byte(c.current)},
			Data:     c.keys[c.current].Seal(nil, nil, plain, nil),
		}
	}
	return sealed, nil
}

// Decode passes plain payloads through, so that encryption can be turned on while work is under way.
func (c codec) Decode(payloads []*common.Payload) ([]*common.Payload, error) {
	opened := make([]*common.Payload, len(payloads))
	for i, p := range payloads {
		opened[i] = p
		if string(p.GetMetadata()[converter.MetadataEncoding]) != encoding {
			continue
		}
		id := string(p.GetMetadata()[keyMetadata])
		if c.keys[id] == nil {
			return nil, fmt.Errorf("a payload needs the key %.40q, which is not in temporal.encryption.keys", id)
		}
		plain, err := c.keys[id].Open(nil, nil, p.GetData(), nil)
		if err != nil {
			return nil, fmt.Errorf("the key %q does not open a payload that names it: %w", id, err)
		}
		opened[i] = &common.Payload{}
		if err := proto.Unmarshal(plain, opened[i]); err != nil {
			return nil, err
		}
	}
	return opened, nil
}
