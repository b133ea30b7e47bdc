package rig

import "github.com/twmb/franz-go/pkg/kmsg"

// The requests here have the newest version that both topicgate and Kafka 3 serve. SetVersion picks another.

// ListAll asks for the metadata of all topics.
func ListAll() *kmsg.MetadataRequest {
	request := kmsg.NewPtrMetadataRequest()
	request.Version = 9
	return request
}

// Lookup asks for the metadata of some topics, without auto-creation.
func Lookup(topics ...string) *kmsg.MetadataRequest {
	request := ListAll()
	for _, topic := range topics {
		request.Topics = append(request.Topics, kmsg.MetadataRequestTopic{Topic: &topic})
	}
	return request
}

// AutoCreate asks for the metadata of some topics as Milvus does: with auto-creation.
func AutoCreate(topics ...string) *kmsg.MetadataRequest {
	request := Lookup(topics...)
	request.AllowAutoTopicCreation = true
	return request
}

// Create asks for new topics with one replica of each partition.
func Create(partitions int32, topics ...string) *kmsg.CreateTopicsRequest {
	request := kmsg.NewPtrCreateTopicsRequest()
	request.Version = 6
	for _, topic := range topics {
		request.Topics = append(request.Topics, kmsg.CreateTopicsRequestTopic{Topic: topic, NumPartitions: partitions, ReplicationFactor: 1})
	}
	return request
}
