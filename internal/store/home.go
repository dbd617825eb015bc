package store

import "context"

// homeMark tells a store from a copy of it. In a SQLite file it says which that is. In PostgreSQL it holds the
// transaction that wrote its row: pg_restore writes the row anew, while a replica or a vacuum keeps the number.
const (
	homeMark   = "store/home"
	original   = "original"
	backupCopy = "backup"
)

// IsCopy reports whether the store is a backup that has been put in place since TakeAsOriginal.
func (tx *Tx) IsCopy() bool {
	home := tx.Marks.Get(homeMark)
	return home != "" && home != original && home != tx.home()
}

func (tx *Tx) home() string {
	if !tx.postgres {
		return original
	}
	written, _ := one[string](tx, `SELECT CAST(xmin AS TEXT) FROM marks WHERE name = ?`, homeMark)
	return written
}

// TakeAsOriginal has IsCopy report false here, and true in any backup from now on.
func (tx *Tx) TakeAsOriginal() {
	if home := tx.Marks.Get(homeMark); home == "" || home != tx.home() {
		tx.Marks.Set(homeMark, NewID("")) // so that this transaction has written the row
		tx.Marks.Set(homeMark, tx.home())
	}
}

// MarkAsBackup has a file that Copy wrote know what it is, however it comes back into use.
func MarkAsBackup(ctx context.Context, file string) error {
	return EditCopy(ctx, file, homeMark, func(string) string { return backupCopy })
}
