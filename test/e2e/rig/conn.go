package rig

import (
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kbin"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

var formatter = kmsg.NewRequestFormatter(kmsg.FormatterClientID("e2e"))

// A Conn sends requests exactly as given: unlike a client library, it picks no version, routes nothing and never retries.
type Conn struct {
	socket        net.Conn
	correlationID int32
}

// Dial connects to a broker or a gate and logs in.
func Dial(t testing.TB, addr string, user User) *Conn {
	t.Helper()
	conn, err := connect(addr, user)
	require.NoError(t, err)
	t.Cleanup(conn.close)
	return conn
}

// Do sends a request and returns its response.
func (c *Conn) Do(t testing.TB, request kmsg.Request) kmsg.Response {
	t.Helper()
	response, err := c.roundTrip(request)
	require.NoError(t, err, "%s v%d to %v", kmsg.NameForKey(request.Key()), request.GetVersion(), c.socket.RemoteAddr())
	return response
}

// Try is Do for a request that may get no response.
func (c *Conn) Try(request kmsg.Request) error {
	_, err := c.roundTrip(request)
	return err
}

// Pipeline sends all the requests before it reads the first response.
func (c *Conn) Pipeline(t testing.TB, requests ...kmsg.Request) []kmsg.Response {
	t.Helper()
	first := c.correlationID + 1
	require.NoError(t, c.send(requests...))
	responses := make([]kmsg.Response, len(requests))
	for i, request := range requests {
		var err error
		responses[i], err = c.receive(request, first+int32(i))
		require.NoError(t, err, "%s, request %d of %d", kmsg.NameForKey(request.Key()), i+1, len(requests))
	}
	return responses
}

// Versions returns the versions of an API that the peer advertises, in rising order. There must be some.
func (c *Conn) Versions(t testing.TB, key kmsg.Key) []int16 {
	t.Helper()
	var versions []int16
	for _, api := range c.Do(t, kmsg.NewPtrApiVersionsRequest()).(*kmsg.ApiVersionsResponse).ApiKeys {
		for v := api.MinVersion; api.ApiKey == key.Int16() && v <= api.MaxVersion; v++ {
			versions = append(versions, v)
		}
	}
	require.NotEmpty(t, versions, "%v does not advertise %s", c.socket.RemoteAddr(), key.Name())
	return versions
}

func connect(addr string, user User) (*Conn, error) {
	socket, err := net.DialTimeout("tcp", addr, Patience)
	if err != nil {
		return nil, err
	}
	conn := &Conn{socket: socket}
	if err := conn.logIn(user); err != nil {
		conn.close()
		return nil, fmt.Errorf("logging in to %s as %s: %w", addr, user, err)
	}
	return conn, nil
}

func (c *Conn) logIn(user User) error {
	if user == Nobody {
		return nil
	}
	response, err := c.roundTrip(&kmsg.SASLHandshakeRequest{Version: 1, Mechanism: "PLAIN"})
	if err != nil {
		return err
	}
	if err := kerr.ErrorForCode(response.(*kmsg.SASLHandshakeResponse).ErrorCode); err != nil {
		return err
	}
	token := fmt.Appendf(nil, "\x00%s\x00%s", user, user.Password())
	if response, err = c.roundTrip(&kmsg.SASLAuthenticateRequest{Version: 1, SASLAuthBytes: token}); err != nil {
		return err
	}
	return kerr.ErrorForCode(response.(*kmsg.SASLAuthenticateResponse).ErrorCode)
}

func (c *Conn) roundTrip(request kmsg.Request) (kmsg.Response, error) {
	if err := c.send(request); err != nil {
		return nil, err
	}
	return c.receive(request, c.correlationID)
}

func (c *Conn) send(requests ...kmsg.Request) error {
	if err := c.socket.SetDeadline(time.Now().Add(Patience)); err != nil {
		return err
	}
	var frames []byte
	for _, request := range requests {
		c.correlationID++
		frames = append(frames, formatter.AppendRequest(nil, request, c.correlationID)...)
	}
	_, err := c.socket.Write(frames)
	return err
}

func (c *Conn) receive(request kmsg.Request, correlationID int32) (kmsg.Response, error) {
	frame, err := c.readFrame()
	if err != nil {
		return nil, err
	}
	reader := kbin.Reader{Src: frame}
	if id := reader.Int32(); id != correlationID {
		return nil, fmt.Errorf("correlation id %d, want %d", id, correlationID)
	}
	response := request.ResponseKind()
	if response.IsFlexible() && request.Key() != kmsg.ApiVersions.Int16() {
		kmsg.SkipTags(&reader)
	}
	if err := response.ReadFrom(reader.Src); err != nil {
		return nil, err
	}
	// kmsg ignores trailing bytes, which stricter clients do not.
	if size := len(response.AppendTo(nil)); size != len(reader.Src) {
		return nil, fmt.Errorf("a body of %d bytes holds a response of %d", len(reader.Src), size)
	}
	return response, nil
}

func (c *Conn) readFrame() ([]byte, error) {
	var size uint32
	if err := binary.Read(c.socket, binary.BigEndian, &size); err != nil {
		return nil, err
	}
	frame := make([]byte, size)
	_, err := io.ReadFull(c.socket, frame)
	return frame, err
}

func (c *Conn) close() { _ = c.socket.Close() }
