// Package policy decides which Kafka topics a Milvus cluster may use.
//
//	p, err := policy.New(policy.Rules{Scheme: policy.DefaultScheme()})
//	if err != nil {
//		return err
//	}
//	if d := p.Decide("by-dev-rootcoord-dml_16"); !d.Allowed {
//		fmt.Println(d.Reason, d.Hint)
//	}
//
// A Policy is immutable and safe for concurrent use. Its zero value denies
// every name.
package policy

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"regexp"
	"slices"
)

// Rules are what a Policy is compiled from.
type Rules struct {
	// Scheme describes the topics of the Milvus cluster.
	Scheme Scheme
	// Earlier schemes are admitted too, because a running Milvus keeps the
	// channels it started with. Refusals are explained against Scheme alone.
	Earlier []Scheme
	// Allow lists further exact names.
	Allow []string
	// AllowPatterns are RE2 expressions, matched against the whole name.
	AllowPatterns []string
	// Deny lists exact names that are refused whatever else admits them.
	Deny []string
}

// Policy is a compiled set of Rules.
type Policy struct {
	id       string
	scheme   Scheme
	topics   []Topic
	admitted map[string]Decision
	denied   map[string]bool
	patterns []pattern
}

type pattern struct {
	source string
	re     *regexp.Regexp
}

// New compiles rules. Its error is a *SettingError.
func New(rules Rules) (*Policy, error) {
	p := &Policy{scheme: rules.Scheme, admitted: map[string]Decision{}, denied: map[string]bool{}}
	p.scheme.PreCreated = slices.Clone(p.scheme.PreCreated)

	for _, name := range rules.Deny {
		if !LegalName(name) {
			return nil, &SettingError{SettingDeny, name, legalNameRule}
		}
		p.denied[name] = true
	}
	for _, scheme := range append([]Scheme{rules.Scheme}, rules.Earlier...) {
		if err := scheme.validate(); err != nil {
			return nil, err
		}
		for _, topic := range scheme.topics() {
			p.admit(topic, InScheme)
		}
	}
	for _, name := range rules.Allow {
		if err := checkName(SettingAllow, name, name); err != nil {
			return nil, err
		}
		p.admit(Topic{Name: name, Kind: Extra, Setting: SettingAllow}, ExplicitAllow)
	}
	for _, source := range rules.AllowPatterns {
		re, err := regexp.Compile(source)
		if err != nil {
			return nil, &SettingError{SettingAllowPatterns, source, fmt.Sprintf("an RE2 expression (%v)", err)}
		}
		// The longest match is compared with the whole name. Wrapping the
		// source in ^(...)$ would let one such as `a)|(b` escape the anchors.
		re.Longest()
		p.patterns = append(p.patterns, pattern{source, re})
	}

	sum := sha256.Sum256(fmt.Appendf(nil, "%q%q%q", slices.Sorted(maps.Keys(p.admitted)), p.Patterns(), p.Denied()))
	p.id = fmt.Sprintf("%x", sum[:4])
	return p, nil
}

func (p *Policy) admit(topic Topic, reason Reason) {
	if _, twice := p.admitted[topic.Name]; twice || p.denied[topic.Name] {
		return
	}
	p.topics = append(p.topics, topic)
	p.admitted[topic.Name] = Decision{Allowed: true, Reason: reason, Setting: topic.Setting}
}

// Allows reports Decide(name).Allowed without the cost of explaining a refusal.
func (p *Policy) Allows(name string) bool {
	return p.match(name).Allowed
}

// Decide returns the verdict on a topic name, with its reason.
func (p *Policy) Decide(name string) Decision {
	if d := p.match(name); d.Allowed {
		return d
	}
	return p.explainRefusal(name)
}

func (p *Policy) match(name string) Decision {
	if d, ok := p.admitted[name]; ok {
		return d
	}
	if len(p.patterns) == 0 || p.denied[name] || !LegalName(name) || isInternal(name) {
		return Decision{}
	}
	for _, pat := range p.patterns {
		if pat.re.FindString(name) == name {
			return Decision{Allowed: true, Reason: AllowPattern, Setting: SettingAllowPatterns, Expected: pat.source}
		}
	}
	return Decision{}
}

// ID is a short fingerprint that two policies share when they admit and deny
// the same names and patterns.
func (p *Policy) ID() string { return p.id }

// Scheme returns the naming scheme that the policy was compiled from.
func (p *Policy) Scheme() Scheme {
	scheme := p.scheme
	scheme.PreCreated = slices.Clone(scheme.PreCreated)
	return scheme
}

// Topics lists every topic that is admitted by name: the scheme's, then the
// further ones. What only a pattern admits cannot be listed.
func (p *Policy) Topics() []Topic { return slices.Clone(p.topics) }

// Patterns returns the allow patterns, sorted.
func (p *Policy) Patterns() []string {
	sources := make([]string, len(p.patterns))
	for i, pat := range p.patterns {
		sources[i] = pat.source
	}
	slices.Sort(sources)
	return sources
}

// Denied returns the explicitly denied names, sorted.
func (p *Policy) Denied() []string { return slices.Sorted(maps.Keys(p.denied)) }
