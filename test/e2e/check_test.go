package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/test/e2e/rig"
)

// The cluster is new, so that it has no __consumer_offsets, and every topic on it is accounted for.
func TestCheckFindsWhatIsWrongAndCreatesNothing(t *testing.T) {
	t.Parallel()
	kafka := rig.StartCluster(t, rig.Options{Listeners: []rig.Listener{scramPort}})
	for name, test := range map[string]func(*testing.T, site){
		"missing topics":         checkFindsMissingTopics,
		"Create on the cluster":  checkFindsCreateOn(func(site) rig.Resource { return rig.WholeCluster() }),
		"Create on one topic":    checkFindsCreateOn(func(s site) rig.Resource { return rig.Topic(s.dml(1)) }),
		"lacking rights":         checkFindsLackingRights,
		"unfit configs":          checkFindsUnfitConfigs,
		"topics beside the plan": checkFindsOtherTopicsOrSaysItCannot,
		"wrong login":            checkFindsAWrongLogin,
	} {
		t.Run(name, func(t *testing.T) { test(t, newSite(t, kafka)) })
	}

	for topic := range settledTopics(t, kafka) {
		require.Regexp(t, `-(rootcoord-dml_\d+|marker)$`, topic, "no test made this topic")
	}
	offsets := func() int16 {
		return metadataCodes(rig.Dial(t, kafka.Addr(), rig.Admin).Do(t, rig.Lookup("__consumer_offsets")))["__consumer_offsets"]
	}
	require.Equal(t, kerr.UnknownTopicOrPartition.Code, offsets())
	kafka.AwaitCoordinator(t)
	require.Zero(t, offsets(), "control: a coordinator lookup creates it")
}

func checkFindsMissingTopics(t *testing.T, s site) {
	requireFindings(t, s.asUser, literalBlindSpots.and(findings{
		"error missing_or_denied": s.planned(), "error group_rights": nil, "unknown may_create": nil,
	}))

	// Kafka would create whatever an admin's check asked for carelessly.
	found, _ := check(t, s.asAdmin)
	require.Equal(t, s.planned(), found["error missing"])
	s.kafka.CreateTopics(t, s.dml(0))
	found, _ = check(t, s.asAdmin)
	require.Equal(t, []string{s.dml(1)}, found["error missing"])
	require.Contains(t, found, "warning may_create")
	requireOnlyTopics(t, s.kafka, s.prefix, s.dml(0))
}

func checkFindsCreateOn(resource func(site) rig.Resource) func(*testing.T, site) {
	return func(t *testing.T, s site) {
		s.provision(t)
		s.kafka.Allow(t, s.user, resource(s), kmsg.ACLOperationCreate)
		requireFindings(t, s.asUser, literalBlindSpots.and(findings{"warning may_create": nil}))
	}
}

func checkFindsLackingRights(t *testing.T, s site) {
	s.kafka.CreateTopics(t, s.planned()...)
	s.kafka.Allow(t, s.user, rig.Topic(s.dml(0)), kmsg.ACLOperationRead, kmsg.ACLOperationDescribeConfigs)
	s.kafka.Allow(t, s.user, rig.Topic(s.dml(1)), kmsg.ACLOperationWrite)
	requireFindings(t, s.asUser, literalBlindSpots.and(findings{
		"error rights": s.planned(), "error group_rights": nil, "unknown configs": {s.dml(1)},
	}))

	s.provision(t)
	awaitPlannedACLs(t, s)
	requireFindings(t, s.asUser, literalBlindSpots)
}

func checkFindsUnfitConfigs(t *testing.T, s site) {
	s.kafka.CreateConfiguredTopics(t, 1, map[string]string{"cleanup.policy": "compact", "max.message.bytes": "10485760"}, s.dml(0))
	s.kafka.CreateConfiguredTopics(t, 1, map[string]string{"retention.ms": "3600000"}, s.dml(1))
	s.provision(t) // adds the ACLs, and must alter neither topic
	awaitPlannedACLs(t, s)
	requireFindings(t, s.asUser, literalBlindSpots.and(findings{
		"error compacted":           {s.dml(0)},
		"warning max_message_bytes": {s.dml(1)},
		"warning retention":         {s.dml(1)},
		"warning replication":       s.planned(),
	}), "--replication=2")

	keyless := rig.Dial(t, s.kafka.Addr(), rig.Admin).Do(t, produceOne(s.dml(0)))
	require.Contains(t, errorCodes(keyless), kerr.InvalidRecord.Code, "control: compaction is an error")
}

func checkFindsOtherTopicsOrSaysItCannot(t *testing.T, s site) {
	inUse, empty, elsewhere := s.dml(5), s.dml(9), s.typo().dml(0)
	s.kafka.CreateTopics(t, inUse, empty, elsewhere)
	rig.Dial(t, s.kafka.Addr(), rig.Admin).Do(t, produceOne(inUse))
	s.provision(t)
	awaitPlannedACLs(t, s)
	requireFindings(t, s.asUser, literalBlindSpots)

	s.provision(t, "--describe-prefix")
	awaitPlannedACLs(t, s, "--describe-prefix")
	fixes := requireFindings(t, s.asUser, findings{"warning past_count": {inUse}, "unknown other_prefix": nil})
	require.Contains(t, fixes["warning past_count"], "milvus.dml_channels to 6")

	found, _ := check(t, s.asAdmin)
	require.Contains(t, found["warning other_prefix"], elsewhere)
	require.NotContains(t, found["warning other_prefix"], s.dml(0))
	require.NotContains(t, found, "unknown other_prefix")
	requireOnlyTopics(t, s.kafka, s.prefix, append(s.planned(), inUse, empty, elsewhere)...)
}

func checkFindsAWrongLogin(t *testing.T, s site) {
	wrongPassword := strings.ToUpper(s.user.Password())
	for _, mistake := range []rig.Settings{
		{"kafka.sasl.password": wrongPassword},
		{"kafka.brokers": s.kafka.Addr()}, // which offers no SCRAM
		{"kafka.sasl.mechanism": "", "kafka.sasl.username": "", "kafka.sasl.password": ""},
	} {
		fixes := requireFindings(t, s.asUser.With(mistake), findings{"error login": nil})
		require.Contains(t, fixes["error login"], "kafka.sasl")
		require.NotContains(t, fixes["error login"], wrongPassword)
	}
}
