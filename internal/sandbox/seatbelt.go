package sandbox

import (
	"fmt"
	"strings"
)

// seatbeltBase denies all but what ordinary programs need. It leaves out the
// keychain, Apple events and launchd, each of which would act for a command.
const seatbeltBase = `(version 1)
(deny default)
(allow process-exec process-fork sysctl-read file-read* ipc-posix-sem ipc-posix-shm pseudo-tty user-preference-read)
(allow signal process-info* (target same-sandbox))
(allow file-write-data file-ioctl (literal "/dev/null") (literal "/dev/zero") (literal "/dev/dtracehelper") (subpath "/dev/fd"))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo") (global-name "com.apple.system.logger")
  (global-name "com.apple.system.notification_center") (global-name "com.apple.bsd.dirhelper"))
`

const seatbeltNetwork = `(allow system-socket)
(allow network-bind network-inbound (local ip))
(allow network-outbound (remote ip) (literal "/private/var/run/mDNSResponder"))
(allow mach-lookup (global-name "com.apple.trustd.agent") (global-name "com.apple.networkd")
  (global-name "com.apple.SystemConfiguration.configd") (global-name "com.apple.SystemConfiguration.DNSConfiguration"))
`

// seatbeltRules take a path's parameter. In a profile, the last rule that matches applies.
var seatbeltRules = map[Access]string{
	Read:    `(allow file-read-data file-read-xattr (subpath %[1]s)) (deny file-write* (subpath %[1]s))`,
	Write:   `(allow file-read-data file-read-xattr file-write* (subpath %[1]s))`,
	Scratch: `(allow file-read-data file-read-xattr file-write* (subpath %[1]s))`,
	Hide:    `(deny file-read-data file-read-xattr file-write* (subpath %[1]s))`,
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
	if profile.WriteString(seatbeltBase); s.Network {
		profile.WriteString(seatbeltNetwork)
	}
	rules := s.ordered()
	for i, r := range rules {
		fmt.Fprintf(&profile, seatbeltRules[r.Access]+"\n", param(r.Path))
		for _, dir := range append(between(nearest(rules[:i], r.Path), r), r.Path) {
			fmt.Fprintf(&profile, "(deny file-write-unlink (literal %s))\n", param(dir))
		}
	}
	return append(argv, "-p", profile.String(), "--")
}
