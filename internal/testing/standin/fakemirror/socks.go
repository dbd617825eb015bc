package fakemirror

import (
	"encoding/binary"
	"io"
	"net"
	"net/http/httptest"
	"slices"
)

// SOCKS is the value for ALL_PROXY: the same proxy, which speaks SOCKS 5 and wants the password too.
func (s *Server) SOCKS() string {
	return "socks5h://" + User + ":" + Password + "@" + s.socks.Addr().String()
}

func (s *Server) listenSOCKS() {
	s.socks = httptest.NewUnstartedServer(nil).Listener
	go func() {
		for {
			conn, err := s.socks.Accept()
			if err != nil {
				return
			}
			go s.passSOCKS(conn)
		}
	}()
}

// passSOCKS follows RFC 1928 and RFC 1929. A read that fails gives zeros, which are refused.
func (s *Server) passSOCKS(conn net.Conn) {
	defer conn.Close()
	read := func(n byte) []byte {
		bytes := make([]byte, n)
		_, _ = io.ReadFull(conn, bytes)
		return bytes
	}
	field := func() string { return string(read(read(1)[0])) }
	answer := func(ok bool, yes, no []byte) bool {
		if !ok {
			yes = no
		}
		_, err := conn.Write(yes)
		return ok && err == nil
	}
	const version, byPassword, connect, byName = 5, 2, 1, 3
	reply := func(code byte) []byte { return []byte{version, code, 0, 1, 0, 0, 0, 0, 0, 0} }
	if answer(read(1)[0] == version && slices.Contains([]byte(field()), byPassword), []byte{version, byPassword},
		[]byte{version, 0xff}) &&
		answer(read(1)[0] == 1 && field() == User && field() == Password, []byte{1, 0}, []byte{1, 1}) &&
		answer(slices.Equal(read(4), []byte{version, connect, 0, byName}) && isOurs(field()) &&
			binary.BigEndian.Uint16(read(2)) == 443, reply(0), reply(2)) {
		s.splice(conn)
	}
}
