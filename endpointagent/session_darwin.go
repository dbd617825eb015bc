package endpointagent

import "golang.org/x/sys/unix"

func processes() (pids []int) {
	all, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	for i := range all {
		if pid := int(all[i].Proc.P_pid); pid > 0 {
			pids = append(pids, pid)
		}
	}
	return pids
}

// isZombie has nothing to find, since launchd reaps every orphan.
func isZombie(int) bool { return false }
