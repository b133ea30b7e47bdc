package clients

import (
	"errors"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/topicgate/topicgate/test/e2e/rig"
)

// Java is the Java client, driven by Kafka's own command-line tools.
type Java struct {
	t                  testing.TB
	addr, tools, login string
}

// NewJava returns the tools of the target's release.
func NewJava(t testing.TB, target Target) Java {
	return Java{t, target.Addr, target.Kafka.Tools(t), target.User.JavaLogin(t)}
}

// List implements Client.
func (j Java) List() ([]string, error) {
	result := j.topics("--list")
	return strings.Fields(result.Stdout), result.Err()
}

// Create implements Client.
func (j Java) Create(topic string) error {
	return j.topics("--create", "--topic", topic, "--partitions", "1", "--replication-factor", "1").Err()
}

// Describe returns what kafka-topics.sh prints about all topics.
func (j Java) Describe() (string, error) {
	result := j.topics("--describe")
	return result.Stdout, result.Err()
}

// Produce implements Client. Only with --sync does a failure show in the exit code.
func (j Java) Produce(topic string, values ...string) error {
	cmd := j.tool("kafka-console-producer.sh", "--producer.config", j.login, "--topic", topic, "--sync")
	cmd.Stdin = strings.NewReader(strings.Join(values, "\n") + "\n")
	return rig.Exec(j.t, cmd).Err()
}

// Consume implements Client.
func (j Java) Consume(topic, group string, n int) ([]string, error) {
	result := rig.Exec(j.t, j.tool("kafka-console-consumer.sh", "--consumer.config", j.login,
		"--topic", topic, "--group", group, "--from-beginning", "--max-messages", strconv.Itoa(n)))
	if strings.Contains(result.Stderr, "Exception") { // the tool may exit with 0 even then
		return nil, errors.New(result.Stderr)
	}
	return strings.Fields(deprecation.ReplaceAllString(result.Stdout, "")), result.Err()
}

// deprecation is what newer consumers print among the records. Older ones lack the option that it recommends.
var deprecation = regexp.MustCompile(`(?m)^Option \S+ is deprecated.*$`)

func (j Java) topics(args ...string) rig.Result {
	return rig.Exec(j.t, j.tool("kafka-topics.sh", append(args, "--command-config", j.login)...))
}

func (j Java) tool(name string, args ...string) *exec.Cmd {
	return exec.Command(filepath.Join(j.tools, name), append(args, "--bootstrap-server", j.addr)...)
}
