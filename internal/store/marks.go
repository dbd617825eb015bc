package store

// Marks reads and writes marks.
type Marks struct{ tx *Tx }

// Get returns a small value that the server keeps by name, such as how far it has polled.
func (g Marks) Get(name string) string {
	value, _ := kept(g.tx, "marks", name, func() (string, bool) {
		return one[string](g.tx, `SELECT value FROM marks WHERE name = ?`, name)
	})
	return value
}

// Set stores a mark.
func (g Marks) Set(name, value string) {
	if g.Get(name) == value {
		return
	}
	g.tx.exec(`INSERT INTO marks (name, value) VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET value = excluded.value`,
		name, value)
}

// PlaceMark names the mark that holds what people call a place.
func PlaceMark(source, place string) string { return source + "/channel/" + place }

// TroubleMark names the mark in which a connector says what is wrong with its connection, if anything.
func TroubleMark(source string) string { return source + "/trouble" }

// CloneMark names the mark that holds a repository's clone address.
func CloneMark(repo string) string { return "clone/" + repo }
