package sandbox

import (
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTheNearestRuleApplies(t *testing.T) {
	var s Spec
	s.Add(Write, "/home/ana/work/task")
	s.Add(Read, "/home/ana/work")
	s.Add(Hide, "/home/ana", "/home/ana/work")
	for path, want := range map[string]Access{
		"/usr": Read, "/home/anabel": Read, "/home/ana/work/tasks": Hide, "/home/ana/work/task/a": Write,
	} {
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
	assert.NotContains(t, profile, "(remote ip)")
	assert.Equal(t, strings.Count(profile, "("), strings.Count(profile, ")"))
}

func TestSeatbeltAllowsWhatTestRunnersNeedAndNoneOfTheOwnersServers(t *testing.T) {
	const netstat = `Active Internet connections (including servers)
Proto Recv-Q Send-Q  Local Address          Foreign Address        (state)
tcp4       0      0  192.168.1.4.50211      192.0.2.9.443          ESTABLISHED
tcp4       0      0  127.0.0.1.5432         *.*                    LISTEN
tcp46      0      0  *.4873                 *.*                    LISTEN
`
	s := Spec{Loopback: Loopback{Taken: listening(netstat)}, Ports: []int{4873}}
	s.Add(Hide, "/Users/ana")
	s.Add(Write, "/Users/ana/work/task")
	s.Add(Replace, "/repo/branch.lock")
	argv := s.seatbelt()
	profile := argv[len(argv)-2]
	for i, arg := range argv {
		if name, path, _ := strings.Cut(arg, "="); i > 0 && argv[i-1] == "-D" {
			profile = strings.ReplaceAll(profile, fmt.Sprintf("(param %q)", name), path)
		}
	}
	for _, rule := range []string{
		`(allow network-bind network-inbound (local ip "localhost:*"))`,
		`(allow network-outbound (remote ip "localhost:*"))`,
		`(deny network-outbound (remote ip "localhost:5432"))`,
		`(allow network-outbound (remote unix-socket (subpath /Users/ana/work/task)))`,
		`(allow file-read-data (literal /Users/ana))`, `(allow file-read-data (literal /Users/ana/work))`,
		`(allow file-read-data file-write* (literal /repo/branch.lock))`,
	} {
		assert.Contains(t, profile, rule)
	}
	assert.NotContains(t, profile, "unlink (literal /repo/branch.lock)")
	assert.Equal(t, 1, strings.Count(profile, "(deny network-outbound"),
		"the owner named 4873, and nothing listens on 50211")
}

func TestTheAdviceFitsWhyThereIsNoSandbox(t *testing.T) {
	blocked := errors.New("bwrap: loopback: Failed RTM_NEWADDR: Operation not permitted")
	assert.Contains(t, advise(blocked, true).Error(), "apparmor_parser -r /etc/apparmor.d/bwrap-userns-restrict")
	assert.Equal(t, blocked, advise(blocked, false))
	assert.Contains(t, advise(exec.ErrNotFound, true).Error(), "Install the packages bubblewrap")
	assert.NoError(t, advise(nil, true))
}
