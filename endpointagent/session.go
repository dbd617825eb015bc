package endpointagent

import (
	"slices"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// stopGrace is how long a job has to clean up between SIGTERM and SIGKILL.
const stopGrace = 2 * time.Second

// endSession ends the processes of a session, whatever their groups, and then its leader.
// Only if gently is set may they clean up first.
func endSession(leader int, gently bool) {
	if leader <= 1 {
		return
	}
	var asked []int
	if gently {
		asked = followers(leader, processes())
	}
	signal(asked, syscall.SIGTERM)
	for deadline := time.Now().Add(stopGrace); len(followers(leader, asked)) > 0 && time.Now().Before(deadline); {
		time.Sleep(5 * time.Millisecond)
	}
	// One may fork as it is killed, and one that belongs to another user cannot be killed at all.
	for range 20 {
		left := followers(leader, processes())
		if len(left) == 0 {
			break
		}
		signal(left, syscall.SIGKILL)
		time.Sleep(5 * time.Millisecond)
	}
	_ = syscall.Kill(-leader, syscall.SIGKILL)
}

// followers returns those of pids that are alive in a leader's session.
func followers(leader int, pids []int) []int {
	return slices.DeleteFunc(slices.Clone(pids), func(pid int) bool {
		session, err := unix.Getsid(pid)
		return err != nil || session != leader || pid == leader || isZombie(pid)
	})
}

func signal(pids []int, sig syscall.Signal) {
	for _, pid := range pids {
		_ = syscall.Kill(pid, sig)
	}
}
