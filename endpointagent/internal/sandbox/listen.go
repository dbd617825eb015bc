package sandbox

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"syscall"
)

// listenFlag has this program open a port and hand it back, instead of doing what it usually does.
const listenFlag = "--listen-for-sandbox"

// A process with several threads cannot enter a user namespace, so Listen runs its own program again
// inside one. Answering here means that no program that can make a sandbox can forget to.
func init() {
	if len(os.Args) != 3 || os.Args[1] != listenFlag {
		return
	}
	if err := handBack(os.Args[2]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

// Listen opens a port on the Loopback for the caller, which stays outside, to serve.
func (l Loopback) Listen(ctx context.Context, addr string) (net.Listener, error) {
	if !l.Private() {
		return new(net.ListenConfig).Listen(ctx, "tcp", addr)
	}
	ours, theirs, err := socketPair()
	if err != nil {
		return nil, err
	}
	defer ours.Close()
	self, err := os.Open("/proc/self/exe") // which outlasts an upgrade of the file
	if err != nil {
		return nil, errors.Join(err, theirs.Close())
	}
	defer self.Close()
	cmd := l.command(ctx, slices.Concat(enter, []string{"/proc/self/fd/3", listenFlag, addr})...)
	cmd.Stdin, cmd.ExtraFiles[0] = theirs, self
	out, err := cmd.CombinedOutput()
	_ = theirs.Close()
	if err != nil {
		return nil, explain(out, err)
	}
	return receive(ours)
}

func socketPair() (ours, theirs *os.File, err error) {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	fds, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return nil, nil, err
	}
	syscall.CloseOnExec(fds[0])
	syscall.CloseOnExec(fds[1])
	return os.NewFile(uintptr(fds[0]), "ours"), os.NewFile(uintptr(fds[1]), "theirs"), nil
}

// handBack sends a listening socket over standard input.
func handBack(addr string) error {
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", addr)
	if err != nil {
		return err
	}
	file, err := listener.(*net.TCPListener).File()
	if err != nil {
		return err
	}
	defer file.Close()
	return syscall.Sendmsg(syscall.Stdin, []byte{0}, syscall.UnixRights(int(file.Fd())), nil, 0)
}

func receive(from *os.File) (net.Listener, error) {
	conn, err := net.FileConn(from)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	control := make([]byte, syscall.CmsgSpace(4))
	_, n, _, _, err := conn.(*net.UnixConn).ReadMsgUnix(make([]byte, 1), control)
	if err != nil {
		return nil, err
	}
	messages, err := syscall.ParseSocketControlMessage(control[:n])
	if err != nil || len(messages) != 1 {
		return nil, errors.Join(err, errors.New("no port was handed back"))
	}
	fds, err := syscall.ParseUnixRights(&messages[0])
	if err != nil {
		return nil, err
	}
	file := os.NewFile(uintptr(fds[0]), "listener")
	defer file.Close()
	return net.FileListener(file)
}
