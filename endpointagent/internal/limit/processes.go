package limit

import (
	"sync"
	"time"
)

// process is a line of the system's table.
type process struct {
	pid, parent, session, threads int
	// resident counts, in bytes, the memory that it shares with others too.
	resident int64
}

// table is read once for all the jobs that are measured at about one time.
var table struct {
	sync.Mutex
	read      time.Time
	processes []process
}

// family returns the processes of a session, and all that they have started, parents first.
func family(leader int) (found []process) {
	table.Lock()
	defer table.Unlock()
	if time.Since(table.read) > every/2 {
		table.processes, table.read = readProcesses(), time.Now()
	}
	children := map[int][]process{}
	for _, p := range table.processes {
		if p.session == leader {
			found = append(found, p)
		} else {
			children[p.parent] = append(children[p.parent], p)
		}
	}
	for i := 0; i < len(found); i++ {
		found = append(found, children[found[i].pid]...)
	}
	return found
}

func (l Limits) checkProcesses(leader int, j Job) Met {
	all := family(leader)
	room, threads, resident := int64(l.MemoryMB)<<20-inMemory(all, j.InMemory), 0, int64(0)
	for _, p := range all {
		threads, resident = threads+p.threads, resident+p.resident
	}
	if threads > l.Processes {
		return l.processes()
	}
	if resident > room { // only then is it worth the time to count shared memory once
		for _, p := range all {
			room -= p.share()
		}
	}
	if room < 0 {
		return l.memory()
	}
	return l.checkScope(scopeOf(leader))
}
