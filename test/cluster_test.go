package test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/kversion"

	kt "github.com/topicgate/topicgate/internal/kafkatest"
	"github.com/topicgate/topicgate/test/gatetest"
)

// newCluster also points the commands at the cluster, for Milvus 2.6 with two channels.
func newCluster(t *testing.T, options ...kfake.Opt) *kfake.Cluster {
	cluster := kfake.MustCluster(append(options, kfake.AllowAutoTopicCreation())...)
	t.Cleanup(cluster.Close)
	t.Setenv("TOPICGATE_KAFKA_BROKERS", cluster.ListenAddrs()[0])
	t.Setenv("TOPICGATE_MILVUS_VERSION", "2.6")
	t.Setenv("TOPICGATE_MILVUS_DML_CHANNELS", "2")
	return cluster
}

func newClusterWithACLs(t *testing.T, milvusMay ...kfake.ACL) *kfake.Cluster {
	t.Setenv("TOPICGATE_KAFKA_SASL_MECHANISM", "PLAIN")
	t.Setenv("TOPICGATE_KAFKA_SASL_PASSWORD", "secret")
	return newCluster(t, kfake.EnableSASL(), kfake.EnableACLs(), kfake.Superuser("PLAIN", "admin", "secret"), kfake.User("PLAIN", "milvus", "secret", milvusMay...))
}

func logInAs(t *testing.T, user string) { t.Setenv("TOPICGATE_KAFKA_SASL_USERNAME", user) }

// expectFindings compares "severity code topics" of each finding of check.
func expectFindings(t *testing.T, want ...string) {
	t.Helper()
	var result struct {
		Passed   bool
		Findings []struct {
			Severity, Code, Fix string
			Topics              []string
		}
	}
	run := gatetest.Run(t, "check", "--format", "json")
	if err := json.Unmarshal([]byte(run.Stdout), &result); err != nil {
		t.Fatalf("%v: %+v", err, run)
	}
	var got []string
	for _, f := range result.Findings {
		equal(t, "that "+f.Code+" has a fix", f.Fix != "", true)
		got = append(got, strings.ReplaceAll(strings.Join(append([]string{f.Severity, f.Code}, f.Topics...), " "), "by-dev-rootcoord-", ""))
	}
	equal(t, "the findings", strings.Join(got, "; "), strings.Join(want, "; "))
	failed := slices.ContainsFunc(want, func(finding string) bool { return strings.HasPrefix(finding, "error") })
	equal(t, "the verdict and exit code", fmt.Sprint(result.Passed, run.Code), map[bool]string{false: "true 0", true: "false 3"}[failed])
}

func TestCheckFailsThenProvisionMakesItPass(t *testing.T) {
	cluster := newClusterWithACLs(t)
	logInAs(t, "milvus")
	gatetest.Run(t, "check").Expect(t, 3, "FAILED", dml0+" "+dml1, "topicgate provision")
	gatetest.Run(t, "provision").Expect(t, 1, "failed "+dml0, "Create right")

	logInAs(t, "admin")
	provision := []string{"provision", "--acls", "--principal", "milvus"}
	expectFindings(t, "error missing dml_0 dml_1", "unknown may_create")
	gatetest.Run(t, append(provision, "--dry-run")...).Expect(t, 0, "Topics: would create 2", "ACLs for User:milvus: would create 3")
	equal(t, "the topic after checks and a dry run", cluster.TopicInfo(dml0), nil)
	gatetest.Run(t, provision...).Expect(t, 0, "Topics: created 2", "ACLs for User:milvus: created 3")
	gatetest.Run(t, provision...).Expect(t, 0, "Topics: exists 2", "ACLs for User:milvus: exists 3")

	logInAs(t, "milvus")
	expectFindings(t, "unknown past_count", "unknown other_prefix")
	logInAs(t, "admin")
	gatetest.Run(t, append(provision, "--describe-prefix")...).Expect(t, 0, "created prefix by-dev-")
	logInAs(t, "milvus")
	expectFindings(t, "unknown other_prefix")
}

func TestCheckFindsWhatWouldHurtAndProvisionAltersNothing(t *testing.T) {
	cluster := newCluster(t, kfake.NumBrokers(1), kfake.SeedTopics(1, "by-dev-rootcoord-dml_2", "by-dev-rootcoord-dml_40", "old-rootcoord-dml_0", "orders"))
	equal(t, "the error", cluster.CreateTopic(dml0, 1, map[string]string{"cleanup.policy": "compact,delete", "retention.ms": "3600000"}), nil)
	client, err := kgo.NewClient(kgo.SeedBrokers(cluster.ListenAddrs()...))
	equal(t, "the error", err, nil)
	defer client.Close()
	equal(t, "the error", client.ProduceSync(t.Context(), &kgo.Record{Topic: "by-dev-rootcoord-dml_40"}).FirstErr(), nil)

	gatetest.Run(t, "provision").Expect(t, 1, "exists "+dml0, "failed "+dml1, "lower --replication")
	gatetest.Run(t, "provision", "--replication", "1").Expect(t, 0, "exists "+dml0, "created "+dml1)
	t.Setenv("TOPICGATE_MILVUS_VERSION", "")
	expectFindings(t, "error compacted dml_0", "warning replication dml_0 dml_1", "warning missing delta_0 delta_1",
		"warning missing by-dev-datacoord-timetick-channel", "warning missing by-dev-replicate-msg", "warning max_message_bytes dml_0",
		"warning retention dml_0", "warning may_create", "warning other_prefix old-rootcoord-dml_0", "warning past_count dml_40")
	gatetest.Run(t, "check").Expect(t, 3, "set milvus.dml_channels to 41")
}

func TestCheckNamesLackingRightsAndCallsWhatItCannotSeeUnknown(t *testing.T) {
	cluster := newClusterWithACLs(t, kfake.ACL{Resource: kmsg.ACLResourceTypeTopic, Name: dml0, Pattern: kmsg.ACLResourcePatternTypeLiteral,
		Operation: kmsg.ACLOperationRead, Allow: true})
	logInAs(t, "admin")
	gatetest.Run(t, "provision").Expect(t, 0)
	equal(t, "that the topic exists", cluster.TopicInfo(dml1) != nil, true)
	logInAs(t, "milvus")
	expectFindings(t, "error rights dml_0", "error missing_or_denied dml_1", "error group_rights",
		"unknown configs dml_0", "unknown past_count", "unknown other_prefix")

	logInAs(t, "nobody")
	expectFindings(t, "error login")
}

func TestCheckFailsOnAClusterThatIsTooOldOrAway(t *testing.T) {
	cluster := newCluster(t, kfake.MaxVersions(kversion.V1_1_0()), kfake.SeedTopics(1, dml0, dml1))
	gatetest.Run(t, "check").Expect(t, 3, "no Produce from v7", "no Fetch from v10", "does not say whether this principal may read")
	cluster.Close()
	gatetest.Run(t, "check").Expect(t, 1, "refused")
}

func TestCheckOfflinePrintsTheSettingsAndTheirSources(t *testing.T) {
	t.Setenv("TOPICGATE_KAFKA_SASL_PASSWORD", "hunter2")
	own := gatetest.WriteFile(t, "gate.yaml", "kafka.sasl: {mechanism: PLAIN, username: u}\nmilvus.cluster: prod\n")
	milvus := gatetest.WriteFile(t, "user.yaml", "rootCoord.dmlChannelNum: 4\nminio.secretAccessKey: hunter2\n")
	result := gatetest.Run(t, "check", "--offline", "--config", own, "--milvus-config", milvus)
	result.Expect(t, 0, "kafka.sasl.password <hidden> (from TOPICGATE_KAFKA_SASL_PASSWORD)", "milvus.dml_channels 4 (from rootCoord.dmlChannelNum in",
		"topicgate's own setting wins")
	equal(t, "that a secret is shown", strings.Contains(result.Stdout+result.Stderr, "hunter2"), false)
}

func TestServeNamesMissingTopicsAtStartAndReportReadsItsLog(t *testing.T) {
	cluster := newCluster(t, kfake.SeedTopics(1, dml0))
	gate := gatetest.Serve(t)
	equal(t, "the missing topics", fmt.Sprint(gate.AwaitLog("topics are missing")["topics"]), "["+dml1+"]")
	kt.Do[*kmsg.MetadataResponse](gate.Dial(), kt.Metadata(4, dml0, dml1, "by-dev-rootcoord-dml_5"))
	gate.Stop()
	equal(t, "the missing topic", cluster.TopicInfo(dml1), nil)

	report := gatetest.Command("report")
	report.Stdin = strings.NewReader(gate.Log.String() + gate.Audit.String() + gate.Audit.String()[:50])
	gatetest.Finish(t, report).Expect(t, 0, "2 refusals", "milvus-0", "milvus.dml_channels: 6", "still to provision, with their ACLs "+dml1, "1 could not be read")
	gatetest.Run(t, "report", gatetest.WriteFile(t, "empty.log", "")).Expect(t, 0, "No audit lines found")
	gatetest.Run(t, "report", gatetest.WriteFile(t, "newer.log", `{"audit":2}`)).Expect(t, 0, "among the lines that could be read")
	gatetest.Run(t, "report", "absent.log").Expect(t, 2, "absent.log")
}
