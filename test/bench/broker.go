//go:build linux

package main

import (
	"bufio"
	"crypto/tls"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"path/filepath"
	"sync"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/kafkatest"
)

// A client says in the correlation id how large an answer it wants: bytes of
// records from Fetch, topics in the cluster from Metadata.
const partitionsPerTopic = 10

func tlsAddress(address string) string {
	plain := netip.MustParseAddrPort(address)
	return netip.AddrPortFrom(plain.Addr(), plain.Port()+1).String()
}

func serveBroker(address, dir string) error {
	cert, err := tls.LoadX509KeyPair(filepath.Join(dir, "cert.pem"), filepath.Join(dir, "key.pem"))
	if err != nil {
		return err
	}
	secure, secureErr := tls.Listen("tcp", tlsAddress(address), &tls.Config{Certificates: []tls.Certificate{cert}})
	plain, plainErr := net.Listen("tcp", address)
	if err := errors.Join(plainErr, secureErr); err != nil {
		return err
	}
	failed := make(chan error)
	for _, listener := range []net.Listener{plain, secure} {
		b := &broker{address: listener.Addr().(*net.TCPAddr)}
		go func() {
			for {
				conn, err := listener.Accept()
				if err != nil {
					failed <- err
					return
				}
				go b.serve(conn)
			}
		}()
	}
	return <-failed
}

type broker struct {
	address *net.TCPAddr
	answers sync.Map // by the header bytes that they depend on
}

var records = make([]byte, 1<<20)

// serve writes its answers whenever it has read all that has arrived.
func (b *broker) serve(conn net.Conn) {
	defer func() { _ = conn.Close() }()
	in, out := bufio.NewReaderSize(conn, 256<<10), bufio.NewWriterSize(conn, 16<<10)
	var last [8]byte
	var answer []byte
	for {
		header, err := in.Peek(12)
		if err != nil {
			return
		}
		if id := [8]byte(header[4:]); id != last || answer == nil {
			last, answer = id, b.answer(id)
		}
		if _, err := in.Discard(4 + int(binary.BigEndian.Uint32(header))); err != nil {
			return
		}
		_, _ = out.Write(answer) // Flush reports the error
		for left := 4 + int(binary.BigEndian.Uint32(answer)) - len(answer); left > 0; left -= len(records) {
			_, _ = out.Write(records[:min(left, len(records))])
		}
		if in.Buffered() < 12 && out.Flush() != nil {
			return
		}
	}
}

// answer returns a whole frame, less the records of a Fetch.
func (b *broker) answer(id [8]byte) []byte {
	if known, ok := b.answers.Load(id); ok {
		return known.([]byte)
	}
	req, wanted := kmsg.RequestForKey(int16(binary.BigEndian.Uint16(id[:]))), int32(binary.BigEndian.Uint32(id[4:]))
	req.SetVersion(int16(binary.BigEndian.Uint16(id[2:])))
	resp := req.ResponseKind()
	switch resp := resp.(type) {
	case *kmsg.ApiVersionsResponse:
		resp.ApiKeys = []kmsg.ApiVersionsResponseApiKey{{ApiKey: 0, MaxVersion: 7}, {ApiKey: 1, MaxVersion: 11}, {ApiKey: 3, MaxVersion: 4}, {ApiKey: 18, MaxVersion: 4}}
	case *kmsg.MetadataResponse:
		resp.Brokers = []kmsg.MetadataResponseBroker{{Host: b.address.IP.String(), Port: int32(b.address.Port)}}
		for i := range wanted {
			t := kmsg.MetadataResponseTopic{Topic: new(fmt.Sprint("by-dev-rootcoord-dml_", i))}
			for p := range int32(partitionsPerTopic) {
				t.Partitions = append(t.Partitions, kmsg.MetadataResponseTopicPartition{Partition: p, Replicas: []int32{0, 1, 2}, ISR: []int32{0, 1, 2}})
			}
			resp.Topics = append(resp.Topics, t)
		}
	case *kmsg.ProduceResponse:
		resp.Topics = []kmsg.ProduceResponseTopic{{Topic: topic(0), Partitions: make([]kmsg.ProduceResponseTopicPartition, 1)}}
	case *kmsg.FetchResponse:
		resp.Topics = []kmsg.FetchResponseTopic{{Topic: topic(0), Partitions: make([]kmsg.FetchResponseTopicPartition, 1)}}
	}
	frame := kafkatest.EncodeResponse(resp, wanted)
	if resp.Key() == kmsg.Fetch.Int16() { // its last field is the length of the records
		binary.BigEndian.PutUint32(frame, uint32(len(frame)-4+int(wanted)))
		binary.BigEndian.PutUint32(frame[len(frame)-4:], uint32(wanted))
	}
	b.answers.Store(id, frame)
	return frame
}

// skipFrame reads one response and returns its size.
func skipFrame(in *bufio.Reader) (int, error) {
	header, err := in.Peek(4)
	if err != nil {
		return 0, errors.Join(io.ErrUnexpectedEOF, err)
	}
	return in.Discard(4 + int(binary.BigEndian.Uint32(header)))
}
