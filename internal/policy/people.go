package policy

import (
	"slices"
	"strings"

	"superagent/internal/config"
)

// People links the handles that belong to one person.
type People []config.Person

// Handle names an account, such as "slack:U123". Only Slack's ids have a case.
func Handle(source, account string) string {
	if source != "slack" {
		account = strings.ToLower(account)
	}
	return source + ":" + account
}

// Identify returns the name of whoever owns a handle, or else the handle itself.
func (p People) Identify(handle string) string {
	for _, person := range p {
		if slices.Contains(handles(person), handle) {
			return person.Name
		}
	}
	return handle
}

// Handles returns the handles of a person whom Identify named.
func (p People) Handles(id string) []string {
	for _, person := range p {
		if person.Name == id {
			return handles(person)
		}
	}
	if strings.Contains(id, ":") {
		return []string{id}
	}
	return nil
}

func handles(p config.Person) (list []string) {
	for _, h := range [][2]string{{"slack", p.Slack}, {"github", p.GitHub}, {"mail", p.Mail}} {
		if h[1] != "" {
			list = append(list, Handle(h[0], h[1]))
		}
	}
	return list
}
