package config

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestFeishuSettingsNameEveryMistake(t *testing.T) {
	var p problems
	new(Feishu).check(&p, nil)
	lark := Feishu{AppID: "cli_a1", AppSecret: "hush", APIURL: "https://open.larksuite.com/"}
	lark.check(&p, []Person{{Name: "ana", Feishu: "ou_1"}, {Name: "ben"}})
	require.Empty(t, p)
	assert.Equal(t, "https://open.larksuite.com", lark.APIURL)

	for want, settings := range map[string]Feishu{
		"feishu.app_id: it is needed":          {AppSecret: "hush"},
		"feishu.app_id: an app's id":           {AppID: "hush", AppSecret: "cli_a1"},
		"feishu.app_secret: it is needed":      {AppID: "cli_a1"},
		"feishu.api_url: it must start":        {APIURL: "open.larksuite.com"},
		"feishu.api_url: leave out /open-apis": {APIURL: "https://open.feishu.cn/open-apis/"},
	} {
		p = nil
		settings.check(&p, nil)
		require.Len(t, p, 1, want)
		assert.ErrorContains(t, p[0], want)
		assert.NotContains(t, p[0].Error(), "hush")
	}

	p = nil
	lark.check(&p, []Person{{Name: "ana"}, {Name: "ben", Feishu: "Ben Li"}})
	assert.ErrorContains(t, errors.Join(p...), `people[1].feishu: "Ben Li" is not an open id`)
}
