package e2e

import (
	"crypto/rand"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"

	"github.com/topicgate/topicgate/test/e2e/rig"
)

func TestRotatedFilesNeedNoRestart(t *testing.T) {
	t.Parallel()
	tests := sideBySide{t: t}
	defer tests.Wait()

	tests.run("password", func(t *testing.T) {
		pod := newPod(t, briefPort)
		pod.useSCRAM("SCRAM-SHA-256")
		gate := pod.startGate()
		open := rig.Dial(t, gate.Addr(), rig.Nobody)
		require.NoError(t, lookUp(t, open, pod.topic))

		password := rand.Text()
		pod.kafka.SetSCRAMPassword(t, pod.user(), password)
		require.Error(t, rig.Dial(t, gate.Addr(), rig.Nobody).Try(rig.Lookup(pod.topic)), "with the old password")

		pod.usePassword("SCRAM-SHA-256", pod.user(), password)
		require.NoError(t, lookUp(t, rig.Dial(t, gate.Addr(), rig.Nobody), pod.topic))
		time.Sleep(pastExpiry)
		require.NoError(t, lookUp(t, open, pod.topic), "on a connection that began with the old password")
	})
	tests.run("token", func(t *testing.T) {
		pod := newPod(t, loginPort)
		requireChangesUser(t, pod, func(user rig.User) { pod.useToken(rig.Token(user, time.Hour)) })
	})
	tests.run("client certificate", func(t *testing.T) {
		pod := newPod(t, mutualPort)
		requireChangesUser(t, pod, func(user rig.User) { pod.useCertificate(authority.Issue(user)) })
	})
}

// requireChangesUser tells by the broker's ACLs which credentials the gate presents.
func requireChangesUser(t *testing.T, pod *pod, become func(rig.User)) {
	t.Helper()
	become("stranger")
	gate := pod.startGate()
	require.ErrorIs(t, lookUp(t, rig.Dial(t, gate.Addr(), rig.Nobody), pod.topic), kerr.TopicAuthorizationFailed)

	become(pod.admit(pod.user()))
	require.NoError(t, lookUp(t, rig.Dial(t, gate.Addr(), rig.Nobody), pod.topic))
}

// lookUp returns the error in a topic's metadata.
func lookUp(t *testing.T, conn *rig.Conn, topic string) error {
	t.Helper()
	codes := metadataCodes(conn.Do(t, rig.Lookup(topic)))
	require.Contains(t, codes, topic)
	return kerr.ErrorForCode(codes[topic])
}
