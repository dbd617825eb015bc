package config

import (
	"cmp"
	"errors"
	"strings"
)

// Choice is a model that was picked in the console, for the roles to which the settings give none.
type Choice struct {
	BaseURL string `json:"base_url"`
	APIKey  string `json:"api_key,omitempty"`
	// Name may be left out at a vendor that needs nothing but its key.
	Name          string `json:"name,omitempty"`
	ContextTokens int    `json:"context_tokens,omitempty"`
}

// Or returns m if it is fixed or nothing was chosen, and otherwise the choice. Tasks get a vendor's strong model.
func (m Model) Or(c Choice, strong bool) Model {
	if m.Fixed() || c.BaseURL == "" {
		return m
	}
	m.BaseURL, m.APIKey, m.Name = strings.TrimRight(c.BaseURL, "/"), c.APIKey, c.Name
	m.ContextTokens, m.incidental = cmp.Or(c.ContextTokens, m.ContextTokens), false
	return m.atVendor(strong)
}

// Check trims what was pasted, and names every mistake.
func (c *Choice) Check() error {
	var p problems
	c.BaseURL, c.APIKey, c.Name = strings.TrimSpace(c.BaseURL), strings.TrimSpace(c.APIKey), strings.TrimSpace(c.Name)
	p.unless(c.BaseURL != "", "the address", "it is needed")
	p.url("the address", c.BaseURL)
	p.unless(c.BaseURL == "" || Model{}.Or(*c, false).Name != "", "the model's name", "it is needed at this address")
	p.atLeast("the context size", cmp.Or(c.ContextTokens, 1000), 1000)
	return errors.Join(p...)
}
