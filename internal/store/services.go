package store

// Medium is the seam that a service is behind. The server's own sources have none.
type Medium string

// The media.
const (
	Chat  Medium = "chat"
	Forge Medium = "forge"
)

// Service is a chat or a forge that the server can connect to.
type Service struct {
	// Source is that of its threads, and begins its people's handles.
	Source string `db:"id"`
	Medium Medium `db:"medium"`
	// Title is what people call it.
	Title string `db:"title"`
}

// PutService stores s, in place of any with its source.
func (tx *Tx) PutService(s Service) {
	tx.services = nil
	tx.exec(`DELETE FROM services WHERE id = ?`, s.Source)
	tx.insert("services", s)
}

// AllServices returns them all.
func (tx *Tx) AllServices() []Service {
	if tx.services == nil {
		tx.services = all[Service](tx, `SELECT $columns FROM services ORDER BY id`)
	}
	return tx.services
}

// ServiceOf returns the service of a source, which is empty for the server's own.
func (tx *Tx) ServiceOf(source string) Service {
	for _, s := range tx.AllServices() {
		if s.Source == source {
			return s
		}
	}
	return Service{}
}
