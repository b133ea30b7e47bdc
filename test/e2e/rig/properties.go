package rig

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// properties returns the text of a broker's server.properties.
func (c *Cluster) properties(b *Broker, options Options) string {
	var voters []string
	for _, voter := range c.Brokers {
		voters = append(voters, fmt.Sprintf("%d@%s", voter.ID, voter.controllerAddr()))
	}
	served := fmt.Sprintf("CLIENT://%s,REPLICATION://%s", b.Addr(), b.replicationAddr())
	replicas := strconv.Itoa(c.replicas())
	properties := map[string]string{
		"node.id":                  strconv.Itoa(int(b.ID)),
		"log.dirs":                 b.dataDir(),
		"process.roles":            "broker,controller",
		"controller.quorum.voters": strings.Join(voters, ","),

		"listeners":                      served + ",CONTROLLER://" + b.controllerAddr(),
		"advertised.listeners":           served,
		"inter.broker.listener.name":     "REPLICATION",
		"controller.listener.names":      "CONTROLLER",
		"listener.security.protocol.map": "CLIENT:SASL_PLAINTEXT,REPLICATION:PLAINTEXT,CONTROLLER:PLAINTEXT",

		"sasl.enabled.mechanisms":                     "PLAIN",
		"listener.name.client.plain.sasl.jaas.config": plainLogins(options.Users),
		"authorizer.class.name":                       "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
		// The brokers are anonymous, as is a client of a Listener that asks for no identity.
		"super.users": Admin.principal() + ";User:ANONYMOUS",

		"auto.create.topics.enable":        "true",
		"default.replication.factor":       replicas,
		"offsets.topic.replication.factor": replicas,

		// The defaults suit a large machine that runs for months.
		"offsets.topic.num.partitions":     "1",
		"group.initial.rebalance.delay.ms": "0",
		"log.cleaner.dedupe.buffer.size":   "2097152",
		"num.network.threads":              "2",
		"num.io.threads":                   "4",
		"broker.heartbeat.interval.ms":     "500",
		"broker.session.timeout.ms":        "5000",
	}
	for _, l := range options.Listeners {
		l.addTo(properties, b.AddrOf(l), options.Users)
	}
	maps.Copy(properties, options.Properties)

	var text strings.Builder
	for _, key := range slices.Sorted(maps.Keys(properties)) {
		fmt.Fprintf(&text, "%s=%s\n", key, strings.ReplaceAll(properties[key], "\n", `\n`))
	}
	return text.String()
}

func plainLogins(users []User) string {
	module := "org.apache.kafka.common.security.plain.PlainLoginModule required"
	for _, user := range append([]User{Admin}, users...) {
		module += fmt.Sprintf(" user_%s=%q", user, user.Password())
	}
	return module + ";"
}
