package proxy

import (
	"net"
	"testing"

	kt "github.com/topicgate/topicgate/internal/kafkatest"
)

func TestAClientWhoseBytesWaitToBeReadIsNotEvicted(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = listener.Close() }()
	client := kt.Dial(t, listener.Addr().String())
	conn, err := listener.Accept()
	if err != nil {
		t.Fatal(err)
	}
	s := newSession(new(Server), conn, anyBroker)
	client.SendBytes([]byte{1})
	kt.Eventually(t, "the input", s.client.hasInput)
	if s.evict(true); s.ctx.Err() != nil {
		t.Fatal("the client was evicted for the proxy's own delay")
	}
	if _, err := conn.Read(make([]byte, 1)); err != nil {
		t.Fatal(err)
	}
	s.evict(true)
	client.ExpectClose()
}
