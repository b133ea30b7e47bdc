package e2e

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/topicgate/topicgate/test/e2e/milvus"
	"github.com/topicgate/topicgate/test/e2e/rig"
)

func TestOnlyTheGateHoldsTheCredentials(t *testing.T) {
	t.Parallel()
	tests := sideBySide{t: t}
	defer tests.Wait()
	for name, logIn := range logins {
		tests.run(name, func(t *testing.T) {
			pod := newPod(t, loginPort)
			logIn(pod)
			requireRefusedDirect(t, pod, rig.Nobody, "broker might require SASL authentication", overTLS(pod)...)
			requireServedByGate(t, pod)
		})
	}
	tests.run("mutual TLS", func(t *testing.T) {
		pod := newPod(t, mutualPort)
		pod.useCertificate(authority.Issue(pod.admit(pod.user())))
		requireRefusedDirect(t, pod, rig.Nobody, "SSL alert number", overTLS(pod)...)
		requireServedByGate(t, pod)
	})
	tests.run("TLS", func(t *testing.T) {
		pod := newPod(t, tlsPort)
		requireRefusedDirect(t, pod, rig.Nobody, "connecting to a SSL listener")
		requireServedByGate(t, pod)
	})
}

// Kafka 4 refuses librdkafka 1.9's SCRAM login even with the right password, so this Milvus needs the gate to log in.
// Kafka 3 takes it.
func TestSCRAMFailsGoingDirectAndWorksByTheGate(t *testing.T) {
	t.Parallel()
	pod := newPod(t, loginPort)
	user := pod.admit(pod.user())
	pod.kafka.SetSCRAMPassword(t, user, user.Password())
	bySCRAM := append(overTLS(pod), "KAFKA_SECURITYPROTOCOL=SASL_SSL", "KAFKA_SASLMECHANISMS=SCRAM-SHA-512")
	if pod.kafka.Major() >= 4 {
		requireRefusedDirect(t, pod, user, "invalid credentials with SASL mechanism SCRAM-SHA-512", bySCRAM...)
	} else {
		own := pod.prefix.dml(1) // the pod's topic must stay empty
		pod.kafka.CreateTopics(t, own)
		write(t, milvus.Start(t, pod.broker, user, bySCRAM...).Channel(milvus.WAL, own), 1)
	}

	pod.usePassword("SCRAM-SHA-512", user, user.Password())
	requireServedByGate(t, pod)
}

// overTLS gives Milvus all that is no secret, so that the broker refuses it only for who it is.
func overTLS(pod *pod) []string {
	return []string{"KAFKA_SECURITYPROTOCOL=SSL", "kafka.producer.ssl.ca.location=" + pod.settings["kafka.tls.ca_file"].(string)}
}

func requireRefusedDirect(t *testing.T, pod *pod, user rig.User, symptom string, env ...string) {
	t.Helper()
	client := milvus.Start(t, pod.broker, user, append(env, milvus.TraceConnections...)...)
	written := make(chan error, 1)
	go func() { // librdkafka would keep trying for minutes
		_, err := client.Channel(milvus.WAL, pod.topic).Write([]byte("insert"))
		written <- err
	}()
	client.Log().Await(t, symptom)
	client.Kill()
	require.Error(t, <-written)
	require.Zero(t, offsetAt(t, pod.kafka, pod.topic, logEnd), "messages in Kafka")
}

func requireServedByGate(t *testing.T, pod *pod) {
	t.Helper()
	gate := pod.startGate()
	client := milvus.Start(t, gate.Addr(), rig.Nobody)
	for offset, stack := range milvus.Stacks {
		channel := client.Channel(stack, pod.topic)
		message := write(t, channel, 1<<20)
		require.EqualValues(t, offset, message.Offset)
		reader, err := channel.Read(pod.prefix.name(string(stack)), message.Offset)
		require.NoError(t, err)
		requireReads(t, reader, message)
	}
	require.Empty(t, gate.StopAndListRefusals(t))
}
