package embedded

import (
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"go.temporal.io/server/common/config"
	"go.temporal.io/server/common/persistence/sql/sqlplugin/sqlite"
	schema "go.temporal.io/server/schema/sqlite"
	"google.golang.org/protobuf/types/known/durationpb"

	"superagent/internal/temporal/cluster"
)

const (
	clusterName = "active"
	retention   = 7 * 24 * time.Hour
	// schemaVersion is recorded in each file, since the server cannot migrate SQLite.
	schemaVersion = schema.Version + "/" + schema.VisibilityVersion
)

// prepare opens the server's files. The UI's index has a file of its own, so that
// keeping it up to date never delays a workflow.
func prepare(dir, namespace string, throwaway bool) (config.Persistence, error) {
	mainSync, indexSync := "full", "normal"
	if throwaway {
		mainSync, indexSync = "off", "off"
	}
	main, index := filepath.Join(dir, "temporal.db"), filepath.Join(dir, "visibility.db")
	p := config.Persistence{
		DefaultStore: "main", VisibilityStore: "index", NumHistoryShards: 1,
		DataStores: map[string]config.DataStore{
			"main":  {SQL: database(main, "wal", mainSync)},
			"index": {SQL: database(index, "wal", indexSync)},
		},
	}
	if err := errors.Join(ensure(main), ensure(index)); err != nil {
		return p, err
	}
	ns, err := schema.NewNamespaceConfig(clusterName, namespace, false, cluster.LabelTypes())
	if err != nil {
		return p, err
	}
	ns.Detail.Config.Retention = durationpb.New(retention)
	return p, schema.CreateNamespaces(p.DataStores["main"].SQL, ns)
}

func database(path, journal, synchronous string) *config.SQL {
	return &config.SQL{
		PluginName: sqlite.PluginName, DatabaseName: escape(path),
		ConnectAttributes: map[string]string{
			"mode": "rwc", "journal_mode": journal, "synchronous": synchronous, "busy_timeout": "10000",
		},
	}
}

func escape(path string) string { return (&url.URL{Path: path}).EscapedPath() }

func ensure(path string) error {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return create(path)
	}
	var version string
	err := with(path, func(db *sql.DB) error {
		//nolint:noctx // a local file, at start
		return db.QueryRow(`SELECT version FROM superagent_schema`).Scan(&version)
	})
	if err == nil && version != schemaVersion {
		err = fmt.Errorf("its schema is %s, and this superagent runs %s", version, schemaVersion)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// create builds a file under another name, so that a crash never leaves half a schema.
func create(path string) error {
	drafts, err := os.MkdirTemp(filepath.Dir(path), "draft")
	if err != nil {
		return err
	}
	defer os.RemoveAll(drafts)
	draft := filepath.Join(drafts, "db")
	if err := schema.SetupSchema(database(draft, "off", "off")); err != nil {
		return err
	}
	// This commit also flushes all that came before it to disk.
	err = with(draft, func(db *sql.DB) error {
		//nolint:noctx // a local file, at start
		_, err := db.Exec(`CREATE TABLE superagent_schema AS SELECT ? AS version`, schemaVersion)
		return err
	})
	if err != nil {
		return err
	}
	return os.Rename(draft, path)
}

func with(path string, fn func(*sql.DB) error) error {
	db, err := sql.Open("sqlite", "file:"+escape(path))
	if err != nil {
		return err
	}
	return errors.Join(fn(db), db.Close())
}
