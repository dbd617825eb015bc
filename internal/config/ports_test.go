package config

import (
	"net"
	"runtime"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAReservedPortGoesOnlyToOneWhoNamesIt(t *testing.T) {
	listen := func(port int) int {
		l, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:"+strconv.Itoa(port))
		require.NoError(t, err)
		defer l.Close()
		return l.Addr().(*net.TCPAddr).Port
	}
	reserved := map[int]bool{}
	for range 40 {
		port, err := ReservePort(t.Context())
		require.NoError(t, err)
		reserved[port] = true
	}
	if runtime.GOOS == "linux" { // which picks at random, and would meet about ten of them
		for range 2000 {
			require.False(t, reserved[listen(0)])
		}
	}
	for port := range reserved {
		listen(port)
	}
}
