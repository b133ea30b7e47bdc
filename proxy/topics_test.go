package proxy_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"

	kt "github.com/topicgate/topicgate/internal/kafkatest"
	"github.com/topicgate/topicgate/proxy"
)

// provision gives the broker dml0 and a foreign topic, no dml1, and no ACL on dml2.
func provision(broker *kt.Broker) {
	broker.HandleKey(kmsg.Metadata, func(r kt.Request) kmsg.Response {
		resp := broker.Answer(r).(*kmsg.MetadataResponse)
		if req := r.Request.(*kmsg.MetadataRequest); req.Topics == nil || req.Version == 0 && len(req.Topics) == 0 {
			resp.Topics = []kmsg.MetadataResponseTopic{kt.Topic(forbidden, 0), kt.Topic(dml0, 0), kt.Topic("__consumer_offsets", 0)}
		}
		for i, t := range resp.Topics {
			resp.Topics[i] = kt.Topic(*t.Topic, map[string]int16{dml1: 3, dml2: 29}[*t.Topic])
		}
		return resp
	})
}

func listing(resp *kmsg.MetadataResponse) string {
	var entries []string
	for _, t := range resp.Topics {
		entries = append(entries, fmt.Sprint(*t.Topic, ":", t.ErrorCode))
	}
	slices.Sort(entries)
	return strings.Join(entries, " ")
}

func TestMetadataOfEveryVersionAnswersByTheContract(t *testing.T) {
	for version := range int16(10) {
		g, broker := startWithBroker(t)
		provision(broker)
		client := g.dial()

		resp := kt.Do[*kmsg.MetadataResponse](client, kt.Metadata(version, dml0, dml1, dml2, forbidden, forbidden))
		equal(t, "the named topics", listing(resp), dml0+":0 "+dml1+":3 "+dml2+":29 "+forbidden+":29")
		g.expectVerdicts("allow in_scheme "+dml0, "missing not_provisioned "+dml1, "broker_denied not_authorized "+dml2, "deny not_in_scheme "+forbidden)
		equal(t, "the missing topics", len(g.Status().Missing), 2)

		equal(t, "all topics", listing(kt.Do[*kmsg.MetadataResponse](client, kt.Metadata(version))), dml0+":0")
		kt.Do[*kmsg.MetadataResponse](client, kt.Metadata(version, dml0))
		g.expectVerdicts()

		resp = kt.Do[*kmsg.MetadataResponse](client, kt.Metadata(version, forbidden))
		equal(t, "a refused topic alone", listing(resp), forbidden+":29")
		equal(t, "the port beside it", resp.Brokers[0].Port, g.portOf(kt.NodeID))
		if version > 0 {
			none := &kmsg.MetadataRequest{Version: version, Topics: []kmsg.MetadataRequestTopic{}}
			equal(t, "no topics", listing(kt.Do[*kmsg.MetadataResponse](client, none)), "")
		}
	}
}

func TestAProvisionedTopicIsNoLongerMissing(t *testing.T) {
	g, broker := startWithBroker(t)
	client := g.dial()
	kt.Do[*kmsg.MetadataResponse](client, kt.Metadata(4, dml1))
	provision(broker)
	kt.Do[*kmsg.MetadataResponse](client, kt.Metadata(4, dml1))
	equal(t, "the missing topic", g.Status().Missing[0].Topic, dml1)

	broker.Handle(broker.Answer)
	equal(t, "the answer", listing(kt.Do[*kmsg.MetadataResponse](client, kt.Metadata(4, dml1))), dml1+":0")
	equal(t, "the missing topics", len(g.Status().Missing), 0)
	g.expectVerdicts("allow in_scheme "+dml1, "missing not_provisioned "+dml1, "allow in_scheme "+dml1)
}

func TestCreateTopicsAnswersWithWhatIsThere(t *testing.T) {
	const twice = "by-dev-rootcoord-dml_3"
	for version := range int16(7) {
		g, broker := startWithBroker(t)
		provision(broker)
		resp := kt.Do[*kmsg.CreateTopicsResponse](g.dial(), kt.CreateTopics(version, dml0, dml1, dml2, "x-rootcoord-dml_0", twice, twice))
		equal(t, "the number of answers", len(resp.Topics), 5)
		for i, want := range []struct {
			code    int16
			message string
		}{{0, ""}, {44, "provisioned"}, {29, "ACL"}, {44, "wrong_prefix"}, {42, "more than once"}} {
			got := resp.Topics[i]
			equal(t, "the code of "+got.Topic, got.ErrorCode, want.code)
			if version > 0 && want.code != 0 && !strings.Contains(*got.ErrorMessage, want.message) {
				t.Errorf("%s: the message is %q", got.Topic, *got.ErrorMessage)
			}
		}
		if existing := resp.Topics[0]; version >= 5 && (existing.NumPartitions != 1 || existing.ReplicationFactor != 1 || existing.Configs == nil) {
			t.Errorf("the existing topic is %+v", existing)
		}
		g.expectVerdicts("existing provisioned "+dml0, "missing not_provisioned "+dml1, "broker_denied not_authorized "+dml2,
			"deny wrong_prefix x-rootcoord-dml_0", "existing provisioned "+twice)
	}
}

func TestRefusalCodesCanBeChosen(t *testing.T) {
	g, _ := startWithBroker(t, func(c *proxy.Config) { c.Rules.DenyAsInvalidTopic, c.Rules.CreateExistingFails = true, true })
	client := g.dial()
	equal(t, "Metadata", listing(kt.Do[*kmsg.MetadataResponse](client, kt.Metadata(4, forbidden))), forbidden+":17")
	equal(t, "Produce", kt.Do[*kmsg.ProduceResponse](client, kt.Produce(7, -1, nil, forbidden)).Topics[0].Partitions[0].ErrorCode, 17)
	equal(t, "CreateTopics", kt.Do[*kmsg.CreateTopicsResponse](client, kt.CreateTopics(5, dml0)).Topics[0].ErrorCode, 36)
}

func TestAuditModeForwardsAndReportsWhatEnforcingWouldRefuse(t *testing.T) {
	g, broker := startWithBroker(t, auditMode)
	provision(broker)
	client := g.dial()
	for _, req := range []kmsg.Request{kt.Metadata(1, dml1, forbidden), kt.Metadata(9, dml1, forbidden), kt.CreateTopics(5, dml1, forbidden)} {
		correlation := client.Send(req)
		client.Receive(req, correlation)
		arrived := broker.TakeRequests()
		equal(t, "the last request upstream", string(arrived[len(arrived)-1].Frame), string(kt.Encode(req, correlation)))
		g.expectVerdicts("would_deny not_provisioned "+dml1, "would_deny not_in_scheme "+forbidden)
	}

	equal(t, "Produce", kt.Do[*kmsg.ProduceResponse](client, kt.Produce(7, -1, nil, forbidden)).Topics[0].Partitions[0].ErrorCode, 0)
	all := kt.Do[*kmsg.MetadataResponse](client, kt.Metadata(4))
	equal(t, "the topics listed", len(all.Topics), 3)
	equal(t, "the broker's port", all.Brokers[0].Port, g.portOf(kt.NodeID))
	g.expectVerdicts("would_deny not_in_scheme " + forbidden)
}

func TestTopicsAreNeverChangedInAnyMode(t *testing.T) {
	for _, mode := range []option{enforceMode, auditMode} {
		g, broker := startWithBroker(t, mode)
		client := g.dial()
		deletion, _ := populatedRequest(kmsg.DeleteTopics.Int16(), 5, "")
		equal(t, "DeleteTopics", kt.Do[*kmsg.DeleteTopicsResponse](client, deletion).Topics[0].ErrorCode, 29)
		truncation, _ := populatedRequest(kmsg.DeleteRecords.Int16(), 2, "")
		equal(t, "DeleteRecords", kt.Do[*kmsg.DeleteRecordsResponse](client, truncation).Topics[0].Partitions[0].ErrorCode, 29)
		growth, _ := populatedRequest(kmsg.CreatePartitions.Int16(), 3, "")
		equal(t, "CreatePartitions", kt.Do[*kmsg.CreatePartitionsResponse](client, growth).Topics[0].ErrorCode, 29)

		g.expectVerdicts(slices.Repeat([]string{"deny destructive_request " + dml0}, 3)...)
		equal(t, "requests upstream", len(broker.TakeRequests()), 0)
	}
}

func TestTransactionsAndBrokerConfigsAreRefused(t *testing.T) {
	g, broker := startWithBroker(t, auditMode)
	client := g.dial()
	produce := kt.Produce(7, -1, nil, dml0)
	produce.TransactionID = kmsg.StringPtr("tx")
	equal(t, "Produce", kt.Do[*kmsg.ProduceResponse](client, produce).Topics[0].Partitions[0].ErrorCode, 53)
	equal(t, "InitProducerID", kt.Do[*kmsg.InitProducerIDResponse](client, &kmsg.InitProducerIDRequest{TransactionalID: produce.TransactionID}).ErrorCode, 53)
	equal(t, "FindCoordinator v2", kt.Do[*kmsg.FindCoordinatorResponse](client, &kmsg.FindCoordinatorRequest{Version: 2, CoordinatorType: 1}).ErrorCode, 53)
	share := &kmsg.FindCoordinatorRequest{Version: 4, CoordinatorType: 2, CoordinatorKeys: []string{"k"}}
	equal(t, "FindCoordinator v4", kt.Do[*kmsg.FindCoordinatorResponse](client, share).Coordinators[0].ErrorCode, 31)
	configs := &kmsg.DescribeConfigsRequest{Resources: []kmsg.DescribeConfigsRequestResource{{ResourceType: kmsg.ConfigResourceTypeBroker, ResourceName: dml0}}}
	equal(t, "DescribeConfigs", kt.Do[*kmsg.DescribeConfigsResponse](client, configs).Resources[0].ErrorCode, 31)

	g.expectVerdicts(slices.Repeat([]string{"deny unsupported_request"}, 5)...)
	equal(t, "requests upstream", len(broker.TakeRequests()), 0)
}

func TestOffsetFetchNeverTurnsNoneIntoAll(t *testing.T) {
	g, broker := startWithBroker(t)
	for version := int16(2); version <= 9; version++ {
		req := &kmsg.OffsetFetchRequest{Version: version,
			Topics: []kmsg.OffsetFetchRequestTopic{{Topic: forbidden}},
			Groups: []kmsg.OffsetFetchRequestGroup{{Topics: []kmsg.OffsetFetchRequestGroupTopic{{Topic: forbidden}}}}}
		kt.Do[*kmsg.OffsetFetchResponse](g.dial(), req)
		arrived := broker.TakeRequests()[0].Request.(*kmsg.OffsetFetchRequest)
		if version < 8 && arrived.Topics == nil || version >= 8 && arrived.Groups[0].Topics == nil {
			t.Errorf("v%d asks upstream for all topics", version)
		}
	}
}

func TestNewRulesApplyToOpenConnections(t *testing.T) {
	g, _ := startWithBroker(t)
	client := g.dial()
	code := func() int16 {
		return kt.Do[*kmsg.ProduceResponse](client, kt.Produce(7, -1, nil, dml0)).Topics[0].Partitions[0].ErrorCode
	}
	equal(t, "the code before", code(), 0)
	g.SetRules(proxy.Rules{Policy: milvusPolicy(t, dml0)})
	equal(t, "the code under a denial", code(), 29)
	g.SetRules(proxy.Rules{})
	equal(t, "the code with no policy", code(), 29)
}

func TestAListingMayBeFarLargerThanWhatIsDecoded(t *testing.T) {
	g, broker := startWithBroker(t, limited(proxy.Limits{ResponseBytes: 1000}))
	broker.HandleKey(kmsg.Metadata, func(r kt.Request) kmsg.Response {
		resp := broker.Answer(r).(*kmsg.MetadataResponse)
		others := slices.Repeat([]kmsg.MetadataResponseTopic{kt.Topic(forbidden, 0)}, 5000)
		resp.Topics = slices.Concat(others, []kmsg.MetadataResponseTopic{kt.Topic(dml0, 0)}, others)
		return resp
	})
	for version := range int16(10) {
		equal(t, "the listing", listing(kt.Do[*kmsg.MetadataResponse](g.dial(), kt.Metadata(version))), dml0+":0")
	}
}
