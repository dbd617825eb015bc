package extract

import (
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/metrics"
	"syscall"
	"time"

	"superagent/internal/extract/doctype"
)

const (
	// readFlag makes any program that links this package a reader: a file in, and its text out.
	readFlag = "--read-document"
	// These are the exit codes of a reader that has written why it stopped. A panic's is 2.
	refused, foundNone = 3, 4
	maxMemory          = 768 << 20
)

// A library's own errors can quote the file, so only fixed words leave a reader.
var errHuge = errors.New("it is too large once it is unpacked")

func init() {
	if len(os.Args) != 3 || os.Args[1] != readFlag {
		return
	}
	// This ends a reader that loops after its parent has died.
	_ = syscall.Setrlimit(syscall.RLIMIT_CPU, &syscall.Rlimit{Cur: 120, Max: 120})
	go watchMemory()
	exit(read(os.Args[2], os.Stdin, os.Stdout))
}

func read(kind string, in io.Reader, out io.Writer) error {
	data, err := io.ReadAll(in)
	if err != nil {
		return err
	}
	if kind == doctype.PDF {
		return readPDF(data, out)
	}
	file, err := openOffice(data)
	if err != nil {
		return err
	}
	if kind == doctype.Word {
		return readWord(file, out)
	}
	return readExcel(file, out)
}

func exit(err error) {
	if err == nil {
		os.Exit(0)
	}
	fmt.Fprint(os.Stderr, err)
	if !Partial(err) {
		os.Exit(foundNone)
	}
	os.Exit(refused)
}

// watchMemory measures, since no limit of the kernel's suits Go on both Linux and macOS.
func watchMemory() {
	used := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	for range time.Tick(10 * time.Millisecond) {
		metrics.Read(used)
		if used[0].Value.Uint64()-used[1].Value.Uint64() > maxMemory {
			exit(errHuge)
		}
	}
}
