package limit

import (
	"context"
	"io/fs"
	"path/filepath"
	"slices"
	"syscall"
	"time"
)

// leastSize is what any file counts as, since a disk can run out of files too.
const leastSize = 4 << 10

// disk follows how much a job has written. To look through its folders is slow, so that waits
// until their disks have lost enough room for the job to be over its limit.
type disk struct {
	Job
	// folders has one on each of those disks.
	folders []string
	// free is the room at the last measurement. grown is what the last look found, and lost the room lost since.
	free, grown, lost int64
}

func newDisk(j Job) *disk {
	d := &disk{Job: j}
	for _, dir := range append([]string{j.Shared}, j.Folders...) {
		same := func(other string) bool { return device(other) == device(dir) }
		if dir != "" && !slices.ContainsFunc(d.folders, same) {
			d.folders = append(d.folders, dir)
		}
	}
	d.free = d.room()
	return d
}

func (d *disk) room() (room int64) {
	for _, dir := range d.folders {
		var st syscall.Statfs_t
		if syscall.Statfs(dir, &st) == nil {
			room += int64(st.Bavail*uint64(st.Bsize)) - int64(st.Files-st.Ffree)*leastSize
		}
	}
	return room
}

func (l Limits) checkGrowth(ctx context.Context, leader int, d *disk) Met {
	most, free := int64(l.DiskMB)<<20, d.room()
	d.free, d.lost = free, d.lost+max(0, d.free-free)
	if d.lost < max(most-d.grown, most/16) {
		return Met{}
	}
	d.grown, d.lost = 0, 0
	if d.Shared != "" {
		d.grown = Size(ctx, d.Shared, d.Began)
		// The job answers for no more of it than its own processes have written.
		if own, known := writtenBy(family(leader)); known {
			d.grown = min(d.grown, own)
		}
	}
	for _, dir := range d.Folders {
		d.grown += Size(ctx, dir, d.Began)
	}
	if d.grown > most {
		return l.disk()
	}
	return Met{}
}

func writtenBy(all []process) (sum int64, known bool) {
	for _, p := range all {
		n, read := p.written()
		sum, known = sum+n, known || read
	}
	return sum, known
}

// checkFloor catches what no look through a job's folders would: files elsewhere, and many jobs together.
func (l Limits) checkFloor(folders []string) Met {
	for _, dir := range folders {
		var st syscall.Statfs_t
		if syscall.Statfs(dir, &st) != nil {
			continue
		}
		// A disk that has under a hundredth of its files left is as good as full.
		if st.Bavail*uint64(st.Bsize)>>20 < uint64(l.MinFreeMB) || l.MinFreeMB > 0 && st.Ffree < st.Files/100 {
			return l.floor()
		}
	}
	return Met{}
}

// Size is the room that is taken by those files in a folder that have changed since some time.
func Size(ctx context.Context, dir string, since time.Time) (size int64) {
	_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error {
		var st syscall.Stat_t
		if syscall.Lstat(path, &st) == nil && !time.Unix(0, changeTime(&st)).Before(since) {
			room := st.Blocks * 512
			if st.Mode&syscall.S_IFMT == syscall.S_IFREG { // its other names have their share
				room /= max(1, int64(st.Nlink))
			}
			size += max(room, leastSize)
		}
		return ctx.Err()
	})
	return size
}

func device(path string) int64 {
	var st syscall.Stat_t
	_ = syscall.Stat(path, &st)
	return int64(st.Dev)
}
