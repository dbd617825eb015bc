package config

import (
	"context"
	"net"
	"slices"
	"strconv"
)

// StepPastBusyPorts moves each default port that is taken to the next free one.
// A port that someone chose stays, and the start fails if it is taken.
func (s *Server) StepPastBusyPorts() {
	step := func(key string, port int) int {
		for next := port; next < port+100 && !slices.Contains(s.given, key); next++ {
			if l, err := new(net.ListenConfig).Listen(context.Background(), "tcp",
				"127.0.0.1:"+strconv.Itoa(next)); err == nil {
				_ = l.Close()
				return next
			}
		}
		return port
	}
	stepAddress := func(key string, address *string) {
		host, port, _ := net.SplitHostPort(*address)
		if number, err := strconv.Atoi(port); err == nil {
			*address = net.JoinHostPort(host, strconv.Itoa(step(key, number)))
		}
	}
	stepAddress("http.addr", &s.HTTP.Addr)
	stepAddress("gateway.addr", &s.Gateway.Addr)
	s.Temporal.Port = step("temporal.port", s.Temporal.Port)
	s.Temporal.UIPort = step("temporal.ui_port", s.Temporal.UIPort)
}

// ReservePort picks a port of loopback for a server that cannot pick its own. It leaves a closed connection there:
// while that is in TIME_WAIT, the system gives the port only to one who names it.
func ReservePort(ctx context.Context) (int, error) {
	l, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return 0, err
	}
	defer l.Close()
	caller, err := new(net.Dialer).DialContext(ctx, "tcp", l.Addr().String())
	if err != nil {
		return 0, err
	}
	defer caller.Close()
	called, err := l.Accept()
	if err != nil {
		return 0, err
	}
	return l.Addr().(*net.TCPAddr).Port, called.Close()
}
