package sandbox

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// seatbeltBase denies all but what ordinary programs need. It leaves out the
// keychain, Apple events and launchd, each of which would act for a command.
const seatbeltBase = `(version 1)
(deny default)
(allow process-exec process-fork sysctl-read file-read* ipc-posix-sem ipc-posix-shm pseudo-tty user-preference-read)
(allow signal process-info* (target same-sandbox))
(allow file-write-data file-ioctl (literal "/dev/null") (literal "/dev/zero")
  (literal "/dev/dtracehelper") (subpath "/dev/fd"))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo") (global-name "com.apple.system.logger")
  (global-name "com.apple.system.notification_center") (global-name "com.apple.bsd.dirhelper")
  (global-name "com.apple.trustd.agent"))
(allow system-socket (socket-domain AF_UNIX))
`

const seatbeltLocalhost = `(allow network-bind network-inbound (local ip "localhost:*"))
(allow network-outbound (remote ip "localhost:*"))
`

// seatbeltSockets are for what a task can write. The host's own, such as ssh-agent's in /tmp, stay out of reach.
const seatbeltSockets = `(allow network-bind network-inbound (local unix-socket (subpath %[1]s)))
(allow network-outbound (remote unix-socket (subpath %[1]s)))
`

// seatbeltRules take a path's parameter. In a profile, the last rule that matches applies.
var seatbeltRules = map[Access]string{
	Read:    `(allow file-read-data file-read-xattr (subpath %[1]s)) (deny file-write* (subpath %[1]s))`,
	Write:   `(allow file-read-data file-read-xattr file-write* (subpath %[1]s))`,
	Scratch: `(allow file-read-data file-read-xattr file-write* (subpath %[1]s))`,
	Hide:    `(deny file-read-data file-read-xattr file-write* (subpath %[1]s))`,
	Blank:   `(deny file-read-data file-read-xattr file-read-metadata file-write* (subpath %[1]s))`,
	Replace: `(allow file-read-data file-write* (literal %[1]s))`,
	Locks: `(allow file-read-data file-read-xattr (subpath %[1]s)) (deny file-write* (subpath %[1]s))
(allow file-write* (literal (string-append %[1]s "/packed-refs.lock")))`,
}

// seatbelt passes paths as parameters, so that none is read as part of the profile.
func (s Spec) seatbelt() []string {
	argv := []string{"/usr/bin/sandbox-exec"}
	param := func(path string) string {
		name := fmt.Sprintf("P%d", len(argv))
		argv = append(argv, "-D", name+"="+path)
		return fmt.Sprintf("(param %q)", name)
	}
	var profile strings.Builder
	profile.WriteString(seatbeltBase + s.seatbeltNetwork())
	rules := s.ordered()
	for i, r := range rules {
		fmt.Fprintf(&profile, seatbeltRules[r.Access]+"\n", param(r.Path))
		if r.Access == Replace {
			continue
		}
		for _, dir := range append(between(nearest(rules[:i], r.Path), r), r.Path) {
			fmt.Fprintf(&profile, "(deny file-write-unlink (literal %s))\n", param(dir))
		}
		if r.Access == Write {
			fmt.Fprintf(&profile, seatbeltSockets, param(r.Path))
		}
	}
	for _, dir := range s.hiddenAncestors() {
		fmt.Fprintf(&profile, "(allow file-read-data (literal %s))\n", param(dir))
	}
	return append(argv, "-p", profile.String(), "--")
}

func (s Spec) seatbeltNetwork() string {
	text := seatbeltLocalhost
	for _, port := range s.Loopback.Taken {
		if !slices.Contains(s.Ports, port) {
			text += fmt.Sprintf("(deny network-outbound (remote ip \"localhost:%d\"))\n", port)
		}
	}
	return text
}

// hiddenAncestors are the hidden folders above those that can be written. Bun and others
// list each of them on the way up, so their names can be read, though nothing in them can.
func (s Spec) hiddenAncestors() (dirs []string) {
	for _, r := range s.ordered() {
		for dir := filepath.Dir(r.Path); r.Access == Write && dir != "/"; dir = filepath.Dir(dir) {
			if s.Access(dir) == Hide && !slices.Contains(dirs, dir) {
				dirs = append(dirs, dir)
			}
		}
	}
	return dirs
}

var listenLine = regexp.MustCompile(`(?m)^tcp\S*\s+\d+\s+\d+\s+\S+\.(\d+)\s.*\bLISTEN\b`)

// listening reads the ports in use from the table that macOS's netstat prints.
func listening(table string) (ports []int) {
	for _, match := range listenLine.FindAllStringSubmatch(table, -1) {
		port, _ := strconv.Atoi(match[1])
		ports = append(ports, port)
	}
	return slices.Compact(slices.Sorted(slices.Values(ports)))
}
