package config

// Feishu holds the settings of that service.
type Feishu struct {
	AppID     string `mapstructure:"app_id"`
	AppSecret string `mapstructure:"app_secret"`
	APIURL    string `mapstructure:"api_url"`
}

func (f *Feishu) check(p *problems, people []Person) {}

// Secrets are the values that no task may see.
func (f Feishu) Secrets() []string { return []string{f.AppSecret} }
