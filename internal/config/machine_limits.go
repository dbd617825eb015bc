package config

import "cmp"

// Limits keep jobs from taking a machine down. Zero stands for the default.
type Limits struct {
	// MemoryMB is for one job. Default: half of the computer's, and at least 2048.
	MemoryMB int `mapstructure:"memory_mb"`
	// Processes is for one job, and counts threads too.
	Processes int `mapstructure:"processes"`
	// DiskMB is how much one job may write and keep.
	DiskMB int `mapstructure:"disk_mb"`
	// CacheMB is for all caches together.
	CacheMB int `mapstructure:"cache_mb"`
}

// OrDefaults fills in what is not set, but for MemoryMB.
func (l Limits) OrDefaults() Limits {
	return Limits{l.MemoryMB, cmp.Or(l.Processes, 4096), cmp.Or(l.DiskMB, 20_000), cmp.Or(l.CacheMB, 20_000)}
}

func (l Limits) check(p *problems, prefix string) {
	// Below least not even a shell would start, and most keeps a count of bytes from overflowing.
	const least, most = 16, 1 << 30
	for i, value := range []int{l.MemoryMB, l.Processes, l.DiskMB, l.CacheMB} {
		key := prefix + "limits." + []string{"memory_mb", "processes", "disk_mb", "cache_mb"}[i]
		p.unless(value == 0 || least <= value && value <= most, key, "%d is not from %d to %d", value, least, most)
	}
}
