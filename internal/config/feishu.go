package config

import (
	"fmt"
	"strings"
)

// Feishu holds the settings of that service, and of Lark.
type Feishu struct {
	AppID     string `mapstructure:"app_id"`
	AppSecret string `mapstructure:"app_secret"`
	// APIURL is empty for Feishu itself.
	APIURL string `mapstructure:"api_url"`
}

func (f *Feishu) check(p *problems, people []Person) {
	p.unless(f.AppID != "" || f.AppSecret == "", "feishu.app_id", "it is needed with app_secret")
	p.unless(f.AppID == "" || strings.HasPrefix(f.AppID, "cli_"), "feishu.app_id", "an app's id starts with cli_")
	p.unless(f.AppSecret != "" || f.AppID == "", "feishu.app_secret", "it is needed with app_id")
	f.APIURL = strings.TrimRight(f.APIURL, "/")
	p.url("feishu.api_url", f.APIURL)
	p.unless(!strings.HasSuffix(f.APIURL, "/open-apis"), "feishu.api_url",
		"leave out /open-apis, as in https://open.larksuite.com")
	for i, person := range people {
		p.unless(person.Feishu == "" || strings.HasPrefix(person.Feishu, "ou_"), fmt.Sprintf("people[%d].feishu", i),
			"%q is not an open id, which starts with ou_", person.Feishu)
	}
}

// Secrets are the values that no task may see.
func (f Feishu) Secrets() []string { return []string{f.AppSecret} }
