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
	// KeyLost is set if it was saved with a key that this data folder cannot open.
	KeyLost bool `json:"-"`
}

// Lost tells the operator what to do if the models need a key that is lost, and is otherwise empty.
func (m Models) Lost(c Choice) string {
	if !c.KeyLost || (m.Router.Fixed() && m.Task.Fixed()) {
		return ""
	}
	return "The key that was saved for " + c.BaseURL + " is not here: it stays with the data folder, and no backup " +
		"has it. Enter it again on the console's Model page, or with superagent model set --key-stdin."
}

// Or returns m if it is fixed or nothing was chosen, and otherwise the choice. Tasks get a vendor's strong model.
func (m Model) Or(c Choice, strong bool) Model {
	if m.Fixed() || c.BaseURL == "" {
		return m
	}
	if c.KeyLost { // so there is no model: a key that happens to be set must not send the prompts elsewhere
		m.BaseURL, m.APIKey, m.Name = "", "", ""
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
