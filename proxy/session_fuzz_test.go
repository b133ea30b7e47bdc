package proxy_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"net"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/sasl/scram"

	kt "github.com/topicgate/topicgate/internal/kafkatest"
	"github.com/topicgate/topicgate/proxy"
)

const ownHost = "gate.invalid"

// inMemory keeps a gate off the network: its clients come from bootstrap, and
// every address leads to dial.
func inMemory(bootstrap net.Listener, dial func(context.Context, string, string) (net.Conn, error)) option {
	return func(c *proxy.Config) {
		c.AdvertisedHost, c.ProbeInterval, c.Dial = ownHost, time.Hour, dial
		c.Listen = func(_, address string) (net.Listener, error) {
			if address == proxy.DefaultAddress {
				return bootstrap, nil
			}
			return kt.NewMemoryListener(), nil
		}
	}
}

// converse plays input to a new gate as one client, and returns the whole
// frames that came back and the requests that arrived upstream.
func converse(t *testing.T, input []byte, readSize int, prepare func(*kt.Broker)) (responses [][]byte, upstream []kt.Request) {
	bootstrap, cluster := kt.NewMemoryListener(), kt.NewMemoryListener()
	broker := kt.NewBrokerOn(t, cluster)
	prepare(broker)
	g := launch(t, broker.Addr(), inMemory(bootstrap, cluster.Dial))
	<-g.Ready()
	client := kt.NewScript(input, readSize)
	equal(t, "the error", bootstrap.Deliver(client), nil)
	output := client.AwaitClose(t)
	g.kill()
	broker.Close()
	return wholeFrames(output), broker.TakeRequests()
}

func wholeFrames(data []byte) (frames [][]byte) {
	for len(data) >= 4 {
		size := 4 + int(binary.BigEndian.Uint32(data))
		if size > len(data) {
			break
		}
		frames, data = append(frames, data[:size]), data[size:]
	}
	return frames
}

// eachStruct visits a message and every entry of its lists.
func eachStruct(message any, visit func(reflect.Value)) {
	var walk func(reflect.Value)
	walk = func(v reflect.Value) {
		visit(v)
		for _, field := range v.Fields() {
			if field.Kind() == reflect.Slice && field.Type().Elem().Kind() == reflect.Struct {
				for _, entry := range field.Seq2() {
					walk(entry)
				}
			}
		}
	}
	walk(reflect.ValueOf(message).Elem())
}

// texts returns what a message holds in fields of the given names.
func texts(message any, names ...string) (found []string) {
	eachStruct(message, func(v reflect.Value) {
		for _, name := range names {
			if field := reflect.Indirect(v.FieldByName(name)); field.Kind() == reflect.String {
				found = append(found, field.String())
			}
		}
	})
	return found
}

// checkResponse holds a response to the guarantee: it has no real address, and
// no topic outside the policy but those that req itself named.
func checkResponse(t *testing.T, req kmsg.Request, resp kmsg.Response) {
	for _, host := range texts(resp, "Host") {
		if host != ownHost && host != "" {
			t.Errorf("the address %q reached the client in %+v", host, resp)
		}
	}
	rules, asked := milvusPolicy(t), texts(req, "Topic")
	if deletion, ok := req.(*kmsg.DeleteTopicsRequest); ok {
		asked = deletion.TopicNames
	}
	for _, topic := range texts(resp, "Topic") {
		if !rules.Allows(topic) && !slices.Contains(asked, topic) {
			t.Errorf("the topic %q reached the client in %+v", topic, resp)
		}
	}
}

// FuzzSession checks the guarantee, and the order of responses, on any bytes from a client.
func FuzzSession(f *testing.F) {
	mixed := slices.Concat(kt.Encode(kt.Produce(7, 0, []byte("x"), dml0), 1), kt.Encode(kt.Fetch(12, forbidden, dml0), 2),
		kt.Encode(kt.Produce(3, 1, []byte("y"), dml1, forbidden), 3), kt.Encode(kt.Metadata(0), 4), kt.Encode(kt.Metadata(1, dml1, forbidden), 5))
	f.Add(mixed, uint8(0))
	f.Add(mixed, uint8(255))
	for key := range int16(kmsg.MaxKey + 1) {
		if known := kmsg.RequestForKey(key); known != nil && key <= kmsg.DescribeCluster.Int16() {
			for _, version := range []int16{1, min(4, known.MaxVersion()), min(8, known.MaxVersion())} {
				allowed, _ := populatedRequest(key, version, "")
				refused, _ := populatedRequest(key, version, kmsg.NameForKey(key)+".Topics.Topic")
				f.Add(slices.Concat(kt.Encode(allowed, 1), kt.Encode(refused, 2)), uint8(key))
			}
		}
	}
	f.Fuzz(func(t *testing.T, input []byte, readSize uint8) {
		responses, upstream := converse(t, input, int(readSize)+1, provision)
		rules := milvusPolicy(t)
		for _, arrived := range upstream {
			if changesTopics(arrived) {
				t.Fatalf("a request that can change topics arrived upstream: %q", arrived.Frame)
			}
			for _, topic := range texts(arrived.Request, "Topic", "ResourceName") {
				equal(t, "that the policy allows "+topic+", which arrived upstream,", rules.Allows(topic), true)
			}
		}

		for _, frame := range wholeFrames(input) {
			if len(responses) == 0 {
				return
			}
			req, _ := kt.ParseRequest(frame)
			if produce, ok := req.Request.(*kmsg.ProduceRequest); ok && produce.Acks == 0 {
				continue
			}
			if !bytes.Equal(responses[0][4:8], frame[8:12]) {
				t.Fatalf("%q is answered with %q", frame, responses[0])
			}
			if req.Request != nil && req.Key() != kmsg.ApiVersions.Int16() { // which may be answered in v0
				resp, err := kt.ParseResponse(req, responses[0])
				equal(t, "the error in decoding a response", err, nil)
				checkResponse(t, req.Request, resp)
			}
			responses = responses[1:]
		}
		equal(t, "responses to no request", len(responses), 0)
	})
}

// FuzzBrokerResponse answers a request with any bytes.
func FuzzBrokerResponse(f *testing.F) {
	// The responses to the first of these are filtered; to the others they hold what the broker repeats.
	filtered := []kmsg.Request{
		kt.Metadata(0), kt.Metadata(9), kt.Metadata(5, dml0, forbidden), kt.CreateTopics(5, dml0),
		&kmsg.FindCoordinatorRequest{Version: 2}, &kmsg.FindCoordinatorRequest{Version: 4},
		&kmsg.OffsetFetchRequest{Version: 7}, &kmsg.OffsetFetchRequest{Version: 9}, &kmsg.ApiVersionsRequest{Version: 3},
	}
	requests := append(slices.Clone(filtered), kt.Produce(8, -1, nil, dml0), kt.Produce(8, -1, nil, dml0, forbidden), kt.Fetch(12, dml0, forbidden))
	for i, req := range requests {
		switch req.(type) {
		case *kmsg.CreateTopicsRequest:
			req = kt.Metadata(4)
		case *kmsg.MetadataRequest:
			req = kt.Metadata(max(4, req.GetVersion()))
		}
		for _, text := range []string{marker, dml0} {
			resp := req.ResponseKind()
			populate(resp, func(string) string { return text })
			resp.SetVersion(req.GetVersion())
			f.Add(uint8(i), true, kt.EncodeResponse(resp, 1)[8:])
			f.Add(uint8(i), false, append(kt.EncodeResponse(resp, 1), kt.EncodeResponse(resp, 1)...))
		}
		f.Add(uint8(i), false, []byte("HTTP/1.1 400"))
	}
	f.Fuzz(func(t *testing.T, pick uint8, framed bool, answer []byte) {
		i := int(pick) % len(requests)
		if framed {
			answer = kt.Resize(append([]byte{0, 0, 0, 0, 0, 0, 0, 1}, answer...))
		}
		responses, _ := converse(t, kt.Encode(requests[i], 1), 1<<16, func(broker *kt.Broker) {
			broker.Handle(func(r kt.Request) kmsg.Response {
				if r.FromProxy() {
					return broker.Answer(r)
				}
				_, _ = r.Conn.Write(answer)
				_ = r.Conn.Close()
				return nil
			})
		})
		for n, frame := range responses {
			if n > 0 || !bytes.Equal(frame[4:8], []byte{0, 0, 0, 1}) {
				t.Fatalf("%q answers no request", frame)
			}
			if i < len(filtered) && requests[i].Key() != kmsg.ApiVersions.Int16() {
				resp, err := kt.ParseResponse(requests[i], frame)
				equal(t, "the error in decoding the response", err, nil)
				checkResponse(t, requests[i], resp)
			}
		}
	})
}

// FuzzBrokerGreeting gives the proxy's own login and discovery any bytes: it
// must become ready, or say why not.
func FuzzBrokerGreeting(f *testing.F) {
	greeting := func(responses ...kmsg.Response) (data []byte) {
		for _, resp := range responses {
			data = append(data, kt.EncodeResponse(resp, 0)...)
		}
		return data
	}
	versions := &kmsg.ApiVersionsResponse{ApiKeys: []kmsg.ApiVersionsResponseApiKey{{ApiKey: 3, MaxVersion: 9}, {ApiKey: 17, MaxVersion: 1}, {ApiKey: 36, MaxVersion: 1}}}
	handshake, accepted := &kmsg.SASLHandshakeResponse{}, &kmsg.SASLAuthenticateResponse{Version: 1, SessionLifetimeMillis: 1 << 62}
	cluster := &kmsg.MetadataResponse{Version: 4, Brokers: []kmsg.MetadataResponseBroker{{NodeID: 1<<31 - 1, Host: "kafka.invalid", Port: -1}}}
	f.Add(uint8(0), greeting(versions, cluster))
	f.Add(uint8(1), greeting(versions, handshake, accepted, cluster))
	f.Add(uint8(2), greeting(versions, handshake, &kmsg.SASLAuthenticateResponse{Version: 1, SASLAuthBytes: []byte("r=x,s=eA==,i=1")}))
	f.Add(uint8(0), []byte{0x15, 3, 3, 0, 2, 2, 80})
	logins := []option{enforceMode, ownLogin, func(c *proxy.Config) { c.SASL = scram.Auth{User: "milvus", Pass: password}.AsSha256Mechanism() }}
	f.Fuzz(func(t *testing.T, login uint8, data []byte) {
		broker := kt.NewScript(data, 1<<16)
		var first sync.Once
		g := launch(t, "kafka.invalid:1", logins[int(login)%len(logins)], inMemory(kt.NewMemoryListener(),
			func(ctx context.Context, network, address string) (conn net.Conn, err error) {
				if first.Do(func() { conn = broker }); conn == nil {
					return dialForever(ctx, network, address)
				}
				return conn, nil
			}))
		broker.AwaitClose(t)
		kt.Eventually(t, "readiness or a reason", func() bool { return g.isReady() || len(g.warnings()) > 0 })
		equal(t, "that the password is logged", strings.Contains(strings.Join(g.warnings(), ""), password) && !bytes.Contains(data, []byte(password)), false)
	})
}
