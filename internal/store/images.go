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

// AddImage stores an image.
func (tx *Tx) AddImage(i Image) { tx.insert("images", i) }

// DropImages removes a trigger's images.
func (tx *Tx) DropImages(trigger string) { tx.exec(`DELETE FROM images WHERE trigger_id = ?`, trigger) }

// ImagesAfter returns the last images of the triggers that an agent read after its nth step, newest first.
func (tx *Tx) ImagesAfter(agent string, n, limit int) []SeenImage {
	return all[SeenImage](tx, `SELECT i.trigger_id, i.mime_type, i.base64, m.step FROM mail m JOIN images i ON i.trigger_id = m.object
		WHERE m.agent = ? AND m.step > ? AND m.kind = 'trigger' ORDER BY i.seq DESC LIMIT ?`, agent, n, limit)
}
