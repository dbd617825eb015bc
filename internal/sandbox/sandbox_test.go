package sandbox

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTheNearestRuleApplies(t *testing.T) {
	var s Spec
	s.Add(Write, "/home/ana/work/task")
	s.Add(Read, "/home/ana/work")
	s.Add(Hide, "/home/ana", "/home/ana/work")
	for path, want := range map[string]Access{"/usr": Read, "/home/anabel": Read, "/home/ana/work/tasks": Hide, "/home/ana/work/task/a": Write} {
		assert.Equal(t, want, s.Access(path), path)
	}
	assert.Equal(t, []Rule{{"/home/ana", Hide}, {"/home/ana/work/task", Write}}, s.ordered())
}

func TestNoPathIsWrittenIntoASeatbeltProfile(t *testing.T) {
	const odd = `/a") (allow default) ("`
	argv := Spec{Rules: []Rule{{odd, Write}}}.seatbelt()
	profile := argv[len(argv)-2]
	assert.Contains(t, argv, "P1="+odd)
	assert.NotContains(t, profile, "allow default")
	assert.NotContains(t, profile, "network")
	assert.Equal(t, strings.Count(profile, "("), strings.Count(profile, ")"))
}
