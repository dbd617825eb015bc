package config

// Matrix holds the settings of that service.
type Matrix struct {
	URL   string `mapstructure:"url"`
	User  string `mapstructure:"user"`
	Token string `mapstructure:"token"`
}

func (m *Matrix) check(p *problems, people []Person) {}

// Secrets are the values that no task may see.
func (m Matrix) Secrets() []string { return []string{m.Token} }
