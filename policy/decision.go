package policy

import (
	"fmt"
	"strconv"
	"strings"
)

// Reason is a stable code for why a name was admitted or refused.
type Reason string

// Reasons for admitting a name.
const (
	InScheme      Reason = "in_scheme"
	ExplicitAllow Reason = "explicit_allow"
	AllowPattern  Reason = "allow_pattern"
)

// Reasons for refusing a name.
const (
	WrongPrefix     Reason = "wrong_prefix"
	IndexOutOfRange Reason = "index_out_of_range"
	UnusedByVersion Reason = "unused_by_version"
	ExplicitDeny    Reason = "explicit_deny"
	InternalTopic   Reason = "internal_topic"
	IllegalName     Reason = "illegal_name"
	NotInScheme     Reason = "not_in_scheme"
)

// Decision is the verdict on one name. Its zero value is a refusal.
type Decision struct {
	Allowed bool
	Reason  Reason
	// Setting is the one that admitted the name, or the one to change so that
	// it is admitted. It is empty where no setting would help.
	Setting string
	// Expected is what that setting says now, and Actual the part of the name
	// that differs from it.
	Expected, Actual string
	// Hint tells a person what to change.
	Hint string
}

func (p *Policy) explainRefusal(name string) Decision {
	switch {
	case !LegalName(name):
		return Decision{Reason: IllegalName, Hint: "Kafka would not accept this name; it needs " + legalNameRule}
	case isInternal(name):
		return Decision{Reason: InternalTopic, Hint: "the broker's internal topics are never served"}
	case p.denied[name]:
		return Decision{Reason: ExplicitDeny, Setting: SettingDeny,
			Hint: "the name is listed in policy.deny; if it is needed, remove it there"}
	}
	if near, ok := p.scheme.nearestShape(name); ok && p.id != "" {
		return p.scheme.explain(near)
	}
	return Decision{Reason: NotInScheme, Setting: SettingAllow,
		Hint: "the name is not in Milvus's naming scheme; if it is needed, add it to policy.allow"}
}

// A shape is a name taken apart as one of a family, under any prefix and index.
type shape struct {
	family
	prefix, index string
}

// nearestShape prefers the scheme's own prefix, since one sub-name may end
// with another.
func (s Scheme) nearestShape(name string) (near shape, found bool) {
	for _, f := range s.families() {
		stem, index := name, ""
		if f.pooled {
			at := strings.LastIndexByte(name, '_')
			if at < 0 || !isIndex(name[at+1:]) {
				continue
			}
			stem, index = name[:at], name[at+1:]
		}
		prefix, ok := strings.CutSuffix(stem, "-"+f.subName)
		if ok && prefix != "" && (!found || prefix == s.Cluster) {
			near, found = shape{f, prefix, index}, true
		}
	}
	return near, found
}

// isIndex accepts a number only as Milvus would print it: no sign, no padding.
func isIndex(text string) bool {
	n, err := strconv.ParseUint(text, 10, 64)
	return err == nil && strconv.FormatUint(n, 10) == text
}

func (s Scheme) explain(near shape) Decision {
	switch {
	case near.prefix != s.Cluster:
		return Decision{Reason: WrongPrefix, Setting: SettingCluster, Expected: s.Cluster, Actual: near.prefix,
			Hint: fmt.Sprintf("the prefix is %s, the policy's is %s; Milvus takes it from msgChannel.chanNamePrefix.cluster "+
				"or common.chanNamePrefix.cluster: restore it there, or change milvus.cluster if the new one is meant",
				near.prefix, s.Cluster)}
	case !near.used && near.kind == TimeTick && s.Version.before(2, 5, 0):
		return Decision{Reason: UnusedByVersion, Setting: SettingTimeTickByRPC, Expected: "true", Actual: "false",
			Hint: fmt.Sprintf("Milvus %s uses the time-tick topic only with dataNode.timetick.byRPC off; "+
				"if it is off, set milvus.timetick_by_rpc to false", s.Version)}
	case !near.used:
		return Decision{Reason: UnusedByVersion, Setting: SettingVersion, Expected: s.Version.String(), Actual: string(near.kind),
			Hint: fmt.Sprintf("Milvus %s has no %s topic (releases that do: %s); if another release runs here, "+
				"correct milvus.version", s.Version, near.kind, near.releases)}
	case s.usesPreCreated():
		return Decision{Reason: NotInScheme, Setting: SettingPreCreated,
			Hint: "pre-created topics replace the channel pool; if older collections still use this channel, add it to policy.allow"}
	}
	span := fmt.Sprintf("0-%d", s.DMLChannels-1)
	return Decision{Reason: IndexOutOfRange, Setting: SettingDMLChannels, Expected: span, Actual: near.index,
		Hint: fmt.Sprintf("the policy has %d DML channels (%s); if Milvus uses more, raise milvus.dml_channels", s.DMLChannels, span)}
}
