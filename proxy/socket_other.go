//go:build !linux

package proxy

import "net"

// socket stands in for the Linux one with what net.Conn alone can do.
type socket struct{}

func (*socket) attach(net.Conn) {}
func (*socket) hasInput() bool  { return false }
func (*socket) hungUp() bool    { return false }

func (*socket) readIdle(conn net.Conn) (*buffer, int, error) { return readFirstByte(conn) }
