package sandbox

import (
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
)

// These match how programs complain. Most complaints have other causes too, so what they name is checked.
var (
	readOnly  = regexp.MustCompile(`(?i)read-only file ?system|\bEROFS\b|device or resource busy`)
	privilege = regexp.MustCompile(`(?i)no new privileges`)
	forbidden = regexp.MustCompile(`(?i)operation not permitted|\bEPERM\b`)
	unseen    = regexp.MustCompile(
		`(?i)no such file|not found|not exist|nonexistent|denied|can(no|')t|could(n't| not)|unable to|ENOENT|EACCES`)
	noRoute = regexp.MustCompile(`(?i)network is unreachable|resolve host|name ` +
		`resolution|\b(ENETUNREACH|EAI_AGAIN|ENOTFOUND)\b|lookup \S+ on \S+:53`)
	noListener = regexp.MustCompile(`(?i)connection refused|(failed to|couldn't|could not|can't) connect|ECONNREFUSED`)

	portNumber = regexp.MustCompile(`(?::|port )(\d{2,5})\b`)
	// A path is a word, or all that stands between quotes or colons.
	pathForms = []*regexp.Regexp{regexp.MustCompile("[^\\s:'\"‘’`(),]+"), regexp.MustCompile("[^:'\"‘’`]+")}
)

// longestComplaint keeps data that happens to hold such words from being taken for one.
const longestComplaint = 1000

// Stopped says whether the output of a command, which ran in dir, shows something that the sandbox kept it from.
// One that did not fail may have hidden a failure in a pipe, but needs a path as proof.
func (s Spec) Stopped(dir, output string, failed bool) bool {
	for line := range strings.Lines(output) {
		if len(line) <= longestComplaint && (s.blockedPath(dir, line) || failed && s.blockedAction(line)) {
			return true
		}
	}
	return false
}

func (s Spec) blockedPath(dir, line string) bool {
	unwritable := readOnly.MatchString(line) || runtime.GOOS == "darwin" && forbidden.MatchString(line)
	if !unwritable && !unseen.MatchString(line) {
		return false
	}
	return slices.ContainsFunc(pathsIn(dir, line), func(path string) bool {
		access := s.Access(path)
		return unwritable && access != Write && access != Scratch || s.conceals(path) || s.conceals(filepath.Dir(path))
	})
}

func (s Spec) blockedAction(line string) bool {
	switch {
	case readOnly.MatchString(line), privilege.MatchString(line):
		return true
	case forbidden.MatchString(line): // on Linux, only root has lost any rights
		return runtime.GOOS == "darwin" || os.Getuid() == 0
	case noListener.MatchString(line):
		listening := hostPorts()
		for _, found := range portNumber.FindAllStringSubmatch(line, -1) {
			if n, _ := strconv.Atoi(found[1]); slices.Contains(listening, n) {
				return true
			}
		}
	}
	return noRoute.MatchString(line)
}

// conceals says whether the host has something at a path, and the sandbox nothing.
func (s Spec) conceals(path string) bool {
	rule := nearest(s.Rules, path)
	if _, err := os.Lstat(path); err != nil || rule.Access != Hide && (rule.Access != Scratch || rule.Path == path) {
		return false
	}
	return !slices.ContainsFunc(s.Rules, func(r Rule) bool {
		return r.Access != Hide && strings.HasPrefix(r.Path, path+"/")
	})
}

// pathsIn returns whatever in a line could be a path, with its links followed.
func pathsIn(dir, line string) (paths []string) {
	for _, form := range pathForms {
		for _, name := range form.FindAllString(line, -1) {
			path := filepath.Clean(strings.TrimRight(strings.TrimSpace(name), "."))
			if !filepath.IsAbs(path) {
				path = filepath.Join(dir, path)
			}
			if resolved, err := filepath.EvalSymlinks(path); err == nil {
				path = resolved
			}
			paths = append(paths, path)
		}
	}
	return paths
}

var listeningSocket = regexp.MustCompile(`(?m)^\s*\d+: \w+:(\w+) \S+ 0A `)

// hostPorts are those on which a Linux host listens. A sandbox has a localhost of its own.
func hostPorts() (ports []int) {
	for _, name := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
		table, _ := os.ReadFile(name)
		for _, found := range listeningSocket.FindAllSubmatch(table, -1) {
			n, _ := strconv.ParseInt(string(found[1]), 16, 32)
			ports = append(ports, int(n))
		}
	}
	return ports
}
