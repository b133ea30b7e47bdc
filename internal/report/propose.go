package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/topicgate/topicgate/policy"
)

// Change is a change of one setting.
type Change struct {
	Setting string `json:"setting"`
	// Action is "set" with Value, or "add" or "remove" with Names.
	Action string   `json:"action"`
	Value  any      `json:"value,omitempty"`
	Names  []string `json:"names,omitempty"`
	Note   string   `json:"note,omitempty"`
}

// propose finds the fewest settings to change so that open would be admitted,
// without cutting off traffic that the log shows to be in use.
func (s *Summary) propose(open []*Finding) []Change {
	changes := []Change{}
	set := func(change Change) {
		change.Action = "set"
		if !slices.ContainsFunc(changes, func(c Change) bool { return c.Setting == change.Setting }) {
			changes = append(changes, change)
		}
	}
	rename, renamed := s.renaming(open)
	if renamed {
		set(rename)
	}

	var allow, undeny []string
	channels := 0
	for _, f := range open {
		switch index := channelIndex(f.Topic); {
		case !policy.LegalName(f.Topic), f.Reason == policy.WrongPrefix && renamed:
		case f.Reason == policy.IndexOutOfRange && index >= 0 && index < policy.MaxDMLChannels:
			channels = max(channels, index+1)
		case f.Reason == policy.UnusedByVersion && f.Setting == policy.SettingTimeTickByRPC:
			set(Change{Setting: f.Setting, Value: false})
		case f.Reason == policy.UnusedByVersion:
			set(Change{Setting: policy.SettingVersion, Value: "", Note: "admits the topics of every release; better, name the one that runs"})
		case f.Reason == policy.ExplicitDeny:
			undeny = append(undeny, f.Topic)
		case f.Reason == policy.NotInScheme, f.Reason == policy.WrongPrefix, f.Reason == policy.IndexOutOfRange:
			allow = append(allow, f.Topic)
		}
	}
	if channels > 0 {
		set(Change{Setting: policy.SettingDMLChannels, Value: channels})
	}
	if len(allow) > 0 {
		changes = append(changes, Change{Setting: policy.SettingAllow, Action: "add", Names: slices.Compact(allow), Note: "leave out what is a typo or is not Milvus's"})
	}
	if len(undeny) > 0 {
		changes = append(changes, Change{Setting: policy.SettingDeny, Action: "remove", Names: slices.Compact(undeny), Note: "somebody denied these on purpose"})
	}
	return changes
}

// renaming proposes a new prefix if only one is asked for, and the log shows no
// use of the old one since.
func (s *Summary) renaming(open []*Finding) (Change, bool) {
	var first *Finding
	channels := 0
	for _, f := range open {
		if f.Reason == policy.IndexOutOfRange || f.Reason == policy.UnusedByVersion { // these are under the old prefix
			return Change{}, false
		}
		if f.Reason != policy.WrongPrefix {
			continue
		}
		if !policy.LegalName(f.Actual) || first != nil && f.Actual != first.Actual {
			return Change{}, false
		}
		if first == nil || f.First.Before(first.First) {
			first = f
		}
		channels = max(channels, channelIndex(f.Topic)+1)
	}
	if first == nil {
		return Change{}, false
	}
	for topic, seen := range s.topics {
		if strings.HasPrefix(topic, first.Expected+"-") && seen.admitted.After(first.First) {
			return Change{}, false
		}
	}
	note := "only if the new prefix is meant: it cuts off the topics under " + first.Expected + ", whose continued use a log does not show"
	if channels > 1 {
		note += fmt.Sprintf(", and needs milvus.dml_channels of %d or more", channels)
	}
	return Change{Setting: policy.SettingCluster, Value: first.Actual, Note: note}, true
}

// channelIndex is -1 for a topic that has none.
func channelIndex(topic string) int {
	index, err := strconv.ParseUint(topic[strings.LastIndexByte(topic, '_')+1:], 10, 30)
	if err != nil {
		return -1
	}
	return int(index)
}
