package endpointagent

import "runtime"

// ownTemp follows a result that has left something where only the task can find it.
const ownTemp = "[This left files in a temporary folder of the sandbox's own, where no person will find them. " +
	"If one is meant for a person, put it in the task's folder, or ask to leave the sandbox.]"

// watchTemp runs a command, and then prints $1 if the files in $TMPDIR or the folders $2 are not what they were.
// It must do so inside the sandbox, whose folders go with it. Tools keep their caches deeper in $TMPDIR.
const watchTemp = `note=$1 scratch=$2; shift 2; trap : TERM
list() { find "$TMPDIR" -maxdepth 2 ! -type d; [ -z "$scratch" ] || find $scratch -xdev ! -type d; } 2>/dev/null
before=$(list); "$@"; status=$?
[ "$(list)" = "$before" ] || printf '\n%s\n' "$note"; exit $status`

// watchingTemp returns a command that says so if it leaves files in a temporary folder.
func watchingTemp(argv []string) []string {
	scratch := "/tmp /var/tmp /dev/shm"
	if runtime.GOOS == "darwin" { // where they are the host's
		scratch = ""
	}
	return append([]string{"/bin/sh", "-c", watchTemp, "sandbox", ownTemp, scratch}, argv...)
}
