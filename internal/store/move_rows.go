package store

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jmoiron/sqlx"
)

// One statement takes rows until it has this many values or bytes.
const (
	batchValues = 5000
	batchBytes  = 1 << 20
)

// table is one that Move copies. The rows of any table pass through here, so their values have no one type.
type table struct {
	name     string
	fullText bool
	columns  []column
}

// column is as PostgreSQL has it.
type column struct {
	Name     string `db:"name"`
	Type     string `db:"type"`
	Sequence string `db:"sequence"`
}

const termsType = "tsvector"

func quoted(name string) string { return pgx.Identifier{name}.Sanitize() }

func (t table) each(text func(column) string) (list []string) {
	for _, c := range t.columns {
		list = append(list, text(c))
	}
	return list
}

func (t table) targetQuery() string {
	return `SELECT ` + strings.Join(t.each(func(c column) string {
		if c.Type == termsType {
			return `array_to_string(tsvector_to_array(` + quoted(c.Name) + `), ' ')`
		}
		return quoted(c.Name)
	}), ", ") + ` FROM ` + quoted(t.name)
}

// plain gives a value the same form whichever database it came from.
func (c column) plain(value any) any {
	switch v := value.(type) {
	case int64:
		if c.Type == "boolean" {
			return v != 0
		}
	case string:
		if c.Type == termsType {
			return strings.Join(slices.Sorted(strings.SplitSeq(v, " ")), " ")
		}
	}
	return value
}

// digest stands for some rows, in any order.
type digest struct {
	rows int64
	sum  [2]uint64
}

func (d *digest) add(row []any) {
	hash := sha256.New()
	for _, value := range row {
		switch v := value.(type) {
		case string:
			fmt.Fprintf(hash, "text %d %s", len(v), v)
		case []byte:
			fmt.Fprintf(hash, "bytes %d %s", len(v), v)
		default:
			fmt.Fprintf(hash, "%T %[1]v ", v)
		}
	}
	sum := hash.Sum(nil)
	d.rows++
	d.sum[0] += binary.BigEndian.Uint64(sum)
	d.sum[1] += binary.BigEndian.Uint64(sum[8:])
}

// scan reads a query's rows one at a time.
func (t table) scan(ctx context.Context, db *sqlx.Tx, query string, use func([]any) error) (d digest, err error) {
	rows, err := db.QueryxContext(ctx, query)
	if err != nil {
		return d, err
	}
	defer rows.Close()
	for rows.Next() {
		row, err := rows.SliceScan()
		if err != nil {
			return d, err
		}
		for i, c := range t.columns {
			row[i] = c.plain(row[i])
		}
		d.add(storable(row))
		if err := use(row); err != nil {
			return d, err
		}
	}
	return d, rows.Err()
}

// batch gathers rows for one INSERT.
type batch struct {
	tx     *Tx
	table  table
	values []any
	bytes  int
}

func (b *batch) add(row []any) error {
	for _, value := range row {
		switch v := value.(type) {
		case string:
			b.bytes += len(v)
		case []byte:
			b.bytes += len(v)
		}
	}
	b.values = append(b.values, row...)
	if len(b.values) < batchValues && b.bytes < batchBytes {
		return nil
	}
	return b.flush()
}

func (b *batch) flush() error {
	if len(b.values) == 0 {
		return b.tx.err
	}
	row := ", (" + strings.Join(b.table.each(func(c column) string {
		if c.Type == termsType {
			return `array_to_tsvector(string_to_array(?, ' '))`
		}
		return "?"
	}), ", ") + ")"
	rows := strings.Repeat(row, len(b.values)/len(b.table.columns))[2:]
	// Statements differ in their number of rows, so none is kept.
	b.tx.exec(`INSERT INTO `+quoted(b.table.name)+` VALUES `+rows,
		append([]any{pgx.QueryExecModeDescribeExec}, b.values...)...)
	b.values, b.bytes = nil, 0
	return b.tx.err
}
