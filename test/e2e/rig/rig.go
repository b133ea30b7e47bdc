// Package rig runs real Apache Kafka clusters and the topicgate binary for tests.
//
//	func TestMain(m *testing.M) { os.Exit(rig.Run(m)) }
//
//	func TestSomething(t *testing.T) {
//		kafka := rig.StartCluster(t, rig.Options{Users: []rig.User{"milvus"}})
//		kafka.CreateTopics(t, "prod-rootcoord-dml_0")
//		kafka.Allow(t, "milvus", rig.Topic("prod-rootcoord-dml_0"), kmsg.ACLOperationRead)
//		gate := rig.StartGate(t, kafka, rig.Settings{"milvus.cluster": "prod"})
//		conn := rig.Dial(t, gate.Addr(), "milvus")
//		...
//	}
//
// It needs Java 17 and, until Kafka's jars are in the user's cache directory, Maven.
// E2E_KAFKA_VERSION picks another release of Kafka, such as 3.9.1.
// Everything listens on loopback.
package rig

import (
	"fmt"
	"os"
	"testing"
	"time"
)

// Patience bounds every wait. It only ends a test that would hang, so it allows for a busy machine.
const Patience = 90 * time.Second

// runDir holds what outlives a single test: the topicgate binary and the brokers' files.
var runDir string

// Run runs the tests, removes what they shared and returns the exit code.
func Run(m *testing.M) int {
	var err error
	if runDir, err = os.MkdirTemp("", "topicgate-e2e-"); err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	defer func() {
		killAll()
		_ = os.RemoveAll(runDir)
	}()
	return m.Run()
}
