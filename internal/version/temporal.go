package version

import "go.temporal.io/sdk/worker"

// Temporal's SDK would otherwise name the program by hashing its file, and panic if that may
// be run but not read. Such a file is what keeps a shared machine's token from its commands.
func init() { worker.SetBinaryChecksum(String()) }
