package kafkatest

import (
	"net"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// NodeID is the id of a Broker.
const NodeID = 1

// Answer is the least that satisfies a client: every API is offered, every
// topic exists, every write succeeds and every read finds nothing.
func (b *Broker) Answer(r Request) kmsg.Response {
	switch resp := r.ResponseKind().(type) {
	case *kmsg.ApiVersionsResponse:
		for key := range int16(kmsg.MaxKey + 1) {
			if known := kmsg.RequestForKey(key); known != nil {
				resp.ApiKeys = append(resp.ApiKeys, kmsg.ApiVersionsResponseApiKey{ApiKey: key, MaxVersion: known.MaxVersion()})
			}
		}
		return resp
	case *kmsg.MetadataResponse:
		resp.Brokers = []kmsg.MetadataResponseBroker{b.Node(NodeID)}
		for _, t := range r.Request.(*kmsg.MetadataRequest).Topics {
			resp.Topics = append(resp.Topics, Topic(*t.Topic, 0))
		}
		return resp
	case *kmsg.ProduceResponse:
		return acknowledge(r.Request.(*kmsg.ProduceRequest), resp)
	case *kmsg.FetchResponse:
		for _, t := range r.Request.(*kmsg.FetchRequest).Topics {
			resp.Topics = append(resp.Topics, kmsg.FetchResponseTopic{Topic: t.Topic,
				Partitions: []kmsg.FetchResponseTopicPartition{kmsg.NewFetchResponseTopicPartition()}})
		}
		return resp
	default:
		return resp
	}
}

func acknowledge(req *kmsg.ProduceRequest, resp *kmsg.ProduceResponse) kmsg.Response {
	if req.Acks == 0 {
		return nil
	}
	for _, t := range req.Topics {
		resp.Topics = append(resp.Topics, kmsg.ProduceResponseTopic{Topic: t.Topic,
			Partitions: []kmsg.ProduceResponseTopicPartition{kmsg.NewProduceResponseTopicPartition()}})
	}
	return resp
}

// Node lists the broker under an id.
func (b *Broker) Node(id int32) kmsg.MetadataResponseBroker {
	addr := b.listener.Addr().(*net.TCPAddr)
	return kmsg.MetadataResponseBroker{NodeID: id, Host: addr.IP.String(), Port: int32(addr.Port)}
}

// Topic is the metadata of a topic: an error, or one partition on one replica.
func Topic(name string, code int16) kmsg.MetadataResponseTopic {
	t := kmsg.NewMetadataResponseTopic()
	if t.Topic, t.ErrorCode = &name, code; code == 0 {
		t.Partitions = []kmsg.MetadataResponseTopicPartition{{Leader: NodeID, Replicas: []int32{NodeID}, ISR: []int32{NodeID}}}
	}
	return t
}
