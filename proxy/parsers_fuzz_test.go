package proxy

import (
	"bytes"
	"reflect"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/twmb/franz-go/pkg/kbin"
	"github.com/twmb/franz-go/pkg/kmsg"

	kt "github.com/topicgate/topicgate/internal/kafkatest"
)

// FuzzProduceWalk holds the walk to kmsg. The body starts lead bytes before the
// end of a buffer, so that any field can lie across two.
func FuzzProduceWalk(f *testing.F) {
	for version := range int16(9) {
		req := kt.Produce(version, -1, []byte("records"), "one", "", "three")
		req.Topics[1].Partitions = []kmsg.ProduceRequestTopicPartition{{Partition: 7}, {Partition: -1, Records: []byte{}}}
		if version == 8 {
			req.TransactionID = kmsg.StringPtr("tx")
		}
		body := req.AppendTo(nil)
		for lead := int(version); lead < len(body); lead += 9 {
			f.Add(uint8(version), uint8(lead), body)
		}
		f.Add(uint8(version), uint8(0), body[:len(body)-1])
		f.Add(uint8(version), uint8(0), append(body, 0))
	}
	limits := Limits{Topics: 1 << 30, Partitions: 1 << 30}
	f.Fuzz(func(t *testing.T, version, lead uint8, body []byte) {
		data := append(make([]byte, bufferSize-int(lead), bufferSize+len(body)), body...)
		h := header{size: len(data), bodyAt: len(data) - len(body), version: int16(version % 9)}
		w, err := walkProduce(h, &frame{parts: slices.Collect(slices.Chunk(data, bufferSize))}, &limits)

		// kmsg forgives trailing bytes and odd negative lengths; encoding again shows both.
		req := kmsg.ProduceRequest{Version: h.version}
		exact := req.ReadFrom(body) == nil && bytes.Equal(req.AppendTo(nil), body)
		if exact != (err == nil) {
			t.Fatalf("the request is exact: %v, but the walk says: %v", exact, err)
		}
		// The start of a frame must never pass where the whole does not.
		if _, err := walkProduce(h, &frame{parts: [][]byte{data[:min(len(data), bufferSize)]}}, &limits); err == nil && !exact {
			t.Fatal("the walk passes a bad request by its start")
		}
		if !exact {
			return
		}
		if w.acks != int(req.Acks) || w.topics != len(req.Topics) || w.transactional != (req.TransactionID != nil) {
			t.Fatalf("the walk reads acks %d, %d topics and transactional %v in %+v", w.acks, w.topics, w.transactional, req)
		}
		fieldBytes := len(body)
		for _, topic := range req.Topics {
			var got, want []int32
			name := string(w.text())
			w.skipPartitions(func(index int32) { got = append(got, index) })
			for _, p := range topic.Partitions {
				want, fieldBytes = append(want, p.Partition), fieldBytes-len(p.Records)
			}
			if name != topic.Topic || !slices.Equal(got, want) {
				t.Fatalf("the walk reads %q %v, kmsg %q %v", name, got, topic.Topic, want)
			}
		}
		if w.fieldBytes != fieldBytes {
			t.Fatalf("the walk counts %d bytes beside the records, kmsg %d", w.fieldBytes, fieldBytes)
		}
	})
}

func FuzzRequestHeader(f *testing.F) {
	f.Add(kt.Encode(kt.Metadata(9), -7), uint8(0))
	f.Add(new(kmsg.RequestFormatter).AppendRequest(nil, kt.Fetch(4), 1), uint8(200))
	f.Add([]byte("GET / HTTP/1.1\r\n"), uint8(3))
	f.Add([]byte{0, 0, 0, 10, 0, 3, 0, 0, 0, 0, 0, 0, 0, 1, 'x'}, uint8(3))
	f.Add([]byte{0, 0, 0, 10, 0, 3, 0, 0, 0, 0, 0, 0, 0xff, 0xfe}, uint8(3))
	server := &Server{config: Config{Limits: DefaultLimits()}}
	f.Fuzz(func(t *testing.T, data []byte, readSize uint8) {
		s := newSession(server, kt.NewScript(data, int(readSize)+1), anyBroker)
		defer s.abort(nil)
		defer s.requests.release()
		if s.requests.await() != nil {
			return
		}
		got, err := s.readHeader()

		r := kbin.Reader{Src: data}
		want := header{size: sizeLen + int(r.Int32()), key: r.Int16(), version: r.Int16(), correlation: r.Int32()}
		idLen := int(r.Int16())
		id := string(r.Span(max(idLen, 0)))
		want.bodyAt = len(data) - len(r.Src)
		valid := r.Ok() && idLen >= -1 && want.bodyAt <= want.size && want.size-sizeLen <= s.limits.ProduceBytes
		if valid != (err == nil) || valid && (got != want || s.clientID != id || s.nullClientID != (idLen < 0)) {
			t.Fatalf("got %+v from %q and error %v, want %+v from %q and valid %v", got, s.clientID, err, want, id, valid)
		}
	})
}

// FuzzFetchMerge holds the streamed merge to one of decoded responses.
func FuzzFetchMerge(f *testing.F) {
	for version := range int16(13) {
		resp := &kmsg.FetchResponse{Version: version, ThrottleMillis: 5, Topics: each(kt.Fetch(version, "a", "b").Topics,
			func(t kmsg.FetchRequestTopic) kmsg.FetchResponseTopic { return refuseFetch(t, 0) })}
		resp.Topics[0].Partitions[0].RecordBatches = []byte("records")
		body := kt.EncodeResponse(resp, 1)[responseHeaderLen:]
		f.Add(uint8(version), uint8(version*11), uint8(version), body)
		f.Add(uint8(version), uint8(0), uint8(255), body[:3])
	}
	limits := DefaultLimits()
	f.Fuzz(func(t *testing.T, version, refused, readSize uint8, body []byte) {
		req := kt.Fetch(int16(version%13), slices.Repeat([]string{"refused"}, int(refused)+1)...)
		refusals := &kmsg.FetchResponse{Version: req.Version,
			Topics: each(req.Topics, func(t kmsg.FetchRequestTopic) kmsg.FetchResponseTopic { return refuseFetch(t, 29) })}
		original, next := kt.Resize(append(make([]byte, responseHeaderLen), body...)), []byte("the next response")
		client := kt.NewScript(nil, 1)
		responses := pipe{
			src: newEndpoint(kt.NewScript(slices.Concat(original, next), int(readSize)+1), true, &limits, nil),
			dst: newEndpoint(client, false, &limits, new(atomic.Uint64)),
		}
		defer func() { _ = responses.src.Close(); responses.release() }()
		must := func(err error) {
			if t.Helper(); err != nil {
				t.Fatal(err)
			}
		}
		merge, err := mergeIntoFetch(refusals)
		must(err)
		must(responses.await())
		err = merge(&responses, len(original))
		must(responses.flush())
		must(client.Close())
		merged := client.AwaitClose(t)

		want, undecodable := kt.ParseResponse(req, original)
		if err != nil {
			if exact := undecodable == nil && bytes.Equal(kt.EncodeResponse(want, 0), original); exact || len(merged) > 0 {
				t.Fatalf("%d bytes were written and the response is exact: %v, but: %v", len(merged), exact, err)
			}
			return
		}
		if rest, _ := responses.peek(len(next)); !bytes.Equal(rest, next) || int(int32At(merged, 0)) != len(merged)-sizeLen {
			t.Fatalf("the frames are out of step: %q, then %q", merged, rest)
		}
		if undecodable != nil {
			return
		}
		own, _ := kt.ParseResponse(req, kt.EncodeResponse(refusals, 0))
		wanted := want.(*kmsg.FetchResponse)
		wanted.Topics = append(own.(*kmsg.FetchResponse).Topics, wanted.Topics...)
		if got, err := kt.ParseResponse(req, merged); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("got %+v and error %v, want %+v", got, err, want)
		}
	})
}
