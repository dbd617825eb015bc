package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"superagent/internal/chosen"
	"superagent/internal/config"
	"superagent/internal/store"
	"superagent/internal/upkeep/backup"
	"superagent/internal/work"
)

func init() {
	root.AddCommand(
		storeCommand("backup FILE", "Copy the SQLite store to a new file; the server may be running",
			cobra.ExactArgs(1), saveBackup),
		storeCommand("restore [FILE]", "Put a backup in the data folder or, with no file, "+
			"finish a restore of PostgreSQL", cobra.MaximumNArgs(1), restoreBackup),
		storeCommand("resync", "Have the server end every workflow, and start them again from the store",
			cobra.NoArgs, resync),
	)
}

// storeCommand defines a command that needs no running server, and prints what run returns.
func storeCommand(
	use, short string, args cobra.PositionalArgs, run func(*cobra.Command, config.Server, []string) (string, error),
) *cobra.Command {
	return &cobra.Command{Use: use, Short: short, Args: args, RunE: func(cmd *cobra.Command, args []string) error {
		cfg, err := settings(cmd)
		if err != nil {
			return err
		}
		text, err := run(cmd, cfg, args)
		if err == nil {
			_, err = fmt.Fprintln(cmd.OutOrStdout(), text)
		}
		return err
	}}
}

func saveBackup(cmd *cobra.Command, cfg config.Server, args []string) (string, error) {
	if cfg.Database.URL != "" {
		return "", errors.New("the store is in PostgreSQL, so back it up with pg_dump; see docs/guides/backups.md")
	}
	return "Saved the store in " + args[0] + ". It holds every message and the gateway's keys, so keep it private.",
		backup.Save(cmd.Context(), cfg.DataDir, args[0])
}

func restoreBackup(cmd *cobra.Command, cfg config.Server, args []string) (string, error) {
	text := "Restored. All work is paused, since some of it may have been done after the backup.\n" +
		"Start the server, cancel the tasks that should not run again, and run: superagent resume"
	switch postgres := cfg.Database.URL != ""; {
	case postgres && len(args) == 0:
		if err := backup.MarkRestored(cmd.Context(), cfg.Database.URL, cfg.DataDir); err != nil {
			return "", err
		}
		return withLostKey(cmd, cfg, text)
	case postgres:
		return "", errors.New("the store is in PostgreSQL, so run pg_restore, and then this command with no file; " +
			"see docs/guides/backups.md")
	case len(args) == 0:
		return "", errors.New("name the file that superagent backup wrote")
	}
	replaced, err := backup.Restore(cmd.Context(), args[0], cfg.DataDir)
	if err != nil {
		return "", err
	}
	if replaced != "" {
		text += "\nWhat the backup replaced is in " + replaced + "."
	}
	return withLostKey(cmd, cfg, text)
}

// withLostKey adds to text what to do, if the restored store's model has a key that is not here.
func withLostKey(cmd *cobra.Command, cfg config.Server, text string) (string, error) {
	s, err := store.OpenExisting(cmd.Context(), cfg.Database.URL, cfg.DataDir)
	if err != nil {
		return "", err
	}
	defer s.Close()
	choice, err := chosen.Read(cmd.Context(), s, cfg.DataDir)
	return strings.TrimSpace(text + "\n" + cfg.Models.Lost(choice)), err
}

func resync(cmd *cobra.Command, cfg config.Server, _ []string) (string, error) {
	s, err := store.OpenExisting(cmd.Context(), cfg.Database.URL, cfg.DataDir)
	if err != nil {
		return "", err
	}
	defer s.Close()
	return "A running server will do so within a minute, and any other when it starts.", s.Do(cmd.Context(),
		work.Resync)
}
