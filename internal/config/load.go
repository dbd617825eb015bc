package config

import (
	"cmp"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"
)

const defaultFile = "superagent.yaml"

// Defaults returns the settings of a server that was told nothing.
func Defaults() Server {
	return Server{
		DataDir:      "./data",
		HTTP:         HTTP{Addr: "127.0.0.1:8080"},
		Gateway:      Gateway{Addr: "127.0.0.1:7443"},
		Temporal:     Temporal{Namespace: "default", Port: 7233, UIPort: 8233, HistoryEvents: 2000},
		Model:        Model{ContextTokens: 128_000, Queue: "llm", MaxCalls: 32},
		Budgets:      defaultBudgets(),
		Watchdog:     Watchdog{Interval: time.Minute},
		Progress:     Progress{After: 10 * time.Second},
		Timezone:     localZone(),
		LocalMachine: Machine{Mode: Sandbox, MaxJobs: 8},
		Log:          Log{Level: "info", Format: "text"},
		Shutdown:     Shutdown{Grace: 20 * time.Second},
		Retention:    Retention{TranscriptDays: 90, MessageDays: 365},
	}
}

// localZone names this computer's time zone, which package time does not.
func localZone() string {
	link, _ := os.Readlink("/etc/localtime")
	_, name, _ := strings.Cut(link, "zoneinfo/")
	name = cmp.Or(os.Getenv("TZ"), name)
	if _, err := time.LoadLocation(name); err != nil || name == "" {
		return "UTC"
	}
	return name
}

// AddFlags adds the flags that Load reads.
func AddFlags(flags *pflag.FlagSet) {
	flags.String("data-dir", "", "folder for the store and the embedded Temporal (default ./data)")
	flags.String("addr", "", "address of the API and the webhooks (default 127.0.0.1:8080)")
	flags.String("repo", "", "a repository for the machine local to work in")
}

// Load reads the settings: a flag first, then a variable, then the file, then the default.
func Load(file string, flags *pflag.FlagSet) (Server, error) {
	if _, err := os.Stat(defaultFile); file == "" && err == nil {
		file = defaultFile
	}
	s := Defaults()
	v, err := sources(reflect.TypeOf(s), serverEnv, file, "data_dir", "local_machine.roots",
		"local_machine.workspace", "gateway.cert_file", "gateway.key_file")
	if err != nil {
		return s, err
	}
	if err := strayVariables(reflect.TypeOf(s)); err != nil {
		return s, err
	}
	if v, s.ValueFiles, err = withFiles(v, reflect.TypeOf(s), filepath.Dir(file)); err != nil {
		return s, err
	}
	var repo []string
	if flags != nil {
		flags.Visit(func(f *pflag.Flag) {
			switch value := f.Value.String(); f.Name {
			case "data-dir":
				v.Set("data_dir", value)
			case "addr":
				v.Set("http.addr", value)
			case "repo":
				repo = []string{value}
			}
		})
	}
	if err := decode(v, &s); err != nil {
		return s, err
	}
	s.given = slices.DeleteFunc(v.AllKeys(), func(key string) bool { return !v.IsSet(key) })
	s.File = resolve(".", file)
	s.DataDir = resolve(".", cmp.Or(s.DataDir, Defaults().DataDir))
	s.LocalMachine.Roots = append(repo, s.LocalMachine.Roots...)
	s.LocalMachine.complete(s.DataDir)
	s.completeModels()
	return s, s.check()
}
