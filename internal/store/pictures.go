package store

import (
	"encoding/base64"

	"superagent/internal/machine"
)

// Picture is an image that a call read, and the step at which its agent was shown it.
type Picture struct {
	Call     string `db:"call_id"`
	MimeType string `db:"mime_type"`
	Step     int    `db:"step"`
}

// Pictures reads and writes pictures.
type Pictures struct{ tx *Tx }

// Add stores what a call read.
func (g Pictures) Add(call, mimeType string, data []byte) {
	g.tx.exec(`INSERT INTO pictures (call_id, mime_type, base64) VALUES (?, ?, ?)`,
		call, mimeType, base64.StdEncoding.EncodeToString(data))
}

// Of returns the picture that a call read, or nil.
func (g Pictures) Of(call string) *machine.Image {
	mimeType, found := one[string](g.tx, `SELECT mime_type FROM pictures WHERE call_id = ?`, call)
	if !found {
		return nil
	}
	data, _ := base64.StdEncoding.DecodeString(g.Base64(call)) // Add encoded it
	return &machine.Image{MimeType: mimeType, Data: data}
}

// Base64 returns the content of a picture, or nothing.
func (g Pictures) Base64(call string) string {
	content, _ := one[string](g.tx, `SELECT base64 FROM pictures WHERE call_id = ?`, call)
	return content
}

// After returns, in order, the pictures that an agent was shown after its nth step.
// Each comes with its call's result: at the next step, or by mail if it was late.
func (g Pictures) After(agent string, n int) []Picture {
	return all[Picture](g.tx, `SELECT p.call_id, p.mime_type, COALESCE(m.step, c.step + 1) AS step
		FROM calls c JOIN pictures p ON p.call_id = c.id LEFT JOIN mail m ON m.object = c.id AND m.kind = 'job'
		WHERE c.agent = ? AND COALESCE(m.step, c.step + 1) > ? ORDER BY c.seq`, agent, n)
}
