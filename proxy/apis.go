package proxy

import (
	"fmt"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// An api is a row of the table that drives both admission and ApiVersions.
type api struct {
	key      kmsg.Key
	min, max int16
	serve    func(*call) error
}

// apis is everything that is served; what has no row is refused.
//
// The caps are written out so that a newer kmsg cannot widen the surface. They
// stop before topic ids, and before broker addresses appear in the responses
// that are streamed unread.
var apis = apiTable{
	{kmsg.Produce, 0, 8, (*call).produce},
	{kmsg.Fetch, 0, 12, decoded((*call).fetch)},
	{kmsg.ListOffsets, 0, 10, decoded((*call).listOffsets)},
	{kmsg.Metadata, 0, 9, decoded((*call).metadata)},
	{kmsg.OffsetCommit, 0, 9, decoded((*call).offsetCommit)},
	{kmsg.OffsetFetch, 0, 9, decoded((*call).offsetFetch)},
	{kmsg.FindCoordinator, 0, 4, decoded((*call).findCoordinator)},
	{kmsg.JoinGroup, 0, 9, decoded((*call).forward)},
	{kmsg.Heartbeat, 0, 4, decoded((*call).forward)},
	{kmsg.LeaveGroup, 0, 5, decoded((*call).forward)},
	{kmsg.SyncGroup, 0, 5, decoded((*call).forward)},
	{kmsg.SASLHandshake, 1, 1, decoded((*call).saslHandshake)},
	{kmsg.ApiVersions, 0, 4, decoded((*call).apiVersions)},
	{kmsg.CreateTopics, 0, 6, decoded((*call).createTopics)},
	{kmsg.DeleteTopics, 0, 5, decoded((*call).deleteTopics)},
	{kmsg.DeleteRecords, 0, 2, decoded((*call).deleteRecords)},
	{kmsg.InitProducerID, 0, 5, decoded((*call).initProducerID)},
	{kmsg.OffsetForLeaderEpoch, 0, 4, decoded((*call).offsetForLeaderEpoch)},
	{kmsg.DescribeConfigs, 0, 4, decoded((*call).describeConfigs)},
	{kmsg.SASLAuthenticate, 0, 2, decoded((*call).saslAuthenticate)},
	{kmsg.CreatePartitions, 0, 3, decoded((*call).createPartitions)},
}

type apiTable []api

func (t apiTable) row(key int16) *api {
	for i := range t {
		if t[i].key.Int16() == key {
			return &t[i]
		}
	}
	return nil
}

// find returns nil for what is not served. It is asked about every frame,
// since a client need not heed ApiVersions.
func (t apiTable) find(key, version int16) *api {
	switch row := t.row(key); {
	case row == nil || version < row.min:
		return nil
	case version <= row.max:
		return row
	case row.key == kmsg.ApiVersions:
		return &api{serve: (*call).rejectVersion}
	}
	return nil
}

// refuseAPI closes the connection, as a broker does: Kafka has no error frame
// for a request that is not understood.
func (c *call) refuseAPI() error {
	name := kmsg.NameForKey(c.key)
	if row := c.server.apis.row(c.key); row != nil {
		return c.closeUnsupported(fmt.Sprintf("topicgate serves %s v%d-%d, not v%d; "+
			"let the client negotiate versions, or set it to an older Kafka version", name, row.min, row.max, c.version))
	}
	return c.closeUnsupported(fmt.Sprintf("topicgate does not serve %s (API key %d), which Milvus does not use; "+
		"send it directly to the cluster", name, c.key))
}

func (c *call) closeUnsupported(hint string) error {
	c.refuseUnsupported(hint)
	return clientFault(unsupported, "%s", hint)
}
