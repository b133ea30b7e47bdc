package provision

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// shellStart takes the cluster from the environment, since the admin who runs
// the script seldom uses the sidecar's listener.
const shellStart = `#
#   BOOTSTRAP_SERVER=kafka:9092 [COMMAND_CONFIG=admin.properties] [KAFKA_BIN=/opt/kafka/bin] sh THIS_FILE
#
# It leaves existing topics as they are, and can be run again.
set -eu
: "${BOOTSTRAP_SERVER:?set it to the host:port of a broker}"

kafka() {
  tool=$1
  shift
  if [ -n "${COMMAND_CONFIG:-}" ]; then set -- --command-config "$COMMAND_CONFIG" "$@"; fi
  "${KAFKA_BIN:+$KAFKA_BIN/}$tool" --bootstrap-server "$BOOTSTRAP_SERVER" "$@"
}
`

// Shell returns a script for kafka-topics.sh and kafka-acls.sh.
func (p *Plan) Shell() string {
	var s strings.Builder
	s.WriteString("#!/bin/sh\n" + p.preamble() + shellStart)

	fmt.Fprintf(&s, "\ncreate() {\n  kafka kafka-topics.sh --create --if-not-exists --topic=\"$1\" --partitions 1 --replication-factor %d", p.options.Replication)
	for _, name := range slices.Sorted(maps.Keys(p.settings)) {
		fmt.Fprintf(&s, " \\\n    --config %s=%s", name, p.settings[name])
	}
	s.WriteString("\n}\n\n")
	for _, t := range p.Topics {
		fmt.Fprintf(&s, "create %s # %s\n", shellQuote(t.Name), t.description())
	}

	for _, acl := range p.ACLs {
		fmt.Fprintf(&s, "\n# %s.\nkafka kafka-acls.sh --add --allow-principal=%s --resource-pattern-type %s \\\n  --operation %s",
			acl.Why, shellQuote(p.Principal), acl.Pattern, strings.Join(acl.Operations, " --operation "))
		for _, name := range acl.Names {
			fmt.Fprintf(&s, " \\\n  --%s=%s", acl.Resource, shellQuote(name))
		}
		s.WriteString("\n")
	}
	return s.String()
}

func shellQuote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
