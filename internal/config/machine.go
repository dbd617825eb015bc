package config

import (
	"cmp"
	"errors"
	"os"
	"reflect"
)

// Machine is a machine's own policy.
type Machine struct {
	// Roots are the folders it works in, besides its workspace.
	Roots []string `mapstructure:"roots"`
	// Workspace holds the tasks' own folders. Default: beside the data folder.
	Workspace string `mapstructure:"workspace"`
	// Allow lists who may use it besides its owner, or "everyone".
	Allow []string `mapstructure:"allow"`
	// Mode is sandbox, ask or open.
	Mode    string `mapstructure:"mode"`
	MaxJobs int    `mapstructure:"max_jobs"`
	Repos   []Repo `mapstructure:"repos"`
}

// Repo says how to make a new worktree of a repository ready for work.
type Repo struct {
	// Name is owner/name, or the name of a root's folder.
	Name string `mapstructure:"name"`
	// Setup is a shell command.
	Setup string `mapstructure:"setup"`
	// Copy lists patterns of ignored files to bring from the owner's checkout, such as .env.
	Copy []string `mapstructure:"copy"`
}

// The modes of a machine.
const (
	Sandbox = "sandbox"
	Ask     = "ask"
	Open    = "open"
)

func (m *Machine) check(p *problems, prefix string) {
	p.oneOf(prefix+"mode", &m.Mode, Sandbox, Ask, Open)
	p.atLeast(prefix+"max_jobs", m.MaxJobs, 1)
}

func (m *Machine) complete(dataDir string) {
	m.Workspace = resolve(".", cmp.Or(m.Workspace, dataDir+"-workspace"))
	for i, root := range m.Roots {
		m.Roots[i] = resolve(".", root)
	}
}

// MachineFile holds the settings of "superagent-machine".
type MachineFile struct {
	DataDir string `mapstructure:"data_dir"`
	Machine `mapstructure:",squash"`
	// Path is the file that they came from, or where it would be.
	Path string `mapstructure:"-"`
}

// LoadMachine reads a machine's own file: the one named, or else the user's, if they have one.
func LoadMachine(file string) (MachineFile, error) {
	m := MachineFile{DataDir: "~/.superagent/machine", Machine: Defaults().LocalMachine, Path: resolve(".", cmp.Or(file, "~/.superagent/machine.yaml"))}
	if _, err := os.Stat(m.Path); err == nil {
		file = m.Path
	}
	v, err := sources(reflect.TypeOf(m), machineEnv, file, "data_dir", "roots", "workspace")
	if err != nil {
		return m, err
	}
	if err := decode(v, &m); err != nil {
		return m, err
	}
	m.DataDir = resolve(".", m.DataDir)
	m.complete(m.DataDir)
	var p problems
	m.check(&p, "")
	return m, errors.Join(p...)
}
