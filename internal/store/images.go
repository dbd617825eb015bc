package store

// Image is a picture attached to a trigger.
type Image struct {
	Trigger  string `db:"trigger_id"`
	MimeType string `db:"mime_type"`
	Base64   string `db:"base64"`
}

// SeenImage is an Image and the step at which an agent was shown it.
type SeenImage struct {
	Image
	Step int `db:"step"`
}

// Images reads and writes images.
type Images struct{ tx *Tx }

// Add stores an image.
func (g Images) Add(i Image) { g.tx.of(i.Trigger).insert("images", i) }

// Of returns the content of a trigger's images.
func (g Images) Of(trigger string) []string {
	return all[string](g.tx, `SELECT base64 FROM images WHERE trigger_id = ?`, trigger)
}

// Drop removes a trigger's images.
func (g Images) Drop(trigger string) {
	g.tx.of(trigger).exec(`DELETE FROM images WHERE trigger_id = ?`, trigger)
}

// DropUpTo removes the images that may have come with a trigger: its own, and those above it in a chat.
func (g Images) DropUpTo(t Trigger) {
	g.tx.exec(`DELETE FROM images WHERE trigger_id IN (SELECT t.id FROM triggers t JOIN threads th ON th.id = t.thread
		WHERE t.thread = ? AND (t.id = ? OR (th.medium = 'chat' AND t.at <= ?)))`, t.Thread, t.ID, t.At)
}

// After returns the last images that came to an agent after its nth step, newest first. An image
// comes with its trigger or, in a chat, with the first reply below it that the agent reads.
func (g Images) After(agent string, n, limit int) []SeenImage {
	return all[SeenImage](g.tx, `SELECT i.trigger_id, i.mime_type, i.base64, seen.step FROM images i JOIN (
			SELECT shown.seq, MIN(m.step) AS step FROM mail m JOIN triggers t ON t.id = m.object
		JOIN threads th ON th.id = t.thread
			JOIN triggers above ON above.thread = t.thread AND (above.id = t.id OR (th.medium = 'chat'
		AND above.at <= t.at))
			JOIN images shown ON shown.trigger_id = above.id
			WHERE m.agent = ? AND m.step > 0 AND m.kind = 'trigger' GROUP BY shown.seq
		) seen ON seen.seq = i.seq WHERE seen.step > ? ORDER BY i.seq DESC LIMIT ?`, agent, n, limit)
}
