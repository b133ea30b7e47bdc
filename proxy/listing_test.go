package proxy

import (
	"bytes"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"

	kt "github.com/topicgate/topicgate/internal/kafkatest"
)

// FuzzListing holds the sieve to kmsg.
func FuzzListing(f *testing.F) {
	for version := int16(noCreateVersion); version <= lastPlainMetadata; version++ {
		resp := &kmsg.MetadataResponse{Version: version, ClusterID: new("id"), AuthorizedOperations: 9,
			Brokers: []kmsg.MetadataResponseBroker{{NodeID: 1, Host: "a", Rack: new("r")}, {NodeID: 2, Host: "b"}},
			Topics:  []kmsg.MetadataResponseTopic{kt.Topic("other", 0), kt.Topic("want-1", 0), kt.Topic("", 3), kt.Topic("want-2", 29)}}
		resp.Topics[0].Partitions[0].OfflineReplicas = []int32{7, 8}
		body := resp.AppendTo(nil)
		f.Add(uint8(version), uint8(version), body)
		f.Add(uint8(version), uint8(255), body[:len(body)-3])
	}
	limits := DefaultLimits()
	wanted := func(topic string) bool { return strings.HasPrefix(topic, "want") }
	f.Fuzz(func(t *testing.T, version, readSize uint8, body []byte) {
		req := &kmsg.MetadataRequest{Version: min(max(int16(version), noCreateVersion), lastPlainMetadata)}
		original, next := kt.Resize(append(make([]byte, responseHeaderLen), body...)), []byte("the next response")
		responses := pipe{src: newEndpoint(kt.NewScript(slices.Concat(original, next), int(readSize)+1), true, &limits, nil)}
		defer func() { _ = responses.src.Close(); responses.release() }()
		if err := responses.await(); err != nil {
			t.Fatal(err)
		}
		sifted, err := siftListing(&responses, len(original), req.Version, wanted)
		want, undecodable := decodeResponse(req, original)
		if err != nil {
			if undecodable == nil {
				t.Fatalf("kmsg reads what the sieve does not: %v", err)
			}
			return
		}
		if rest, _ := responses.peek(len(next)); !bytes.Equal(rest, next) {
			t.Fatalf("the frames are out of step: %q follows", rest)
		}
		if undecodable != nil {
			return
		}
		all := want.(*kmsg.MetadataResponse)
		if all.Topics = slices.DeleteFunc(all.Topics, func(t kmsg.MetadataResponseTopic) bool { return !wanted(*t.Topic) }); len(all.Topics) == 0 {
			all.Topics = nil
		}
		if got, err := decodeResponse(req, sifted); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("got %+v and error %v, want %+v", got, err, want)
		}
	})
}
