package kafkatest

import (
	"encoding/binary"
	"errors"
	"net"
	"os"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kbin"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// Patience is how long anything that should happen may take on a busy machine.
const Patience = 30 * time.Second

// Client is one connection. Its methods fail the test on an error.
type Client struct {
	net.Conn
	t    testing.TB
	sent int32
}

// Dial connects until the test ends.
func Dial(t testing.TB, address string) *Client {
	t.Helper()
	conn, err := net.DialTimeout("tcp", address, Patience)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close() })
	return &Client{Conn: conn, t: t}
}

// Encode returns the whole frame of a request from client "test".
func Encode(req kmsg.Request, correlation int32) []byte {
	return kmsg.NewRequestFormatter(kmsg.FormatterClientID("test")).AppendRequest(nil, req, correlation)
}

// SendBytes writes data as it is.
func (c *Client) SendBytes(data []byte) {
	c.t.Helper()
	_ = c.SetWriteDeadline(time.Now().Add(Patience))
	if _, err := c.Write(data); err != nil {
		c.t.Fatalf("sending: %v", err)
	}
}

// Offer writes data in the background, to a peer that may not take it all.
func (c *Client) Offer(data []byte) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		_, _ = c.Write(data)
	}()
	c.t.Cleanup(func() { _ = c.Close(); <-done })
}

// Send writes a request and returns its correlation id.
func (c *Client) Send(req kmsg.Request) int32 {
	c.t.Helper()
	c.sent++
	c.SendBytes(Encode(req, c.sent))
	return c.sent
}

// NextFrame returns the next frame, or nil if the peer closes first.
func (c *Client) NextFrame() []byte {
	c.t.Helper()
	_ = c.SetReadDeadline(time.Now().Add(Patience))
	frame, err := ReadFrame(c)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		c.t.Fatal("the peer neither answers nor closes")
	}
	if err != nil {
		return nil
	}
	return frame
}

// Receive reads the next response, which must answer req and correlation.
func (c *Client) Receive(req kmsg.Request, correlation int32) kmsg.Response {
	c.t.Helper()
	frame := c.NextFrame()
	if frame == nil {
		c.t.Fatalf("closed before the answer to %s v%d", kmsg.NameForKey(req.Key()), req.GetVersion())
	}
	if got := int32(binary.BigEndian.Uint32(frame[4:])); got != correlation {
		c.t.Fatalf("got the answer to request %d, want %d", got, correlation)
	}
	resp, err := ParseResponse(req, frame)
	if err != nil {
		c.t.Fatalf("%s v%d: %v", kmsg.NameForKey(req.Key()), req.GetVersion(), err)
	}
	return resp
}

// ParseResponse reads the whole frame that answers req.
func ParseResponse(req kmsg.Request, frame []byte) (kmsg.Response, error) {
	resp, r := req.ResponseKind(), kbin.Reader{Src: frame[8:]}
	if hasHeaderTags(resp) {
		kmsg.SkipTags(&r)
	}
	return resp, resp.ReadFrom(r.Src)
}

// Do makes one round trip.
func Do[R kmsg.Response](c *Client, req kmsg.Request) R {
	c.t.Helper()
	return c.Receive(req, c.Send(req)).(R)
}

// ExpectClose fails the test unless the peer closes without another response.
func (c *Client) ExpectClose() {
	c.t.Helper()
	if frame := c.NextFrame(); frame != nil {
		c.t.Fatalf("got a response of %d bytes, want the connection closed", len(frame))
	}
}

// Eventually waits until holds returns true.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(Patience); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}
