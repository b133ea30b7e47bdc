package e2e

import (
	"encoding/json"
	"maps"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/topicgate/topicgate/test/e2e/rig"
)

// A site is a Milvus that is new to a Kafka: a prefix with two channels, and a user who has no rights yet.
type site struct {
	prefix
	kafka *rig.Cluster
	user  rig.User
	// The same policy, with the credentials of that user and of the admin.
	asUser, asAdmin rig.Settings
}

// newSite needs a cluster with scramPort, since only SCRAM users can be added to one that runs.
func newSite(t *testing.T, kafka *rig.Cluster) site {
	t.Helper()
	p := newPrefix()
	user := rig.User(p)
	kafka.SetSCRAMPassword(t, user, user.Password())
	common := rig.Settings{
		"milvus.cluster": p, "milvus.dml_channels": 2, "milvus.version": "2.6", "kafka.brokers": kafka.Broker(1).AddrOf(scramPort),
	}
	login := func(mechanism string, user rig.User) rig.Settings {
		return common.With(rig.Settings{"kafka.sasl.mechanism": mechanism, "kafka.sasl.username": user, "kafka.sasl.password": user.Password()})
	}
	return site{p, kafka, user, login("SCRAM-SHA-512", user), login("PLAIN", rig.Admin)}
}

func (s site) planned() []string { return []string{s.dml(0), s.dml(1)} }

// plan returns the plan for a cluster of one broker.
func (s site) plan(t *testing.T, flags ...string) string {
	t.Helper()
	result := rig.Topicgate(t, s.asUser, append([]string{"plan", "--replication=1", "--principal", string(s.user)}, flags...)...)
	require.NoError(t, result.Err())
	return result.Stdout
}

// provision has the admin carry out that plan, and returns what is printed.
func (s site) provision(t *testing.T, flags ...string) string {
	t.Helper()
	result := rig.Topicgate(t, s.asAdmin, append([]string{"provision", "--replication=1", "--acls", "--principal", string(s.user)}, flags...)...)
	require.NoError(t, result.Err())
	return result.Stdout
}

// findings has the topics of each of check's findings, under its severity and code: "error missing".
type findings map[string][]string

// literalBlindSpots is all that check has to say to a user who has just the planned ACLs.
var literalBlindSpots = findings{"unknown past_count": nil, "unknown other_prefix": nil}

func (f findings) and(more findings) findings {
	all := maps.Clone(f)
	maps.Copy(all, more)
	return all
}

// check returns the findings, and their fixes under the same keys. Its exit code must agree with them.
func check(t *testing.T, settings rig.Settings, flags ...string) (found findings, fixes map[string]string) {
	t.Helper()
	result := rig.Topicgate(t, settings, append([]string{"check", "--replication=1", "--format=json"}, flags...)...)
	var printed struct {
		Passed   bool
		Findings []struct {
			Severity, Code, Fix string
			Topics              []string
		}
	}
	require.NoError(t, json.Unmarshal([]byte(result.Stdout), &printed), "%+v", result)

	found, fixes = findings{}, map[string]string{}
	code := 0
	for _, f := range printed.Findings {
		key := f.Severity + " " + f.Code
		found[key], fixes[key] = append(found[key], f.Topics...), f.Fix
		require.NotEmpty(t, f.Fix, key)
		if f.Severity == "error" {
			code = exitFinding
		}
	}
	require.Equal(t, code, result.Code, "%+v", result)
	require.Equal(t, code == 0, printed.Passed)
	return found, fixes
}

func requireFindings(t *testing.T, settings rig.Settings, want findings, flags ...string) (fixes map[string]string) {
	t.Helper()
	found, fixes := check(t, settings, flags...)
	require.Equal(t, want, found)
	return fixes
}
