package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/test/e2e/milvus"
	"github.com/topicgate/topicgate/test/e2e/rig"
)

func TestProvisionTakesMilvusFromAFailedCheckToWork(t *testing.T) {
	t.Parallel()
	s := newSite(t, sharedKafka(t))
	requireCheckNamesMissingTopics(t, s)

	refused := rig.Topicgate(t, s.asUser, "provision", "--replication=1")
	require.ErrorContains(t, refused.Err(), "TOPIC_AUTHORIZATION_FAILED")
	require.Contains(t, s.provision(t, "--dry-run"), "Topics: would create 2")
	requireOnlyTopics(t, s.kafka, s.prefix)
	require.Empty(t, s.kafka.ACLs(t, s.user))

	require.Contains(t, s.provision(t), "Topics: created 2")
	requireMilvusWorksAsPlanned(t, s)

	again := s.provision(t)
	require.Contains(t, again, "Topics: exists 2")
	require.NotContains(t, again, "created")
}

func TestPlannedScriptTakesMilvusFromAFailedCheckToWork(t *testing.T) {
	t.Parallel()
	s := newSite(t, sharedKafka(t))
	requireCheckNamesMissingTopics(t, s)
	// This topic shows that the script can be run again, at the cost of no further JVM.
	require.NoError(t, rig.Topicgate(t, s.asAdmin, "provision", "--replication=1", "--dml-channels=1").Err())

	script := exec.Command("sh", "-c", s.plan(t, "--format=shell"))
	script.Env = append(os.Environ(),
		"BOOTSTRAP_SERVER="+s.kafka.Addr(), "COMMAND_CONFIG="+rig.Admin.JavaLogin(t), "KAFKA_BIN="+s.kafka.Tools(t))
	require.NoError(t, rig.Exec(t, script).Err())

	requireMilvusWorksAsPlanned(t, s)
}

func requireCheckNamesMissingTopics(t *testing.T, s site) {
	t.Helper()
	result := rig.Topicgate(t, s.asUser, "check")
	require.Equal(t, exitFinding, result.Code, "%+v", result)
	require.Contains(t, result.Stdout, "missing")
	require.Subset(t, strings.Fields(result.Stdout), s.planned())
}

func requireMilvusWorksAsPlanned(t *testing.T, s site) {
	t.Helper()
	awaitPlannedACLs(t, s)
	s.kafka.AwaitTopics(t, s.planned()...)
	requireFindings(t, s.asUser, literalBlindSpots)

	gate := rig.StartGate(t, s.kafka, s.asUser)
	client := milvus.Start(t, gate.Addr(), rig.Nobody)
	_, err := client.CheckHealth()
	require.NoError(t, err)
	for i, stack := range milvus.Stacks {
		require.NoError(t, client.CheckTopic(s.dml(i)))
		channel := client.Channel(stack, s.dml(i))
		messages := []milvus.Message{write(t, channel, 1), write(t, channel, largestPayload)}
		reader, err := channel.Read("recovery", milvus.Earliest)
		require.NoError(t, err)
		requireReads(t, reader, messages...)
		require.NoError(t, reader.Close())
	}

	require.Empty(t, gate.StopAndListRefusals(t))
	require.NotContains(t, client.Log().String(), "authorization failed")
	requireOnlyTopics(t, s.kafka, s.prefix, s.planned()...)
}

// awaitPlannedACLs waits until the user has the ACLs that plan prints, and no others.
func awaitPlannedACLs(t *testing.T, s site, flags ...string) {
	t.Helper()
	var plan struct {
		ACLs []struct {
			Resource, Pattern string
			Names, Operations []string
		}
	}
	require.NoError(t, json.Unmarshal([]byte(s.plan(t, append(flags, "--format=json")...)), &plan))
	var want []string
	for _, acl := range plan.ACLs {
		for _, name := range acl.Names {
			for _, text := range acl.Operations {
				operation, err := kmsg.ParseACLOperation(text)
				require.NoError(t, err)
				want = append(want, fmt.Sprintf("ALLOW %s %s %s from *", operation, strings.ToUpper(acl.Resource+" "+acl.Pattern), name))
			}
		}
	}
	slices.Sort(want)
	rig.Eventually(t, func() error {
		if got := slices.Sorted(slices.Values(s.kafka.ACLs(t, s.user))); !slices.Equal(want, got) {
			return fmt.Errorf("the ACLs are %q, want %q", got, want)
		}
		return nil
	})
}
