package config

import (
	"cmp"
	"net/url"
	"os"
	"slices"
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

// serves reports whether an address, in any of its forms, is the vendor's.
func (v vendor) serves(address string) bool {
	u, err := url.Parse(address)
	return err == nil && strings.HasPrefix(v.url+"/", u.Scheme+"://"+u.Host+"/")
}

// VendorKeys names the variables of vendors, for messages.
const VendorKeys = "ANTHROPIC_API_KEY, DEEPSEEK_API_KEY or OPENAI_API_KEY"

// Ready reports whether the settings name a model.
func (m Model) Ready() bool { return m.BaseURL != "" && m.Name != "" }

// Fixed reports whether the settings name a model that a choice in the console may not replace.
func (m Model) Fixed() bool { return m.Ready() && !m.incidental }

func (s *Server) completeModels() {
	// A team that names its own server must not have another role's prompts sent away on a stray key.
	chosen := slices.ContainsFunc([]Model{s.Models.Router, s.Models.Task, s.Models.Watchdog}, func(m Model) bool {
		return m.BaseURL != "" && !slices.ContainsFunc(vendors, func(v vendor) bool {
			return v.incidental && v.serves(m.BaseURL)
		})
	})
	complete := func(m *Model, strong bool) {
		*m = m.over(s.Model)
		if found := m.atVendor(strong); !found.incidental || !chosen {
			*m = found
		}
	}
	complete(&s.Models.Router, false)
	complete(&s.Models.Task, true)
	complete(&s.Models.Watchdog, false)
	if s.Models.Fallback != (Model{}) {
		complete(&s.Models.Fallback, true)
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
	m.Timeout = cmp.Or(m.Timeout, base.Timeout)
	m.MaxCalls = cmp.Or(m.MaxCalls, base.MaxCalls)
	return m
}

// atVendor fills in the vendor that m's address names or, with none, whose key is set.
func (m Model) atVendor(strong bool) Model {
	for _, v := range vendors {
		key := strings.TrimSpace(os.Getenv(v.variable))
		named := v.serves(m.BaseURL)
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
