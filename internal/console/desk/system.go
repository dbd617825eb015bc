package desk

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strings"

	"superagent/internal/api"
	"superagent/internal/config"
	"superagent/internal/machine"
	"superagent/internal/store"
	"superagent/internal/work"
)

// Status says who the viewer is, and what should catch their eye.
func (d *Desk) Status() api.Status {
	status := api.Status{
		Person: d.viewer.Person, Operator: d.viewer.All, Maintainer: d.maintains(), TemporalURL: d.temporalURL(),
		Needs:  len(d.tx.OpenApprovals(d.viewer.Person)) + len(d.tx.TasksNeeding(d.viewer, d.maintains(), maxNeeds)),
		Paused: work.Paused(d.tx), HasModel: d.hasModel(), Parked: d.tx.Agent(store.Router).ParkCause,
	}
	if status.Maintainer {
		status.Incidents = len(d.tx.OpenIncidents())
	}
	return status
}

func (d *Desk) hasModel() bool {
	models := d.Models()
	return models.Router.Name != "" && models.Task.Name != ""
}

// FirstRun reports whether the viewer has nothing to do but choose a model.
func (d *Desk) FirstRun() bool {
	return d.viewer.All && !d.hasModel() && len(d.tx.Tasks(store.Latest, 1)) == 0
}

// temporalURL lists the workflows. The Temporal UI is the operator's tool.
func (d *Desk) temporalURL() string {
	if d.cfg.Temporal.UIURL == "" || !d.viewer.All {
		return ""
	}
	return strings.TrimRight(d.cfg.Temporal.UIURL, "/") + "/namespaces/" + url.PathEscape(d.cfg.Temporal.Namespace) + "/workflows"
}

// PauseAll stops all work, or starts it again.
func (d *Desk) PauseAll(paused bool) error {
	if err := only(d.maintains(), "maintainers can pause and resume all work"); err != nil {
		return err
	}
	work.PauseAll(d.tx, paused, d.viewer.Person)
	return nil
}

// Models names those in use. Only the operator sees their addresses.
func (d *Desk) Models() api.Models {
	choice, own := work.ChosenModel(d.tx), d.cfg.Models
	show := func(m config.Model) api.Model {
		address, err := url.Parse(m.BaseURL)
		switch {
		case !m.Ready():
			return api.Model{}
		case err != nil || !d.viewer.All:
			return api.Model{Name: m.Name}
		}
		return api.Model{Name: m.Name, BaseURL: address.Redacted()}
	}
	return api.Models{Router: show(own.Router.Or(choice, false)), Task: show(own.Task.Or(choice, true)), Fixed: own.Router.Fixed() && own.Task.Fixed()}
}

// ModelsToTest checks a choice, and returns the models that it would put to use.
func (d *Desk) ModelsToTest(c *config.Choice) (models []config.Model, err error) {
	if err := cmp.Or(only(d.viewer.All, "the operator can choose the model"), c.Check()); err != nil {
		return nil, err
	}
	for i, own := range []config.Model{d.cfg.Models.Router, d.cfg.Models.Task} {
		if !own.Fixed() {
			models = append(models, own.Or(*c, i == 1))
		}
	}
	if len(models) == 0 {
		return nil, errors.New("the settings name the model, and they win; change it there")
	}
	return slices.Compact(models), nil
}

// ChooseModel puts a model to use. The caller has tested it.
func (d *Desk) ChooseModel(c config.Choice) (api.Models, error) {
	if _, err := d.ModelsToTest(&c); err != nil {
		return api.Models{}, err
	}
	work.ChooseModel(d.tx, c)
	return d.Models(), nil
}

// Machines lists them all. What a colleague's own machine holds is not shown.
func (d *Desk) Machines() api.Machines {
	return api.Machines{Machines: convert(d.tx.Machines(), func(m store.Machine) api.Machine {
		p := m.Profile.V
		shown := api.Machine{
			Name: m.Name, Owner: m.Owner, Shared: m.Shared, State: string(m.State(d.tx.Now)), System: p.System, Mode: p.Mode,
			Calls: len(d.tx.CallsOn(m.Name)), Revocable: d.minds(m) && !m.Revoked && m.Name != machine.Local,
		}
		if m.Shared || d.minds(m) {
			shown.Allow, shown.Labels, shown.Repos = m.Allowed, p.Labels, p.Repos
		}
		if m.SeenAt != 0 {
			shown.SeenAt = m.SeenAt.UTC()
		}
		return shown
	})}
}

func (d *Desk) minds(m store.Machine) bool { return d.viewer.All || m.Owner == d.viewer.Person }

// AddMachine invites a computer of the viewer's own.
func (d *Desk) AddMachine(m api.NewMachine) (api.Invitation, error) {
	name, command, err := work.OwnJoinCommand(d.tx, d.viewer.Person, cmp.Or(strings.TrimSpace(m.Name), "laptop"))
	host, _, _ := net.SplitHostPort(d.tx.Mark(work.AddressMark))
	return api.Invitation{Name: name, Command: command, Loopback: net.ParseIP(host).IsLoopback()}, err
}

// RevokeMachine shuts a machine out.
func (d *Desk) RevokeMachine(name string) error {
	m, found := d.tx.FindMachine(name)
	if !found {
		return notFound("machine", name)
	}
	if err := only(d.minds(m), "its owner and the operator can revoke a machine"); err != nil {
		return err
	}
	return work.RevokeMachine(d.tx, name)
}

// Link returns a sign-in link for the viewer or, at the operator's word, for someone else.
func (d *Desk) Link(link api.Link) (_ api.Link, err error) {
	if link.Person, err = d.person(link.Person); err == nil {
		link.URL, err = work.SignInLink(d.tx, link.Person)
	}
	return link, err
}

// SignOut ends all of a person's sessions and links.
func (d *Desk) SignOut(written string) error {
	person, err := d.person(written)
	if err == nil {
		d.tx.DropPassesOf(person)
	}
	return err
}

func (d *Desk) person(written string) (string, error) {
	person := d.rules.People.Resolve(cmp.Or(written, d.viewer.Person))
	named := slices.ContainsFunc(d.rules.People, func(p config.Person) bool { return p.Name == person })
	if _, account, _ := strings.Cut(person, ":"); !named && account == "" && person != machine.Operator {
		return "", fmt.Errorf("%q is not a name from people, a Slack member id, or a handle such as github:octocat", written)
	}
	return person, only(d.viewer.All || person == d.viewer.Person, "the operator can sign others in and out")
}
