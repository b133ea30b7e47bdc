//go:build !linux

package proxy

import "net"

// These stand in for the Linux ones with what net.Conn alone can do.
type (
	socket   struct{ idleReader }
	conduits struct{}
)

func (*socket) attach(net.Conn) {}
func (*socket) stopPacing()     {}
func (*socket) hasInput() bool  { return false }
func (*socket) hungUp() bool    { return false }

func (s *socket) readIdle(conn net.Conn) (*buffer, int, error)    { return s.readStart(conn) }
func (*socket) writeSome(conn net.Conn, data []byte) (int, error) { return conn.Write(data) }

func openConduits() conduits           { return conduits{} }
func (conduits) close()                {}
func (*pipe) splice(int) (bool, error) { return false, nil }
