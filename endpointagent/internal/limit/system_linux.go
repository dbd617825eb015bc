package limit

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// SystemMemoryMB is how much memory the computer has.
func SystemMemoryMB() int {
	var info unix.Sysinfo_t
	_ = unix.Sysinfo(&info)                                     // which fails only for a bad address
	return int(uint64(info.Totalram) * uint64(info.Unit) >> 20) //nolint:unconvert // it is narrower on 32 bits
}

// countProcesses counts those of all users, and their threads.
func countProcesses() (n int) {
	load, _ := os.ReadFile("/proc/loadavg")
	_, total, _ := strings.Cut(string(load), "/")
	_, _ = fmt.Sscan(total, &n)
	return n
}

func readProcesses() (all []process) {
	entries, _ := os.ReadDir("/proc")
	for _, e := range entries {
		pid, err := strconv.Atoi(e.Name())
		if err != nil {
			continue
		}
		stat, _ := os.ReadFile("/proc/" + e.Name() + "/stat")
		fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
		if len(fields) < 22 {
			continue
		}
		field := func(n int) int { // as proc(5) numbers them
			value, _ := strconv.Atoi(fields[n-3])
			return value
		}
		all = append(all, process{
			pid: pid, parent: field(4), session: field(6), threads: field(20),
			resident: int64(field(24)) * int64(os.Getpagesize()),
		})
	}
	return all
}

// share is a process's part of the memory that only it and its kin can free: not that of files on disk.
func (p process) share() int64 {
	text, err := os.ReadFile(fmt.Sprintf("/proc/%d/smaps_rollup", p.pid))
	if errors.Is(err, fs.ErrPermission) {
		return p.resident
	}
	return (number(text, "Pss") - number(text, "Pss_File") + number(text, "SwapPss")) << 10
}

// written is how much a process, and the children that it has waited for, have sent to any disk.
func (p process) written() (n int64, known bool) {
	text, err := os.ReadFile(fmt.Sprintf("/proc/%d/io", p.pid))
	return number(text, "write_bytes"), err == nil
}

// number reads the line "name: 123" of a file in /proc.
func number(text []byte, name string) (n int64) {
	_, rest, _ := strings.Cut(string(text), "\n"+name+":")
	_, _ = fmt.Sscan(rest, &n)
	return n
}

// inMemory measures a sandbox's own folders, through the first of its processes that is inside.
func inMemory(all []process, folders []string) (size int64) {
	for _, dir := range folders {
		for _, p := range all {
			inside := fmt.Sprintf("/proc/%d/root%s", p.pid, dir)
			var disk unix.Statfs_t
			if device(inside) != device(dir) && unix.Statfs(inside, &disk) == nil && disk.Type == unix.TMPFS_MAGIC {
				const inode = 1 << 10
				size += int64((disk.Blocks-disk.Bfree)*uint64(disk.Bsize) + (disk.Files-disk.Ffree)*inode)
				break
			}
		}
	}
	return size
}

func changeTime(st *syscall.Stat_t) int64 { return st.Ctim.Nano() }
