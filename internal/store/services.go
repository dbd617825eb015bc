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
	// Off is set while the settings give no way to post there.
	Off bool `db:"is_off"`
}

// Services reads and writes services.
type Services struct{ tx *Tx }

// Put stores s, in place of any with its source.
func (g Services) Put(s Service) {
	g.tx.exec(`DELETE FROM services WHERE id = ?`, s.Source)
	g.tx.insert("services", s)
}

// All returns them all.
func (g Services) All() []Service {
	services, _ := kept(g.tx, "services", "", func() ([]Service, bool) {
		return all[Service](g.tx, `SELECT $columns FROM services ORDER BY id`), true
	})
	return services
}

// Of returns the service of a source, which is empty for the server's own.
func (g Services) Of(source string) Service {
	for _, s := range g.All() {
		if s.Source == source {
			return s
		}
	}
	return Service{}
}
