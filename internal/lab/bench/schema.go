package bench

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/jackc/pgx/v5"
)

// newSchema makes an empty schema, so that a run touches nothing else in the database.
func newSchema(ctx context.Context, database string) (schemaURL string, drop func(), err error) {
	u, err := url.Parse(database)
	if err != nil {
		return "", nil, errors.New("--database is not a URL") // the parser's error would quote the password
	}
	schema := "bench_" + strings.ToLower(rand.Text())
	if err := execute(ctx, database, "CREATE SCHEMA "+schema); err != nil {
		return "", nil, fmt.Errorf("--database: %w", err)
	}
	query := u.Query()
	query.Set("search_path", schema)
	u.RawQuery = query.Encode()
	return u.String(), func() {
		_ = execute(context.WithoutCancel(ctx), database, "DROP SCHEMA "+schema+" CASCADE")
	}, nil
}

func execute(ctx context.Context, database, statement string) error {
	conn, err := pgx.Connect(ctx, database)
	if err != nil {
		return err
	}
	_, err = conn.Exec(ctx, statement)
	return errors.Join(err, conn.Close(ctx))
}
