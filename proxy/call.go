package proxy

import (
	"github.com/twmb/franz-go/pkg/kmsg"
)

// A call is one request being served. Its handler does one of three things
// with it: forward it, reply to it, or ask the broker first and then reply.
// Returning an error closes the connection.
type call struct {
	*session
	header
	rules      *activeRules // one set for the whole request
	autoCreate bool
}

// decoded adapts a handler that takes its request as kmsg decodes it.
func decoded[R kmsg.Request](handle func(*call, R) error) func(*call) error {
	return func(c *call) error {
		f, err := c.takeRequest()
		if err != nil {
			return err
		}
		if err := c.roomToDecode(c.size - c.bodyAt); err != nil {
			return err
		}
		body := f.parts[0][c.bodyAt:]
		if len(f.parts) > 1 {
			body = f.appendTo(make([]byte, 0, c.size-c.bodyAt), c.bodyAt, c.size)
			c.releaseFrame()
		}
		req, err := decodeRequest(c.header, body, c.limits)
		if err != nil {
			return err
		}
		return handle(c, req.(R))
	}
}

// takeRequest waits for the whole request, and for a broker to send it to.
func (c *call) takeRequest() (*frame, error) {
	f, err := c.takeFrame(c.size)
	if err != nil {
		return nil, err
	}
	return f, c.prepareUpstream()
}

func (c *call) checkSize() error {
	limit, setting := c.limits.RequestBytes, "limits.request_bytes"
	if c.key == kmsg.Produce.Int16() {
		limit, setting = c.limits.ProduceBytes, "limits.produce_bytes"
	}
	if size := c.size - sizeLen; size > limit {
		return tooLarge("a "+kmsg.NameForKey(c.key)+" request", size, limit, setting)
	}
	return nil
}

// forward sends req upstream, and has the response streamed back unread.
func (c *call) forward(req kmsg.Request) error { return c.send(req, nil) }

func (c *call) send(req kmsg.Request, intercept interceptor) error {
	data, err := encodeRequest(c.formatter, req, c.correlation)
	if err != nil {
		return err
	}
	if err := c.expect(expectation{c.correlation, intercept}); err != nil {
		return err
	}
	return c.requests.insert(data)
}

// ask sends req upstream and returns the response, which the client does not see.
func (c *call) ask(req kmsg.Request) (kmsg.Response, error) {
	return c.askWith(req, c.send, takeResponse)
}

// askWith is ask for a caller that sends the request, or takes in the response, in its own way.
func (c *call) askWith(req kmsg.Request, send func(kmsg.Request, interceptor) error, take func(*pipe, int) ([]byte, error)) (kmsg.Response, error) {
	var data []byte
	err := send(req, func(responses *pipe, size int) (err error) {
		data, err = take(responses, size)
		return err
	})
	if err != nil {
		return nil, err
	}
	if err := c.settle(); err != nil {
		return nil, err
	}
	c.login.answered(req.Key())
	return decodeResponse(req, data)
}

// ask gives the response of an asker its type.
func ask[R kmsg.Response](asker func(kmsg.Request) (kmsg.Response, error), req kmsg.Request) (R, error) {
	resp, err := asker(req)
	typed, _ := resp.(R) // nil along with an error
	return typed, err
}

// reply answers the client, after all earlier responses.
func (c *call) reply(resp kmsg.Response) error {
	data, err := encodeResponse(resp, c.correlation)
	if err != nil {
		return err
	}
	if err := c.confirmLogin(); err != nil {
		return err
	}
	if err := c.settle(); err != nil {
		return err
	}
	return c.client.write(data)
}
