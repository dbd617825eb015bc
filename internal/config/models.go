package config

import (
	"cmp"
	"os"
	"strings"
)

// vendor is a service that needs nothing but its key.
type vendor struct {
	variable, url string
	light, strong string
	// incidental marks a key that people often keep set for other programs.
	incidental bool
}

// vendors are in order: of several keys, the first is used.
var vendors = []vendor{
	{"DEEPSEEK_API_KEY", "https://api.deepseek.com", "deepseek-flash", "deepseek-v4-pro", false},
	{"OPENAI_API_KEY", "https://api.openai.com/v1", "gpt-6-luna", "gpt-6-sol", false},
	{"ANTHROPIC_API_KEY", "https://api.anthropic.com", "claude-haiku-5-5", "claude-sonnet-5-6", true},
}

// VendorKeys names the variables of vendors, for messages.
const VendorKeys = "ANTHROPIC_API_KEY, DEEPSEEK_API_KEY or OPENAI_API_KEY"

// Ready reports whether the settings name a model.
func (m Model) Ready() bool { return m.BaseURL != "" && m.Name != "" }

// Fixed reports whether the settings name a model that a choice in the console may not replace.
func (m Model) Fixed() bool { return m.Ready() && !m.incidental }

func (s *Server) completeModels() {
	s.Models.Router = s.Models.Router.over(s.Model).atVendor(false)
	s.Models.Task = s.Models.Task.over(s.Model).atVendor(true)
	s.Models.Watchdog = s.Models.Watchdog.over(s.Model).atVendor(false)
	if s.Models.Fallback != (Model{}) {
		s.Models.Fallback = s.Models.Fallback.over(s.Model).atVendor(true)
	}
}

// over fills what m leaves out from base. A key never follows m to another server.
func (m Model) over(base Model) Model {
	m.BaseURL = cmp.Or(m.BaseURL, base.BaseURL)
	if m.BaseURL == base.BaseURL {
		m.APIKey = cmp.Or(m.APIKey, base.APIKey)
	}
	m.BaseURL = strings.TrimRight(m.BaseURL, "/")
	m.Name = cmp.Or(m.Name, base.Name)
	m.Price = cmp.Or(m.Price, base.Price)
	m.ContextTokens = cmp.Or(m.ContextTokens, base.ContextTokens)
	m.MaxOutputTokens = cmp.Or(m.MaxOutputTokens, base.MaxOutputTokens)
	m.Reasoning = cmp.Or(m.Reasoning, base.Reasoning)
	m.Protocol = cmp.Or(m.Protocol, base.Protocol)
	m.Vision = cmp.Or(m.Vision, base.Vision)
	m.ForceTools = m.ForceTools || base.ForceTools
	m.Queue = cmp.Or(m.Queue, base.Queue)
	m.MaxCalls = cmp.Or(m.MaxCalls, base.MaxCalls)
	return m
}

// atVendor fills in the vendor that m's address names or, with none, whose key is set.
func (m Model) atVendor(strong bool) Model {
	for _, v := range vendors {
		key := strings.TrimSpace(os.Getenv(v.variable))
		named := strings.TrimSuffix(m.BaseURL, "/v1") == strings.TrimSuffix(v.url, "/v1")
		if named || (m.BaseURL == "" && m.APIKey == "" && key != "") {
			if strong {
				v.light = v.strong
			}
			m.incidental = v.incidental && !named
			m.BaseURL, m.APIKey, m.Name = cmp.Or(m.BaseURL, v.url), cmp.Or(m.APIKey, key), cmp.Or(m.Name, v.light)
			break
		}
	}
	return m
}
