package provision

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// Strimzi says where Strimzi resources go.
type Strimzi struct {
	// Cluster is the name of the Kafka resource.
	Cluster string
	// API is "v1", or "v1beta2" before Strimzi 0.49.
	API string
}

const strimziResource = `---
apiVersion: kafka.strimzi.io/%s
kind: %s
metadata:
  name: %q
  labels:
    strimzi.io/cluster: %q
spec:
`

var (
	legalResourceName = regexp.MustCompile(`^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$`)
	notAlphanumeric   = regexp.MustCompile(`[^a-z0-9]+`)
)

// Strimzi returns KafkaTopic resources and a KafkaUser. Every text in them is
// ASCII by then, for which Go's quoting is also YAML's.
func (p *Plan) Strimzi(to Strimzi) (string, error) {
	// Strimzi derives the principal from the KafkaUser's name.
	user, tls := strings.CutPrefix(strings.TrimPrefix(p.Principal, "User:"), "CN=")
	switch {
	case to.API != "v1" && to.API != "v1beta2":
		return "", fmt.Errorf(`--strimzi-api is %q: expected "v1" or "v1beta2"`, to.API)
	case !legalResourceName.MatchString(to.Cluster) || len(to.Cluster) > 63:
		return "", fmt.Errorf("--strimzi-cluster is %q: expected the name of a Kafka resource", to.Cluster)
	case !legalResourceName.MatchString(user) || len(user) > 64:
		return "", fmt.Errorf("--principal is %q: expected User:NAME or User:CN=NAME, where NAME can name a KafkaUser "+
			`(lower-case letters, digits, "-" and ".")`, p.Principal)
	}

	var s strings.Builder
	s.WriteString(p.preamble())
	for _, t := range p.Topics {
		fmt.Fprintf(&s, strimziResource, to.API, "KafkaTopic", resourceName(t.Name), to.Cluster)
		fmt.Fprintf(&s, "  topicName: %q # %s\n  partitions: 1\n  replicas: %d\n  config:\n", t.Name, t.description(), t.Replication)
		for _, name := range slices.Sorted(maps.Keys(t.Configs)) {
			fmt.Fprintf(&s, "    %s: %q\n", name, t.Configs[name])
		}
	}

	authentication := "scram-sha-512"
	if tls {
		authentication = "tls"
	}
	fmt.Fprintf(&s, strimziResource, to.API, "KafkaUser", user, to.Cluster)
	fmt.Fprintf(&s, "  authentication:\n    type: %s\n  authorization:\n    type: simple\n    acls:\n", authentication)
	for _, acl := range p.ACLs {
		fmt.Fprintf(&s, "      # %s.\n", acl.Why)
		for _, name := range acl.Names {
			fmt.Fprintf(&s, "      - resource: {type: %s, name: %q, patternType: %s}\n        operations: [%s]\n",
				acl.Resource, name, strings.TrimSuffix(acl.Pattern, "ed"), strings.Join(acl.Operations, ", "))
		}
	}
	return s.String(), nil
}

// resourceName makes a legal Kubernetes name. The hash keeps topics apart that
// differ only in what had to be changed.
func resourceName(topic string) string {
	if legalResourceName.MatchString(topic) {
		return topic
	}
	stem := notAlphanumeric.ReplaceAllString(strings.ToLower(topic), "-")
	sum := sha256.Sum256([]byte(topic))
	return strings.TrimLeft(fmt.Sprintf("%s-%x", strings.TrimRight(stem[:min(len(stem), 240)], "-"), sum[:4]), "-")
}
