package kafkatest

import "github.com/twmb/franz-go/pkg/kmsg"

// Metadata asks for topics as Milvus does, with auto-creation on; for all, if none are named.
func Metadata(version int16, topics ...string) *kmsg.MetadataRequest {
	req := &kmsg.MetadataRequest{Version: version, AllowAutoTopicCreation: true}
	for _, name := range topics {
		req.Topics = append(req.Topics, kmsg.MetadataRequestTopic{Topic: &name})
	}
	return req
}

// Produce writes records, which need not be valid, to partition 0 of each topic.
func Produce(version, acks int16, records []byte, topics ...string) *kmsg.ProduceRequest {
	req := &kmsg.ProduceRequest{Version: version, Acks: acks, TimeoutMillis: 1000}
	for _, name := range topics {
		req.Topics = append(req.Topics, kmsg.ProduceRequestTopic{Topic: name, Partitions: []kmsg.ProduceRequestTopicPartition{{Records: records}}})
	}
	return req
}

// Fetch reads partition 0 of each topic.
func Fetch(version int16, topics ...string) *kmsg.FetchRequest {
	req := kmsg.NewPtrFetchRequest()
	req.Version = version
	for _, name := range topics {
		req.Topics = append(req.Topics, kmsg.FetchRequestTopic{Topic: name,
			Partitions: []kmsg.FetchRequestTopicPartition{kmsg.NewFetchRequestTopicPartition()}})
	}
	return req
}

// CreateTopics asks for topics with five partitions.
func CreateTopics(version int16, topics ...string) *kmsg.CreateTopicsRequest {
	req := &kmsg.CreateTopicsRequest{Version: version, TimeoutMillis: 1000}
	for _, name := range topics {
		req.Topics = append(req.Topics, kmsg.CreateTopicsRequestTopic{Topic: name, NumPartitions: 5, ReplicationFactor: 1})
	}
	return req
}
