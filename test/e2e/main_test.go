// Package e2e tests the topicgate binary between real Apache Kafka and Milvus's own client code.
package e2e

import (
	"crypto/rand"
	"fmt"
	"os"
	"sync"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/test/e2e/milvus"
	"github.com/topicgate/topicgate/test/e2e/rig"
)

const (
	// tenant is never granted Create.
	tenant rig.User = "tenant"
	// privileged is granted what only the gate then stops it from doing.
	privileged rig.User = "privileged"
)

var (
	authority = rig.NewAuthority()

	openPort   = rig.Listener{Name: "OPEN"}
	tlsPort    = rig.Listener{Name: "TLS", TLS: authority}
	mutualPort = rig.Listener{Name: "MUTUAL", TLS: authority, Mutual: true}
	loginPort  = rig.Listener{Name: "LOGIN", TLS: authority, SASL: true}
	scramPort  = rig.Listener{Name: "SCRAM", SASL: true}
	briefPort  = rig.Listener{Name: "BRIEF", SASL: true, SessionLifetime: 4 * time.Second}

	sharedKafka = rig.SharedCluster(rig.Options{
		Users:     []rig.User{tenant, privileged},
		Listeners: []rig.Listener{openPort, tlsPort, mutualPort, loginPort, scramPort, briefPort},
	})
)

// The exit codes that scripts rely on.
const (
	exitBadUsage = 2
	exitFinding  = 3
)

var readWrite = []kmsg.ACLOperation{kmsg.ACLOperationRead, kmsg.ACLOperationWrite}

// forEachStack runs a test on both of Milvus's ways to use Kafka, in parallel.
func forEachStack(t *testing.T, test func(*testing.T, milvus.Stack)) {
	t.Parallel()
	for _, stack := range milvus.Stacks {
		t.Run(string(stack), func(t *testing.T) {
			t.Parallel()
			test(t, stack)
		})
	}
}

func TestMain(m *testing.M) {
	milvus.ServeIfChild()
	os.Exit(rig.Run(m))
}

// channels is the number of DML channels in every test's policy.
const channels = 8

// A prefix names one Milvus cluster. Each test makes its own, so that many can share one Kafka.
type prefix string

func newPrefix() prefix { return prefix("m" + rand.Text()[:8]) }

func (p prefix) dml(index int) string { return fmt.Sprintf("%s-rootcoord-dml_%d", p, index) }

// name returns a name for a group, or for a topic that is no part of Milvus's scheme.
func (p prefix) name(suffix string) string { return string(p) + "-" + suffix }

// typo returns a prefix that the policy refuses but that ACLs on p still cover.
func (p prefix) typo() prefix { return p + "x" }

func (p prefix) topics() rig.Resource { return rig.TopicsUnder(string(p)) }
func (p prefix) groups() rig.Resource { return rig.GroupsUnder(string(p)) }

// policy returns the settings of a gate that admits the topics of p.
func (p prefix) policy(mode string) rig.Settings {
	return rig.Settings{"milvus.cluster": p, "milvus.dml_channels": channels, "policy.mode": mode}
}

// sideBySide runs subtests that mostly wait. With t.Parallel only as many would run at once as there are cores.
type sideBySide struct {
	sync.WaitGroup
	t *testing.T
}

func (s *sideBySide) run(name string, test func(*testing.T)) {
	s.Go(func() { s.t.Run(name, test) })
}
