package store

// PartPrefix starts the id of a Part.
const PartPrefix = "part_"

// Part is what came along with a message, such as a file or quoted history.
type Part struct {
	Seq    int64  `db:"seq"`
	ID     string `db:"id"`
	Thread string `db:"thread"`
	Name   string `db:"name"`
	Text   string `db:"text"`
}

// Parts reads and writes parts.
type Parts struct{ tx *Tx }

// Add stores p, which has its id.
func (g Parts) Add(p Part) { g.tx.insert("parts", p) }

// Find looks up an id from outside.
func (g Parts) Find(id string) (Part, bool) {
	return one[Part](g.tx, `SELECT $columns FROM parts WHERE id = ?`, id)
}
