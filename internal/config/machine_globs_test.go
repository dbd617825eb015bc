package config

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAGlobThatCouldMatchNothingIsRefused(t *testing.T) {
	problemsOf := func(hide, copied string) (p problems) {
		m := Machine{
			Mode: Open, MaxJobs: 1, Hide: []string{hide}, Repos: []Repo{{Name: "acme/app", Copy: []string{copied}}},
		}
		m.check(&p, "")
		return p
	}
	assert.Empty(t, problemsOf("/srv/keys", "**/*.{json,yaml}"))
	assert.Contains(t, fmt.Sprint(problemsOf("/srv/*.pem", ".env")), "is a pattern")
	for _, glob := range []string{"", "*.{json", "../.env", "/srv/.env", "!*.key", ":!*.key"} {
		assert.Contains(t, fmt.Sprint(problemsOf("/srv/keys", glob)), "is not a glob within the checkout", glob)
	}
}
