package clients

import (
	_ "embed"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/topicgate/topicgate/test/e2e/rig"
)

// confluentKafka is a wheel that bundles librdkafka.
const confluentKafka = "confluent-kafka==2.16.2"

//go:embed librdkafka.py
var script string

type librdkafka struct {
	t      testing.TB
	python string
	Target
}

func newLibrdkafka(t testing.TB, target Target) Client {
	return librdkafka{t, rig.Python(t, confluentKafka), target}
}

func (l librdkafka) List() ([]string, error) { return l.run("list") }

func (l librdkafka) Create(topic string) error {
	_, err := l.run("create", topic)
	return err
}

func (l librdkafka) Produce(topic string, values ...string) error {
	_, err := l.run(append([]string{"produce", topic}, values...)...)
	return err
}

func (l librdkafka) Consume(topic, group string, n int) ([]string, error) {
	return l.run("consume", topic, group, strconv.Itoa(n))
}

func (l librdkafka) run(args ...string) ([]string, error) {
	cmd := exec.Command(l.python, append([]string{"-", l.Addr, string(l.User), l.User.Password()}, args...)...)
	cmd.Stdin = strings.NewReader(script)
	result := rig.Exec(l.t, cmd)
	return strings.Fields(result.Stdout), result.Err()
}
