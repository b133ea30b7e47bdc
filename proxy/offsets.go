package proxy

import "github.com/twmb/franz-go/pkg/kmsg"

func (c *call) listOffsets(req *kmsg.ListOffsetsRequest) error {
	refusals := split(&req.Topics, byTopic(c, func(t kmsg.ListOffsetsRequestTopic) string { return t.Topic }, refuseListOffsets))
	return serveAdmitted(c, req, len(req.Topics), refusals,
		func(r *kmsg.ListOffsetsResponse) *[]kmsg.ListOffsetsResponseTopic { return &r.Topics })
}

func refuseListOffsets(t kmsg.ListOffsetsRequestTopic, code int16) kmsg.ListOffsetsResponseTopic {
	return kmsg.ListOffsetsResponseTopic{Topic: t.Topic, Partitions: each(t.Partitions,
		func(p kmsg.ListOffsetsRequestTopicPartition) kmsg.ListOffsetsResponseTopicPartition {
			return kmsg.ListOffsetsResponseTopicPartition{Partition: p.Partition, ErrorCode: code, Timestamp: -1, Offset: -1, LeaderEpoch: -1}
		})}
}

func (c *call) offsetForLeaderEpoch(req *kmsg.OffsetForLeaderEpochRequest) error {
	refusals := split(&req.Topics, byTopic(c, func(t kmsg.OffsetForLeaderEpochRequestTopic) string { return t.Topic }, refuseLeaderEpoch))
	return serveAdmitted(c, req, len(req.Topics), refusals,
		func(r *kmsg.OffsetForLeaderEpochResponse) *[]kmsg.OffsetForLeaderEpochResponseTopic { return &r.Topics })
}

func refuseLeaderEpoch(t kmsg.OffsetForLeaderEpochRequestTopic, code int16) kmsg.OffsetForLeaderEpochResponseTopic {
	return kmsg.OffsetForLeaderEpochResponseTopic{Topic: t.Topic, Partitions: each(t.Partitions,
		func(p kmsg.OffsetForLeaderEpochRequestTopicPartition) kmsg.OffsetForLeaderEpochResponseTopicPartition {
			return kmsg.OffsetForLeaderEpochResponseTopicPartition{Partition: p.Partition, ErrorCode: code, LeaderEpoch: -1, EndOffset: -1}
		})}
}

func (c *call) offsetCommit(req *kmsg.OffsetCommitRequest) error {
	refusals := split(&req.Topics, byTopic(c, func(t kmsg.OffsetCommitRequestTopic) string { return t.Topic }, refuseOffsetCommit))
	return serveAdmitted(c, req, len(req.Topics), refusals,
		func(r *kmsg.OffsetCommitResponse) *[]kmsg.OffsetCommitResponseTopic { return &r.Topics })
}

func refuseOffsetCommit(t kmsg.OffsetCommitRequestTopic, code int16) kmsg.OffsetCommitResponseTopic {
	return kmsg.OffsetCommitResponseTopic{Topic: t.Topic, Partitions: each(t.Partitions,
		func(p kmsg.OffsetCommitRequestTopicPartition) kmsg.OffsetCommitResponseTopicPartition {
			return kmsg.OffsetCommitResponseTopicPartition{Partition: p.Partition, ErrorCode: code}
		})}
}
