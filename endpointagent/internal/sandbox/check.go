package sandbox

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"time"
)

// appArmorSwitch is 1 where AppArmor keeps programs with no profile from making user namespaces, as on Ubuntu 24.04.
const appArmorSwitch = "/proc/sys/kernel/apparmor_restrict_unprivileged_userns"

const appArmorAdvice = "AppArmor keeps bubblewrap from making a sandbox. Give it Ubuntu's own profile: " +
	"sudo apt install apparmor-profiles && " +
	"sudo install -m 644 /usr/share/apparmor/extra-profiles/bwrap-userns-restrict /etc/apparmor.d/ && " +
	"sudo apparmor_parser -r /etc/apparmor.d/bwrap-userns-restrict"

// Check says why this computer has no sandbox and how to mend that, if it has none.
func Check() error {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	restricted, _ := os.ReadFile(appArmorSwitch)
	return advise(trial(ctx), bytes.HasPrefix(restricted, []byte("1")))
}

func trial(ctx context.Context) error {
	loopback, err := NewLoopback(ctx)
	if err != nil {
		return err
	}
	defer loopback.Close()
	spec := Spec{Rules: []Rule{{"/tmp", Scratch}, {"/run", Hide}}, Loopback: loopback}
	out, err := loopback.command(ctx, append(spec.Wrap("/"), "/bin/sh", "-c", ":")...).CombinedOutput()
	return explain(out, err)
}

func advise(err error, appArmor bool) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, exec.ErrNotFound):
		return fmt.Errorf("%w. Install the packages bubblewrap and util-linux", err)
	case appArmor:
		return fmt.Errorf("%w. %s", err, appArmorAdvice)
	}
	return err
}

// explain puts what a program said before how it failed.
func explain(said []byte, err error) error {
	said = bytes.TrimSpace(said)
	if err != nil && len(said) > 0 {
		return fmt.Errorf("%s (%w)", said, err)
	}
	return err
}
