package proxy_test

import (
	"bytes"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"

	kt "github.com/topicgate/topicgate/internal/kafkatest"
)

// Every text and id of a message counts as a topic or an address unless it is
// listed here, so a new row or a raised cap fails until its fields are handled.
var (
	harmlessInRequests = fieldSet(`
		ApiVersions.ClientSoftwareName ApiVersions.ClientSoftwareVersion
		DescribeConfigs.Resources.ConfigNames
		Fetch.ClusterID Fetch.Rack Fetch.Topics.Partitions.ReplicaDirectoryID
		FindCoordinator.CoordinatorKey FindCoordinator.CoordinatorKeys
		Heartbeat.Group Heartbeat.MemberID Heartbeat.InstanceID
		JoinGroup.Group JoinGroup.MemberID JoinGroup.InstanceID JoinGroup.ProtocolType JoinGroup.Protocols.Name JoinGroup.Reason
		LeaveGroup.Group LeaveGroup.MemberID LeaveGroup.Members.MemberID LeaveGroup.Members.InstanceID LeaveGroup.Members.Reason
		OffsetCommit.Group OffsetCommit.MemberID OffsetCommit.InstanceID OffsetCommit.Topics.Partitions.Metadata
		OffsetFetch.Group OffsetFetch.Groups.Group OffsetFetch.Groups.MemberID
		SyncGroup.Group SyncGroup.MemberID SyncGroup.InstanceID SyncGroup.ProtocolType SyncGroup.Protocol SyncGroup.GroupAssignment.MemberID`)

	harmlessInResponses = fieldSet(`
		ApiVersions.SupportedFeatures.Name ApiVersions.FinalizedFeatures.Name
		FindCoordinator.ErrorMessage FindCoordinator.Coordinators.Key FindCoordinator.Coordinators.ErrorMessage
		JoinGroup.ProtocolType JoinGroup.Protocol JoinGroup.LeaderID JoinGroup.MemberID JoinGroup.Members.MemberID JoinGroup.Members.InstanceID
		LeaveGroup.Members.MemberID LeaveGroup.Members.InstanceID
		Metadata.ClusterID Metadata.Brokers.Rack
		OffsetFetch.Groups.Group OffsetFetch.Topics.Partitions.Metadata OffsetFetch.Groups.Topics.Partitions.Metadata
		Produce.Topics.Partitions.ErrorMessage Produce.Topics.Partitions.ErrorRecords.ErrorMessage
		SyncGroup.ProtocolType SyncGroup.Protocol
		DescribeConfigs.Resources.ErrorMessage DescribeConfigs.Resources.Configs.Name DescribeConfigs.Resources.Configs.Value
		DescribeConfigs.Resources.Configs.Documentation
		DescribeConfigs.Resources.Configs.ConfigSynonyms.Name DescribeConfigs.Resources.Configs.ConfigSynonyms.Value`)

	// These requests cannot ask for "all", so a broker only repeats names that were admitted.
	echoedInResponses = fieldSet(`
		Produce.Topics.Topic Fetch.Topics.Topic ListOffsets.Topics.Topic OffsetCommit.Topics.Topic
		OffsetForLeaderEpoch.Topics.Topic DescribeConfigs.Resources.ResourceName`)
)

func fieldSet(paths string) map[string]bool {
	set := map[string]bool{}
	for path := range strings.FieldsSeq(paths) {
		set[path] = true
	}
	return set
}

// marker is a forbidden name that also fills an id exactly.
const marker = "payroll-ledger-x"

// populate gives every list of a message one entry, raises its flags, sets each
// text and id to what value returns for its path, and returns the paths.
func populate(message interface{ Key() int16 }, value func(path string) string) (paths []string) {
	var walk func(v reflect.Value, path string)
	walk = func(v reflect.Value, path string) {
		switch t := v.Type(); {
		case t == reflect.TypeFor[kmsg.ConfigResourceType]():
			v.SetInt(int64(kmsg.ConfigResourceTypeTopic))
		case t.Kind() == reflect.Struct && t != reflect.TypeFor[kmsg.Tags]():
			v.Addr().Interface().(interface{ Default() }).Default()
			for field, fv := range v.Fields() {
				walk(fv, path+"."+field.Name)
			}
		case t.Kind() == reflect.Slice && t.Elem().Kind() != reflect.Uint8:
			v.Set(reflect.MakeSlice(t, 1, 1))
			walk(v.Index(0), path)
		case t.Kind() == reflect.Bool:
			v.SetBool(true)
		case t.Kind() == reflect.String:
			paths = append(paths, path)
			v.SetString(value(path))
		case t == reflect.TypeFor[*string]() || t == reflect.TypeFor[[16]byte]():
			paths = append(paths, path)
			if text := value(path); t.Kind() == reflect.Array {
				reflect.Copy(v, reflect.ValueOf(text))
			} else if text != "" {
				v.Set(reflect.ValueOf(&text))
			}
		}
	}
	walk(reflect.ValueOf(message).Elem(), kmsg.NameForKey(message.Key()))
	return paths
}

// marking puts the marker at one path, and an allowed name in the other topic fields.
func marking(marked string) func(string) string {
	return func(path string) string {
		switch name := path[strings.LastIndexByte(path, '.')+1:]; {
		case path == marked:
			return marker
		case name == "Topic" || name == "TopicNames" || name == "ResourceName":
			return dml0
		}
		return ""
	}
}

func populatedRequest(key, version int16, marked string) (kmsg.Request, []string) {
	req := kmsg.RequestForKey(key)
	paths := populate(req, marking(marked))
	req.SetVersion(version)
	if produce, ok := req.(*kmsg.ProduceRequest); ok {
		produce.Acks = -1
	}
	return req, paths
}

type surface struct {
	*testing.T
	gate   *gate
	broker *kt.Broker
}

// exchange returns the response frame, if any, and what arrived upstream.
func (s surface) exchange(req kmsg.Request) (response []byte, upstream []kt.Request) {
	client := s.gate.dial()
	defer func() { _ = client.Close() }()
	client.Send(req)
	return client.NextFrame(), s.broker.TakeRequests()
}

func TestEveryAPIAndVersionIsRefusedOrFullyHandled(t *testing.T) {
	g, broker := startWithBroker(t)
	s := surface{t, g, broker}
	advertised := kt.Do[*kmsg.ApiVersionsResponse](g.dial(), kmsg.NewPtrApiVersionsRequest()).ApiKeys
	broker.TakeRequests()

	var served []string
	for key := range int16(kmsg.MaxKey + 1) {
		known := kmsg.RequestForKey(key)
		if known == nil {
			continue
		}
		for version := int16(-1); version <= known.MaxVersion()+1; version++ {
			name := fmt.Sprintf("%s v%d", kmsg.NameForKey(key), version)
			offered := slices.ContainsFunc(advertised, func(k kmsg.ApiVersionsResponseApiKey) bool {
				return k.ApiKey == key && k.MinVersion <= version && version <= k.MaxVersion
			})
			req, _ := populatedRequest(key, version, "")
			g.takeVerdicts()
			response, upstream := s.exchange(req)
			if offered && name != "SASLHandshake v0" {
				equal(t, name+" is advertised, and that it has ids in place of names", slices.Contains(g.takeVerdicts(), "deny illegal_name"), false)
				equal(t, name+" is advertised, and that it is answered", response != nil, true)
				s.checkRequestFields(name, key, version)
				s.checkResponseFields(name, req)
				served = append(served, kmsg.NameForKey(key))
				continue
			}
			versionRejection := kmsg.Key(key) == kmsg.ApiVersions && version > 0
			if len(upstream) > 0 || response != nil && !versionRejection {
				t.Errorf("%s is not advertised, but was forwarded or answered", name)
			}
		}
	}
	equal(t, "what is served", strings.Join(slices.Compact(served), " "), "Produce Fetch ListOffsets Metadata OffsetCommit OffsetFetch "+
		"FindCoordinator JoinGroup Heartbeat LeaveGroup SyncGroup SASLHandshake ApiVersions CreateTopics DeleteTopics DeleteRecords "+
		"InitProducerID OffsetForLeaderEpoch DescribeConfigs SASLAuthenticate CreatePartitions")
}

func (s surface) checkRequestFields(name string, key, version int16) {
	_, paths := populatedRequest(key, version, "")
	for _, path := range append(paths, "") {
		req, _ := populatedRequest(key, version, path)
		_, upstream := s.exchange(req)
		for _, arrived := range upstream {
			if bytes.Contains(arrived.Frame, []byte(marker)) && !harmlessInRequests[path] {
				s.Errorf("%s: a forbidden name in %s arrived upstream", name, path)
			}
			if changesTopics(arrived) {
				s.Errorf("%s: a request that can change topics arrived upstream: %+v", name, arrived.Request)
			}
		}
	}
}

// changesTopics goes by a list of what is safe.
func changesTopics(r kt.Request) bool {
	switch req := r.Request.(type) {
	case *kmsg.MetadataRequest:
		return req.Version < 4 || req.AllowAutoTopicCreation
	case *kmsg.FindCoordinatorRequest:
		return req.CoordinatorType != 0
	case *kmsg.ProduceRequest, *kmsg.FetchRequest, *kmsg.ListOffsetsRequest, *kmsg.OffsetCommitRequest, *kmsg.OffsetFetchRequest,
		*kmsg.JoinGroupRequest, *kmsg.HeartbeatRequest, *kmsg.LeaveGroupRequest, *kmsg.SyncGroupRequest, *kmsg.ApiVersionsRequest,
		*kmsg.InitProducerIDRequest, *kmsg.OffsetForLeaderEpochRequest, *kmsg.DescribeConfigsRequest:
		return false
	}
	return true
}

func (s surface) checkResponseFields(name string, req kmsg.Request) {
	defer s.broker.Handle(s.broker.Answer)
	for _, path := range populate(req.ResponseKind(), marking("")) {
		// kmsg writes this tag in every flexible Fetch; the protocol has it from v16.
		notYetSent := strings.HasPrefix(path, "Fetch.Brokers.") && req.GetVersion() < 16
		if harmlessInResponses[path] || echoedInResponses[path] || notYetSent {
			continue
		}
		s.broker.Handle(func(r kt.Request) kmsg.Response {
			if r.FromProxy() || r.Key() != req.Key() {
				return s.broker.Answer(r)
			}
			resp := r.ResponseKind()
			populate(resp, marking(path))
			resp.SetVersion(r.GetVersion())
			return resp
		})
		if response, _ := s.exchange(req); response == nil || bytes.Contains(response, []byte(marker)) {
			s.Errorf("%s: %s of the broker's response reached the client, or nothing did", name, path)
		}
	}
}

func TestUnknownKeysAreRefusedAndAudited(t *testing.T) {
	for _, mode := range []option{auditMode, enforceMode} {
		g, broker := startWithBroker(t, mode)
		for _, key := range []byte{0x27, 0xff} {
			frame := kt.Encode(kt.Metadata(4), 1)
			frame[4] = key
			client := g.dial()
			client.SendBytes(frame)
			client.ExpectClose()
			g.expectVerdicts("deny unsupported_request")
		}
		equal(t, "requests upstream", len(broker.TakeRequests()), 0)
	}
}

func TestWhatWasNotDecodedIsNotForwarded(t *testing.T) {
	g, broker := startWithBroker(t)
	req := kt.Fetch(12, dml0)
	req.UnknownTags.Set(77, []byte(marker))
	req.Topics[0].Partitions[0].UnknownTags.Set(78, []byte(marker))
	client := g.dial()
	client.SendBytes(kt.Resize(append(kt.Encode(req, 9), marker...)))
	client.Receive(req, 9)
	if frame := broker.TakeRequests()[0].Frame; !bytes.Equal(frame, kt.Encode(kt.Fetch(12, dml0), 9)) {
		t.Errorf("upstream got %q", frame)
	}
}
