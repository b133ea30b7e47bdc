package rig

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

// toolClasses has the main class behind each script of a Kafka distribution. The Maven artifacts hold no scripts.
func toolClasses(major int) map[string]string {
	classes := map[string]string{
		"kafka-topics.sh":           "org.apache.kafka.tools.TopicCommand",
		"kafka-acls.sh":             "org.apache.kafka.tools.AclCommand",
		"kafka-console-producer.sh": "org.apache.kafka.tools.ConsoleProducer",
		"kafka-console-consumer.sh": "org.apache.kafka.tools.consumer.ConsoleConsumer",
	}
	if major < 4 {
		classes["kafka-acls.sh"], classes["kafka-console-producer.sh"] = "kafka.admin.AclCommand", "kafka.tools.ConsoleProducer"
	}
	return classes
}

// Tools returns a directory with the command-line tools of the cluster's release, under their usual names.
func (c *Cluster) Tools(t testing.TB) string {
	t.Helper()
	dir := t.TempDir()
	for name, class := range toolClasses(c.Major()) {
		script := "#!/bin/sh\nexec"
		for _, word := range c.Brokers[0].release.java(class).Args {
			script += " '" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
		require.NoError(t, writeExecutable(filepath.Join(dir, name), script+` "$@"`+"\n"))
	}
	return dir
}

// writeExecutable lets nothing fork meanwhile: a child would inherit the open file, which then cannot be run.
func writeExecutable(path, text string) error {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	return os.WriteFile(path, []byte(text), 0o700)
}

// JavaLogin returns a properties file that logs those tools in as the user.
func (u User) JavaLogin(t testing.TB) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "client.properties")
	require.NoError(t, os.WriteFile(file, fmt.Appendf(nil, `security.protocol=SASL_PLAINTEXT
sasl.mechanism=PLAIN
sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required username=%q password=%q;
`, u, u.Password()), 0o600))
	return file
}
