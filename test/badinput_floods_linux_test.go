package test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	kt "github.com/topicgate/topicgate/internal/kafkatest"
)

// crowd offers data on many connections at once.
func (tr *trial) crowd(size int, data []byte) []*kt.Client {
	clients := make([]*kt.Client, size)
	for i := range clients {
		clients[i] = tr.dial()
		clients[i].Offer(data)
	}
	return clients
}

// swamp has a crowd send req, and waits until each is answered or closed.
func (tr *trial) swamp(size int, req kmsg.Request) (answered int) {
	for _, client := range tr.crowd(size, kt.Encode(req, 1)) {
		if client.NextFrame() != nil {
			answered++
		}
	}
	tr.hangUp()
	tr.expectService(100)
	return answered
}

func TestBadInputStalledInsideLargeFrames(t *testing.T) {
	survives(t, func(tr *trial) {
		tr.crowd(50, kt.Encode(kt.Produce(7, -1, make([]byte, 15<<20), dml0), 1)[:14<<20])
		tr.gate.AwaitLog("limits.buffered_bytes")
		tr.expectService(10 << 20)
	})
}

func TestBadInputPipeliningWithoutReading(t *testing.T) {
	survives(t, func(tr *trial) {
		records := make([]byte, 1<<20)
		tr.broker.HandleKey(kmsg.Fetch, func(r kt.Request) kmsg.Response {
			resp := tr.broker.Answer(r).(*kmsg.FetchResponse)
			resp.Topics[0].Partitions[0].RecordBatches = records
			return resp
		})
		forwarded, local := kt.Fetch(11, dml0), &kmsg.DeleteTopicsRequest{Version: 5, TopicNames: slices.Repeat([]string{"x"}, 100)}
		for _, req := range []kmsg.Request{forwarded, local} {
			tr.dial().Offer(bytes.Repeat(kt.Encode(req, 1), 100_000))
		}
		tr.expectService(100)
		kt.Eventually(tr, "both to be cut", func() bool { return len(tr.gate.Log.Lines("limits.write_timeout")) == 2 })
	}, "TOPICGATE_LIMITS_WRITE_TIMEOUT=1s")
}

func TestBadInputThousandsOfConnects(t *testing.T) {
	survives(t, func(tr *trial) {
		for range 2000 {
			kt.Do[*kmsg.HeartbeatResponse](tr.dial(), &kmsg.HeartbeatRequest{})
		}
		for range 1000 {
			tr.dial()
		}
		tr.gate.AwaitLog("limits.connections")
		kt.Do[*kmsg.ProduceResponse](tr.clients[0], kt.Produce(7, -1, nil, dml0))
	})
}

func TestBadInputDecodeAmplification(t *testing.T) {
	survives(t, func(tr *trial) {
		// An unknown tag of two bytes is decoded into a map.
		tagged := kmsg.MetadataRequestTopic{Topic: new(string)}
		tagged.UnknownTags.Set(1, nil)
		req := &kmsg.MetadataRequest{Version: 9, Topics: slices.Repeat([]kmsg.MetadataRequestTopic{tagged}, 32_000)}
		equal(tr, "the answers past the limit on topics", tr.swamp(100, req), 0)
	})
}

func TestBadInputRefusalsLargerThanTheirRequests(t *testing.T) {
	survives(t, func(tr *trial) {
		// The refusals wait in memory for the answer to the admitted part.
		tr.broker.Handle(func(r kt.Request) kmsg.Response {
			time.Sleep(10 * time.Millisecond)
			return tr.broker.Answer(r)
		})
		offsets := &kmsg.OffsetFetchRequest{Version: 7, Topics: []kmsg.OffsetFetchRequestTopic{{Topic: "x", Partitions: make([]int32, 16_000)}}}
		produce := kt.Produce(8, -1, nil, dml0, "x")
		produce.Topics[1].Partitions = make([]kmsg.ProduceRequestTopicPartition, 16_000)
		coordinators := &kmsg.FindCoordinatorRequest{Version: 4, CoordinatorType: 1, CoordinatorKeys: make([]string, 16_000)}
		for _, req := range []kmsg.Request{offsets, produce, coordinators} {
			equal(tr, "the answers", tr.swamp(70, req), 70)
		}
	})
}

func TestBadInputProduceOfLongNames(t *testing.T) {
	survives(t, func(tr *trial) {
		names := slices.Repeat([]string{strings.Repeat("x", 32_000)}, 500)
		equal(tr, "the answers", tr.swamp(8, kt.Produce(7, -1, nil, append(names, dml0)...)), 0)
		tr.gate.AwaitLog("limits.request_bytes")
	})
}

func TestBadInputDistinctRefusedNames(t *testing.T) {
	survives(t, func(tr *trial) {
		client, names := tr.dial(), make([]string, 500)
		for round := range 200 {
			for i := range names {
				names[i] = fmt.Sprintf("%0200d-%d", round, i)
			}
			equal(tr, "the refusals", len(kt.Do[*kmsg.MetadataResponse](client, kt.Metadata(4, names...)).Topics), len(names))
		}
	})
}

// Audit events outlive their requests, so they must keep no more than they show.
func TestBadInputPaddedSoftwareNames(t *testing.T) {
	survives(t, func(tr *trial) {
		client, padding := tr.dial(), strings.Repeat(" ", 32_000)
		for i := range 2000 {
			kt.Do[*kmsg.ApiVersionsResponse](client, &kmsg.ApiVersionsRequest{Version: 3, ClientSoftwareName: "x" + padding, ClientSoftwareVersion: padding})
			client.SendBytes(bytes.Repeat(kt.Encode(kt.Fetch(11, fmt.Sprint("name-", i)), 1), 2))
			client.NextFrame()
			client.NextFrame()
		}
	})
}
