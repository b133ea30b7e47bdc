// Package provision turns a policy into a request to the Kafka team, carries
// that request out, and compares it with a live cluster.
package provision

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/logging"
	"github.com/topicgate/topicgate/policy"
)

// The defaults of Options.
const (
	DefaultReplication = 3
	DefaultRetention   = 168 * time.Hour
	DefaultPrincipal   = "User:milvus"
)

// maxMessageBytes is the largest message that Milvus writes.
const maxMessageBytes = 10 << 20

// Options are the choices in a plan that do not follow from the policy.
type Options struct {
	Principal   string
	Replication int
	Retention   time.Duration
	// DescribePrefix adds a Describe on every name under the cluster prefix.
	DescribePrefix bool
}

// Plan is what a Milvus cluster needs from Kafka. Its JSON is an interface.
type Plan struct {
	Policy        string   `json:"policy"`
	MilvusVersion string   `json:"milvus_version"`
	Topics        []Topic  `json:"topics"`
	Principal     string   `json:"principal"`
	ACLs          []ACL    `json:"acls"`
	Notes         []string `json:"notes"`

	policy   *policy.Policy
	options  Options
	settings map[string]string
}

// Topic is one topic to provision.
type Topic struct {
	Name string      `json:"name"`
	Kind policy.Kind `json:"kind"`
	Use  string      `json:"use"`
	// OnlyFor names the releases that need it, if not all do and none is set.
	OnlyFor     string            `json:"only_for,omitempty"`
	Partitions  int               `json:"partitions"`
	Replication int               `json:"replication"`
	Configs     map[string]string `json:"configs"`
}

// ACL allows the plan's principal the same operations on several resources.
type ACL struct {
	Resource   string   `json:"resource"` // "topic" or "group"
	Pattern    string   `json:"pattern"`  // "literal" or "prefixed"
	Names      []string `json:"names"`
	Operations []string `json:"operations"`
	Why        string   `json:"why"`
}

var uses = map[policy.Kind]string{
	policy.DML:       "inserts, deletes and time ticks",
	policy.Delta:     "deletes, for query nodes",
	policy.TimeTick:  "data nodes' time ticks",
	policy.Replicate: "operations for CDC",
	policy.Extra:     "listed in policy.allow",
}

// NewPlan fails on options or names that Kafka would not take.
func NewPlan(p *policy.Policy, options Options) (*Plan, error) {
	if err := options.normalise(); err != nil {
		return nil, err
	}
	plan := &Plan{
		Policy: p.ID(), MilvusVersion: p.Scheme().Version.String(), Topics: []Topic{}, Principal: options.Principal,
		policy: p, options: options,
		settings: map[string]string{
			"cleanup.policy":    "delete",
			"max.message.bytes": strconv.Itoa(maxMessageBytes),
			"retention.bytes":   "-1",
			"retention.ms":      strconv.FormatInt(options.Retention.Milliseconds(), 10),
		},
	}
	twins := map[string]string{}
	for _, t := range p.Topics() {
		spelling := strings.ReplaceAll(t.Name, ".", "_")
		if twin, ok := twins[spelling]; ok {
			return nil, fmt.Errorf(`a cluster cannot hold both %s and %s, since "." and "_" collide; change %s`, twin, t.Name, t.Setting)
		}
		twins[spelling] = t.Name
		plan.Topics = append(plan.Topics, Topic{t.Name, t.Kind, uses[t.Kind], t.OnlyFor, 1, options.Replication, plan.settings})
	}
	plan.addACLs()
	plan.addNotes()
	return plan, nil
}

func (o *Options) normalise() error {
	if o.Principal = cmp.Or(o.Principal, DefaultPrincipal); !strings.Contains(o.Principal, ":") {
		o.Principal = "User:" + o.Principal
	}
	kind, name, _ := strings.Cut(o.Principal, ":")
	if strings.EqualFold(kind, "User") {
		o.Principal = "User:" + name // Kafka would take "user:" and match nobody
	}
	switch {
	case kind == "" || name == "" || name == "*" || logging.Printable(o.Principal) != o.Principal:
		return fmt.Errorf("--principal is %q: expected one principal, such as User:milvus or User:CN=milvus", o.Principal)
	case o.Replication < 1 || o.Replication > 100:
		return fmt.Errorf("--replication is %d: expected a number from 1 to 100", o.Replication)
	case o.Retention < time.Minute:
		return fmt.Errorf("--retention is %s: expected at least 1m, and well over any checkpoint lag", o.Retention)
	}
	return nil
}

// Names lists the planned topics.
func (p *Plan) Names() []string {
	names := make([]string, len(p.Topics))
	for i, t := range p.Topics {
		names[i] = t.Name
	}
	return names
}

func (p *Plan) addACLs() {
	if len(p.Topics) > 0 {
		p.ACLs = append(p.ACLs, ACL{"topic", "literal", p.Names(), []string{"Read", "Write", "Describe", "DescribeConfigs"},
			"DescribeConfigs is for topicgate check"})
	}
	p.ACLs = append(p.ACLs, ACL{"group", "literal", []string{"*"}, []string{"Read", "Describe"}, "Milvus's group ids share no prefix; Read is for its commits"})
	if p.options.DescribePrefix {
		p.ACLs = append(p.ACLs, ACL{"topic", "prefixed", []string{p.policy.Scheme().Cluster + "-"}, []string{"Describe"},
			"tells a missing topic from a missing ACL"})
	}
}

func (p *Plan) addNotes() {
	if p.MilvusVersion == "" {
		p.Notes = append(p.Notes, "No milvus.version is set, so the plan has the topics of every release. Set it to ask for fewer.")
	}
	if patterns := p.policy.Patterns(); len(patterns) > 0 {
		p.Notes = append(p.Notes, "Topics that only policy.allow_patterns admits cannot be listed; they and their ACLs are not in the plan.")
	}
	p.Notes = append(p.Notes, "The Milvus Operator, up to v1.3.8, checks Kafka from its own pod with a topic named _milvus-operator. "+
		"That traffic does not pass topicgate; if you use the Operator, ask for that topic too.")
}

// bindings spells the ACLs out, one for each resource and operation.
func (p *Plan) bindings() (all []kmsg.CreateACLsRequestCreation) {
	for _, acl := range p.ACLs {
		// The texts are this package's own, so they parse.
		resource, _ := kmsg.ParseACLResourceType(acl.Resource)
		pattern, _ := kmsg.ParseACLResourcePatternType(acl.Pattern)
		for _, name := range acl.Names {
			for _, text := range acl.Operations {
				operation, _ := kmsg.ParseACLOperation(text)
				all = append(all, kmsg.CreateACLsRequestCreation{
					ResourceType: resource, ResourceName: name, ResourcePatternType: pattern,
					Principal: p.Principal, Host: "*", Operation: operation, PermissionType: kmsg.ACLPermissionTypeAllow,
				})
			}
		}
	}
	return all
}

func (t Topic) description() string {
	if t.OnlyFor == "" {
		return t.Use
	}
	return t.Use + "; only for Milvus " + t.OnlyFor
}
