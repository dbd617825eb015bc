package console

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"superagent/internal/config"
	"superagent/internal/console/access"
	"superagent/internal/console/api"
	"superagent/internal/policy/prompts"
	"superagent/internal/work"
)

// prompt is one of the prompts in force.
type prompt struct {
	Name, Purpose, Text string
	// Own is set when it replaces the built-in one.
	Own     bool
	Version int
	// in finds its place in a policy.
	in func(*config.Prompts) *string
}

func promptsOf(p api.Policy) []prompt {
	list := []prompt{
		{
			Name: "Router", Purpose: "How it listens, answers and hands out work",
			in: func(p *config.Prompts) *string { return &p.Router },
		},
		{
			Name: "Task", Purpose: "How it does one piece of work",
			in: func(p *config.Prompts) *string { return &p.Task },
		},
		{
			Name: "Chat", Purpose: "How it writes in Slack and here",
			in: func(p *config.Prompts) *string { return &p.Chat },
		},
		{
			Name: "GitHub", Purpose: "How it writes on issues and pull requests",
			in: func(p *config.Prompts) *string { return &p.GitHub },
		},
		{Name: "Mail", Purpose: "How it writes mail", in: func(p *config.Prompts) *string { return &p.Email }},
	}
	inForce := prompts.InForce(p.Policy.Prompts)
	for i, one := range list {
		list[i].Text, list[i].Own, list[i].Version = *one.in(&inForce), *one.in(&p.Policy.Prompts) != "", p.Version
	}
	return list
}

func promptNamed(p api.Policy, name string) (prompt, error) {
	for _, one := range promptsOf(p) {
		if one.Name == name {
			return one, nil
		}
	}
	return prompt{}, fmt.Errorf("%w: there is no prompt named %q", access.ErrNotFound, name)
}

type policyView struct {
	Current api.Policy
	Prompts []prompt
}

func policyPage(d *access.Viewer, _ request) (policyView, error) {
	p := d.Policy()
	return policyView{p, promptsOf(p)}, nil
}

func promptPage(d *access.Viewer, r request) (prompt, error) {
	return promptNamed(d.Policy(), r.query("name"))
}

// ruleView is a rule to edit. One with no name is new.
type ruleView struct {
	config.Rule
	Version int
	Done    api.Actions
}

func rulePage(d *access.Viewer, r request) (ruleView, error) {
	p, name := d.Policy(), r.query("name")
	rule, found := p.Policy.Rule(name)
	switch {
	case name == "":
		rule.Mode = config.Observe
	case !found:
		return ruleView{}, fmt.Errorf("%w: there is no rule named %q", access.ErrNotFound, name)
	}
	return ruleView{rule, p.Version, d.RuleActions(name, r.page)}, nil
}

// filterRow is a filter as a form has it. A spare one has no mode.
type filterRow struct{ Source, Channel, Sender, Bot, Mode string }

type filtersView struct {
	Rows    []filterRow
	Version int
}

// filtersPage has a spare row at each end, since the first match wins.
func filtersPage(d *access.Viewer, _ request) (filtersView, error) {
	p := d.Policy()
	view := filtersView{Rows: []filterRow{{}}, Version: p.Version}
	for _, f := range p.Policy.Filters {
		row := filterRow{Source: f.Source, Channel: f.Channel, Sender: f.Sender, Mode: f.Mode}
		if f.Bot != nil {
			row.Bot = fmt.Sprint(*f.Bot)
		}
		view.Rows = append(view.Rows, row)
	}
	if len(view.Rows) > 1 {
		view.Rows = append(view.Rows, filterRow{})
	}
	return view, nil
}

// editPolicy applies a form to the version that the form was made from. The edit says what it did.
func editPolicy(
	edit func(*config.Policy, request) (what string, err error),
) func(*access.Viewer, request) (string, error) {
	return func(d *access.Viewer, r request) (string, error) {
		next := d.Policy().Policy
		base, baseErr := r.whole("base")
		what, err := edit(&next, r)
		if err = cmp.Or(baseErr, err); err == nil {
			_, err = d.ChangePolicy(api.PolicyChange{
				Base: base, Policy: next, Why: cmp.Or(strings.TrimSpace(r.field("why")), what),
			})
		}
		return "/policy", err
	}
}

func ruleForm(p *config.Policy, r request) (string, error) {
	name := strings.TrimSpace(r.field("name"))
	if r.field("remove") != "" {
		p.Rules = slices.DeleteFunc(p.Rules, func(rule config.Rule) bool { return rule.Name == name })
		return "removed the rule " + name, nil
	}
	if _, taken := p.Rule(name); taken && r.field("new") != "" {
		return "", fmt.Errorf("there is a rule named %q already", name)
	}
	maxFix, err := r.whole("max_fix")
	*p = work.WithRule(*p, config.Rule{
		Name: name, Text: strings.TrimSpace(r.field("text")),
		Mode: cmp.Or(r.field("mode"), config.Observe), Machine: strings.TrimSpace(r.field("machine")),
		Repos:       strings.Fields(strings.ReplaceAll(r.field("repos"), ",", " ")),
		Speculative: r.field("speculative") != "", MaxFix: maxFix,
	})
	return "wrote the rule " + name, err
}

// promptForm keeps no copy of a built-in prompt, which would miss its later improvements.
func promptForm(p *config.Policy, r request) (string, error) {
	builtIn, err := promptNamed(api.Policy{}, r.field("name"))
	if err != nil {
		return "", err
	}
	text := r.field("text")
	trimmed := strings.TrimSpace(text)
	if r.field("reset") != "" || trimmed == "" || trimmed == strings.TrimSpace(builtIn.Text) {
		*builtIn.in(&p.Prompts) = ""
		return "restored the " + builtIn.Name + " prompt", nil
	}
	*builtIn.in(&p.Prompts) = text
	return "edited the " + builtIn.Name + " prompt", nil
}

func filtersForm(p *config.Policy, r request) (string, error) {
	form := r.PostForm
	modes := form["mode"]
	if slices.ContainsFunc([]string{"source", "channel", "sender", "bot"}, func(name string) bool {
		return len(form[name]) != len(modes)
	}) {
		return "", errors.New("each filter needs a source, channel, sender, bot and mode")
	}
	p.Filters = nil
	for i, mode := range modes {
		f := config.Filter{
			Source: form["source"][i], Channel: strings.TrimSpace(form["channel"][i]),
			Sender: strings.TrimSpace(form["sender"][i]), Mode: mode,
		}
		if bot := form["bot"][i]; bot != "" {
			f.Bot = new(bot == "true")
		}
		switch {
		case mode == "" && f != config.Filter{}:
			return "", fmt.Errorf("row %d needs a choice of what happens", i+1)
		case mode != "" && mode != "remove":
			p.Filters = append(p.Filters, f)
		}
	}
	return "edited the filters", nil
}
