package store

import "encoding/base64"

// Besides its output, a call may bring a picture and a guide.

// GuideMail brings the guide of a call that code, or another agent, made in the same folder.
const GuideMail Kind = "guide"

// Picture is an image that a call read, and the step at which its agent was shown it.
type Picture struct {
	Call     string `db:"call_id"`
	MimeType string `db:"mime_type"`
	Step     int    `db:"step"`
}

// AddPicture stores what a call read.
func (tx *Tx) AddPicture(call, mimeType string, data []byte) {
	tx.exec(`INSERT INTO pictures (call_id, mime_type, base64) VALUES (?, ?, ?)`,
		call, mimeType, base64.StdEncoding.EncodeToString(data))
}

// PictureBase64 returns the content of a picture, or nothing.
func (tx *Tx) PictureBase64(call string) string {
	content, _ := one[string](tx, `SELECT base64 FROM pictures WHERE call_id = ?`, call)
	return content
}

// PicturesAfter returns, in order, the pictures that an agent was shown after its nth step.
// Each comes with its call's result: at the next step, or by mail if it was late.
func (tx *Tx) PicturesAfter(agent string, n int) []Picture {
	return all[Picture](tx, `SELECT p.call_id, p.mime_type, COALESCE(m.step, c.step + 1) AS step
		FROM calls c JOIN pictures p ON p.call_id = c.id LEFT JOIN mail m ON m.object = c.id AND m.kind = 'job'
		WHERE c.agent = ? AND COALESCE(m.step, c.step + 1) > ? ORDER BY c.seq`, agent, n)
}

// GuidedCalls returns, in order, the ids of the calls that brought a guide to a task or to its subagents.
func (tx *Tx) GuidedCalls(task string) []string {
	return all[string](tx, `SELECT id FROM calls WHERE guide <> ''
		AND agent IN (SELECT id FROM tasks WHERE id = ? OR (parent = ? AND parent <> '')) ORDER BY seq`, task, task)
}

// GuidesRead returns, in order, the guides of an agent's calls up to one step, and those in its mail up to another.
func (tx *Tx) GuidesRead(agent string, calls, mail int) []string {
	return all[string](tx, `SELECT guide FROM calls WHERE guide <> '' AND id IN (
			SELECT id FROM calls WHERE agent = ? AND step <= ?
			UNION SELECT object FROM mail WHERE agent = ? AND kind = 'guide' AND step BETWEEN 1 AND ?
		) ORDER BY seq`, agent, calls, agent, mail)
}

// DropGuides removes the guides to one folder that a task and its subagents have had.
func (tx *Tx) DropGuides(task, machine, folder string) {
	tx.exec(`UPDATE calls SET guide = '' WHERE guide <> '' AND machine = ? AND guide_for = ?
		AND agent IN (SELECT id FROM tasks WHERE id = ? OR (parent = ? AND parent <> ''))`, machine, folder, task, task)
}

// DropExtras removes a call's picture and guide.
func (tx *Tx) DropExtras(call string) {
	tx.exec(`DELETE FROM pictures WHERE call_id = ?`, call)
	tx.exec(`UPDATE calls SET guide = '' WHERE id = ?`, call)
}
