package rig

import (
	"errors"
	"net"
	"strconv"
	"sync"
)

// Ports lie below the ephemeral range, so no outgoing connection takes one while its server is down.
const (
	firstPort = 10000
	lastPort  = 19000
	blockSize = 10
)

// claims keeps the listeners of reservePorts from the garbage collector, which would close them.
var claims sync.Map

// reservePorts returns a base such that the ports after it, up to the next block, are free.
// It listens on the base itself for the rest of the run, which keeps other runs off the block.
func reservePorts() (int, error) {
	for base := firstPort; base < lastPort; base += blockSize {
		claim, err := net.Listen("tcp", loopback(base))
		if err != nil {
			continue
		}
		claims.Store(base, claim)
		if areFree(base+1, base+blockSize) {
			return base, nil
		}
	}
	return 0, errors.New("no free block of ports on loopback")
}

func areFree(from, to int) bool {
	for port := from; port < to; port++ {
		listener, err := net.Listen("tcp", loopback(port))
		if err != nil {
			return false
		}
		_ = listener.Close()
	}
	return true
}

func loopback(port int) string {
	return net.JoinHostPort("127.0.0.1", strconv.Itoa(port))
}
