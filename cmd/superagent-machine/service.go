package main

import (
	"context"
	"errors"
	"fmt"
	"html"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"superagent/endpointagent"
	"superagent/internal/config"
	"superagent/internal/machine/control"
	"superagent/internal/machine/uplink"
)

const serviceName = "superagent-machine"

func init() {
	root.AddCommand(&cobra.Command{
		Use: "install", Short: "Run as a user service, now and at every login",
		Args: cobra.NoArgs, RunE: withSettings(installService),
	}, &cobra.Command{
		Use: "uninstall", Short: "Stop and remove the user service", Args: cobra.NoArgs, RunE: uninstallService,
	})
}

// service is how one system keeps a user's program running.
type service struct {
	file   string
	render func(argv []string, env [][2]string, logFile string) string
	// stop may fail, since the service may not be there.
	start [][]string
	stop  []string
}

func userService() (service, error) {
	if runtime.GOOS == "darwin" {
		home, err := os.UserHomeDir()
		file := filepath.Join(home, "Library", "LaunchAgents", serviceName+".plist")
		domain := "gui/" + strconv.Itoa(os.Getuid())
		return service{
			file: file, render: launchdPlist,
			start: [][]string{{"launchctl", "bootstrap", domain, file}},
			stop:  []string{"launchctl", "bootout", domain, file},
		}, err
	}
	dir, err := os.UserConfigDir()
	return service{
		file: filepath.Join(dir, "systemd", "user", serviceName+".service"), render: systemdUnit,
		start: [][]string{
			{"systemctl", "--user", "daemon-reload"}, {"systemctl", "--user", "enable", "--now", serviceName},
		},
		stop: []string{"systemctl", "--user", "disable", "--now", serviceName},
	}, err
}

func installService(cmd *cobra.Command, cfg config.MachineFile, _ []string) error {
	member, loadErr := uplink.Load(cfg.DataDir)
	self, selfErr := os.Executable()
	s, err := userService()
	if err := errors.Join(loadErr, selfErr, err); err != nil {
		return err
	}
	argv, env := []string{self, "run"}, [][2]string{{"SUPERAGENT_MACHINE_DATA_DIR", cfg.DataDir}}
	if *configFile != "" {
		argv = append(argv, "--config", cfg.Path)
	}
	env = append(env, endpointagent.ServiceEnv(cmd.Context(), cfg.Env)...)
	member.Path = os.Getenv("PATH")
	if err := errors.Join(member.Save(cfg.DataDir), os.MkdirAll(filepath.Dir(s.file), 0o700)); err != nil {
		return err
	}
	_ = manage(cmd.Context(), s.stop)
	if err := os.WriteFile(s.file, []byte(s.render(argv, env, filepath.Join(cfg.DataDir, control.ServiceLog))),
		0o600); err != nil {
		return err
	}
	for _, step := range s.start {
		if err := manage(cmd.Context(), step); err != nil {
			return fmt.Errorf("wrote %s, but could not start it (superagent-machine run needs no service): %w",
				s.file, err)
		}
	}
	_, err = fmt.Fprintf(cmd.OutOrStdout(), "Installed and started %s.\n", s.file)
	return err
}

func uninstallService(cmd *cobra.Command, _ []string) error {
	s, err := userService()
	if err != nil {
		return err
	}
	stopErr := manage(cmd.Context(), s.stop)
	switch err := os.Remove(s.file); {
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("no service is installed at %s", s.file)
	case err != nil:
		return err
	case stopErr != nil:
		return fmt.Errorf("removed %s, but could not stop it: %w", s.file, stopErr)
	}
	_, err = fmt.Fprintf(cmd.OutOrStdout(), "Stopped and removed %s.\n", s.file)
	return err
}

func manage(ctx context.Context, argv []string) error {
	if out, err := exec.CommandContext(ctx, argv[0], argv[1:]...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w: %s", strings.Join(argv, " "), err, strings.TrimSpace(string(out)))
	}
	return nil
}

// systemdUnit leaves the log to the journal. KillMode lets jobs outlive a restart.
func systemdUnit(argv []string, env [][2]string, _ string) string {
	quote := func(text string) string { return strings.ReplaceAll(strconv.Quote(text), "%", "%%") }
	unit := "[Unit]\nDescription=superagent machine worker\n\n[Service]\nExecStart=" + quote(argv[0])
	for _, arg := range argv[1:] {
		unit += " " + strings.ReplaceAll(quote(arg), "$", "$$")
	}
	for _, pair := range env {
		unit += "\nEnvironment=" + quote(pair[0]+"="+pair[1])
	}
	return unit + "\nRestart=always\nRestartSec=30\nKillMode=process\n\n[Install]\nWantedBy=default.target\n"
}

func launchdPlist(argv []string, env [][2]string, logFile string) string {
	tag := func(name, text string) string { return "<" + name + ">" + html.EscapeString(text) + "</" + name + ">" }
	var arguments, variables string
	for _, arg := range argv {
		arguments += tag("string", arg)
	}
	for _, pair := range env {
		variables += tag("key", pair[0]) + tag("string", pair[1])
	}
	return `<?xml version="1.0" encoding="UTF-8"?>
<plist version="1.0"><dict>
<key>Label</key>` + tag("string", serviceName) + `
<key>ProgramArguments</key><array>` + arguments + `</array>
<key>EnvironmentVariables</key><dict>` + variables + `</dict>
<key>StandardErrorPath</key>` + tag("string", logFile) + `
<key>KeepAlive</key><true/>
<key>ThrottleInterval</key><integer>30</integer>
<key>AbandonProcessGroup</key><true/>
</dict></plist>
`
}
