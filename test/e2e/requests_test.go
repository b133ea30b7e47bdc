package e2e

import (
	"encoding/binary"
	"hash/crc32"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/test/e2e/rig"
)

// Each request here names two partitions of every topic, to show that each gets an answer of its own.
var partitions = []int32{0, 1}

func each[In, Out any](values []In, convert func(In) Out) []Out {
	converted := make([]Out, len(values))
	for i, value := range values {
		converted[i] = convert(value)
	}
	return converted
}

func metadata(topics ...string) kmsg.Request {
	return rig.Lookup(topics...)
}

func metadataWithAllFlags(topics ...string) kmsg.Request {
	request := rig.AutoCreate(topics...)
	request.IncludeTopicAuthorizedOperations = true
	return request
}

func produce(topics ...string) kmsg.Request {
	request := kmsg.NewPtrProduceRequest()
	request.Acks = -1
	request.Topics = each(topics, func(topic string) kmsg.ProduceRequestTopic {
		return kmsg.ProduceRequestTopic{Topic: topic, Partitions: each(partitions, func(p int32) kmsg.ProduceRequestTopicPartition {
			return kmsg.ProduceRequestTopicPartition{Partition: p, Records: batchOfOne(topic)}
		})}
	})
	return request
}

func batchOfOne(value string) []byte {
	// Where the fields of a record batch start. Its length and checksum each cover all that follows them.
	const lengthAt, epochAt, checksumAt, attributesAt = 8, 12, 17, 21

	record := kmsg.Record{Value: []byte(value)}
	record.Length = int32(len(record.AppendTo(nil)) - 1)
	now := time.Now().UnixMilli()
	batch := (&kmsg.RecordBatch{
		Magic: 2, FirstTimestamp: now, MaxTimestamp: now,
		PartitionLeaderEpoch: -1, ProducerID: -1, ProducerEpoch: -1, FirstSequence: -1,
		NumRecords: 1, Records: record.AppendTo(nil),
	}).AppendTo(nil)
	binary.BigEndian.PutUint32(batch[lengthAt:], uint32(len(batch)-epochAt))
	binary.BigEndian.PutUint32(batch[checksumAt:], crc32.Checksum(batch[attributesAt:], crc32.MakeTable(crc32.Castagnoli)))
	return batch
}

func fetch(topics ...string) kmsg.Request {
	request := kmsg.NewPtrFetchRequest()
	request.SessionEpoch = -1
	request.Topics = each(topics, func(topic string) kmsg.FetchRequestTopic {
		return kmsg.FetchRequestTopic{Topic: topic, Partitions: each(partitions, func(p int32) kmsg.FetchRequestTopicPartition {
			partition := kmsg.NewFetchRequestTopicPartition()
			partition.Partition, partition.PartitionMaxBytes = p, 1<<20
			return partition
		})}
	})
	return request
}

func fetchCommitted(topics ...string) kmsg.Request {
	request := fetch(topics...).(*kmsg.FetchRequest)
	request.IsolationLevel = 1
	return request
}

func listOffsets(topics ...string) kmsg.Request {
	request := kmsg.NewPtrListOffsetsRequest()
	request.Topics = each(topics, func(topic string) kmsg.ListOffsetsRequestTopic {
		return kmsg.ListOffsetsRequestTopic{Topic: topic, Partitions: each(partitions, func(p int32) kmsg.ListOffsetsRequestTopicPartition {
			return kmsg.ListOffsetsRequestTopicPartition{Partition: p, CurrentLeaderEpoch: -1, Timestamp: -1, MaxNumOffsets: 1}
		})}
	})
	return request
}

func offsetCommit(group string) func(...string) kmsg.Request {
	return func(topics ...string) kmsg.Request {
		request := kmsg.NewPtrOffsetCommitRequest()
		request.Group = group
		request.Topics = each(topics, func(topic string) kmsg.OffsetCommitRequestTopic {
			return kmsg.OffsetCommitRequestTopic{Topic: topic, Partitions: each(partitions, func(p int32) kmsg.OffsetCommitRequestTopicPartition {
				return kmsg.OffsetCommitRequestTopicPartition{Partition: p, Offset: 1, Timestamp: -1, LeaderEpoch: -1, Metadata: new("note")}
			})}
		})
		return request
	}
}

// offsetFetch fills in the layouts from before and after v8; the version decides which is sent.
func offsetFetch(group string) func(...string) kmsg.Request {
	return func(topics ...string) kmsg.Request {
		request := kmsg.NewPtrOffsetFetchRequest()
		request.Group = group
		request.Topics = each(topics, func(topic string) kmsg.OffsetFetchRequestTopic {
			return kmsg.OffsetFetchRequestTopic{Topic: topic, Partitions: partitions}
		})
		request.Groups = []kmsg.OffsetFetchRequestGroup{{
			Group: group, MemberEpoch: -1,
			Topics: each(topics, func(topic string) kmsg.OffsetFetchRequestGroupTopic {
				return kmsg.OffsetFetchRequestGroupTopic{Topic: topic, Partitions: partitions}
			}),
		}}
		return request
	}
}

func offsetForLeaderEpoch(topics ...string) kmsg.Request {
	request := kmsg.NewPtrOffsetForLeaderEpochRequest()
	request.ReplicaID = -1
	request.Topics = each(topics, func(topic string) kmsg.OffsetForLeaderEpochRequestTopic {
		return kmsg.OffsetForLeaderEpochRequestTopic{Topic: topic, Partitions: each(partitions, func(p int32) kmsg.OffsetForLeaderEpochRequestTopicPartition {
			return kmsg.OffsetForLeaderEpochRequestTopicPartition{Partition: p, CurrentLeaderEpoch: -1}
		})}
	})
	return request
}

func describeConfigs(topics ...string) kmsg.Request {
	request := kmsg.NewPtrDescribeConfigsRequest()
	request.Resources = each(topics, func(topic string) kmsg.DescribeConfigsRequestResource {
		return kmsg.DescribeConfigsRequestResource{
			ResourceType: kmsg.ConfigResourceTypeTopic, ResourceName: topic, ConfigNames: []string{"max.message.bytes"},
		}
	})
	return request
}

func deleteTopics(topics ...string) kmsg.Request {
	request := kmsg.NewPtrDeleteTopicsRequest()
	request.TopicNames = topics
	return request
}

func deleteRecords(topics ...string) kmsg.Request {
	request := kmsg.NewPtrDeleteRecordsRequest()
	request.Topics = each(topics, func(topic string) kmsg.DeleteRecordsRequestTopic {
		return kmsg.DeleteRecordsRequestTopic{Topic: topic, Partitions: each(partitions, func(p int32) kmsg.DeleteRecordsRequestTopicPartition {
			return kmsg.DeleteRecordsRequestTopicPartition{Partition: p, Offset: -1}
		})}
	})
	return request
}

func createPartitions(topics ...string) kmsg.Request {
	request := kmsg.NewPtrCreatePartitionsRequest()
	request.Topics = each(topics, func(topic string) kmsg.CreatePartitionsRequestTopic {
		return kmsg.CreatePartitionsRequestTopic{Topic: topic, Count: int32(len(partitions)) + 1}
	})
	return request
}

func at(version int16, request kmsg.Request) kmsg.Request {
	request.SetVersion(version)
	return request
}
