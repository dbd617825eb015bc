package config

// Discord holds the settings of that service.
type Discord struct {
	Token  string `mapstructure:"token"`
	APIURL string `mapstructure:"api_url"`
}

func (d *Discord) check(p *problems, people []Person) {}

// Secrets are the values that no task may see.
func (d Discord) Secrets() []string { return []string{d.Token} }
