package store

import (
	"embed"
	"fmt"
	"io/fs"
	"strings"
)

//go:embed migrations/*.sql
var migrations embed.FS

func migrationFiles() []string {
	files, _ := fs.Glob(migrations, "migrations/*.sql") // only a bad pattern fails
	return files
}

func storedVersion(tx *Tx) int {
	tx.exec(`CREATE TABLE IF NOT EXISTS migrations (version INTEGER PRIMARY KEY, at BIGINT NOT NULL)`)
	return must[int](tx, `SELECT COALESCE(MAX(version), 0) FROM migrations`)
}

func migrateIfNew(tx *Tx) error {
	if version, current := storedVersion(tx), len(migrationFiles()); version > 0 && version < current {
		return fmt.Errorf("its format is version %d, and this superagent's is %d: upgrade the server first, "+
			"or use the older program", version, current)
	}
	return migrate(tx)
}

// migrate applies, in the order of their names, the files that the database
// has not seen. It is one transaction, so a crash or a second replica is harmless.
func migrate(tx *Tx) error {
	files, version := migrationFiles(), storedVersion(tx)
	if version > len(files) {
		return fmt.Errorf("its format is version %d, and this superagent knows only %d: run a newer one",
			version, len(files))
	}
	dialect := strings.NewReplacer("SERIAL_KEY", "INTEGER PRIMARY KEY AUTOINCREMENT", "-- sqlite: ", "")
	if tx.postgres {
		dialect = strings.NewReplacer("SERIAL_KEY", "BIGSERIAL PRIMARY KEY", "-- postgres: ", "")
	}
	oneRouter := version > 0 && version < audiencesVersion
	for ; version < len(files); version++ {
		script, err := migrations.ReadFile(files[version])
		if err != nil {
			return err
		}
		tx.exec(dialect.Replace(string(script)))
		tx.exec(`INSERT INTO migrations (version, at) VALUES (?, ?)`, version+1, tx.Now)
	}
	if _, found := tx.Agents.Find(Router); !found {
		tx.insert("agents", Agent{ID: Router})
	}
	if oneRouter {
		splitRouter(tx)
	}
	tx.Notes.indexMissed()
	return nil
}
