// Package milvus reads, as Milvus does, the settings in Milvus's own files that
// topic names are made from.
package milvus

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/topicgate/topicgate/policy"
)

const (
	namesSection       = "msgChannel.chanNamePrefix."
	legacyNamesSection = "common.chanNamePrefix."
	channelsKey        = "rootCoord.dmlChannelNum"
	byRPCKey           = "dataNode.timetick.byRPC"
	preCreatedKey      = "common.preCreatedTopic.enabled"
	preCreatedNamesKey = "common.preCreatedTopic.names"
	preCreatedTickKey  = "common.preCreatedTopic.timeticker"
)

var (
	shipped = policy.DefaultScheme()

	// nameParts have a key in both sections.
	nameParts = []struct{ key, setting, shipped string }{
		{"cluster", policy.SettingCluster, shipped.Cluster},
		{"rootCoordDml", policy.SettingDMLName, shipped.DMLName},
		{"rootCoordDelta", policy.SettingDeltaName, shipped.DeltaName},
		{"dataCoordTimeTick", policy.SettingTimeTickName, shipped.TimeTickName},
		{"replicateMsg", policy.SettingReplicateName, shipped.ReplicateName},
	}

	wantedKeys = func() (keys []string) {
		for _, part := range nameParts {
			keys = append(keys, normal(namesSection+part.key), normal(legacyNamesSection+part.key))
		}
		for _, key := range []string{channelsKey, byRPCKey, preCreatedKey, preCreatedNamesKey, preCreatedTickKey} {
			keys = append(keys, normal(key))
		}
		return keys
	}()
)

// Value is what Milvus takes for one setting.
type Value struct {
	// Text is in the form of the topicgate setting.
	Text string
	// Key is Milvus's. File is empty where Milvus's default applies.
	Key, File string
}

// Origin says where the value is from.
func (v Value) Origin() string {
	if v.File == "" {
		return "Milvus's default for " + v.Key
	}
	return v.Key + " in " + v.File
}

// Invalid reports that Milvus or Kafka cannot work with text, which is the value or a part of it.
func (v Value) Invalid(text, expected string) error {
	return fmt.Errorf("%s is %q: expected %s", v.Origin(), text, expected)
}

// Values are keyed by the topicgate setting that each stands in for.
type Values map[string]Value

// Read merges files, of which later ones win.
func Read(paths []string, readFile func(string) ([]byte, error)) (Values, error) {
	all := entries{}
	for _, path := range paths {
		data, err := readFile(path)
		if err != nil {
			return nil, fmt.Errorf("cannot read one of milvus.config_files: %w", err)
		}
		found, err := parseFile(path, data)
		if err != nil {
			return nil, err
		}
		maps.Copy(all, found)
	}

	values := Values{}
	for _, part := range nameParts {
		v := all.get(namesSection+part.key, part.shipped)
		// The shipped file spells out the default, which must not hide a legacy key.
		if legacy := all.get(legacyNamesSection+part.key, ""); v.Text == part.shipped && legacy.File != "" {
			v = legacy
		}
		values[part.setting] = v
	}
	values[policy.SettingTimeTickByRPC] = all.boolean(byRPCKey, shipped.TimeTickByRPC)

	channels := all.get(channelsKey, strconv.Itoa(shipped.DMLChannels))
	if n, err := strconv.Atoi(channels.Text); err == nil {
		channels.Text = strconv.Itoa(n)
	} else {
		return nil, channels.Invalid(channels.Text, "a whole number")
	}
	values[policy.SettingDMLChannels] = channels

	return values, all.readPreCreated(values)
}

func (e entries) readPreCreated(values Values) error {
	enabled := e.boolean(preCreatedKey, false)
	if enabled.Text != "true" { // the shipped files hold placeholder names
		enabled.Text = ""
		values[policy.SettingPreCreated], values[policy.SettingPreCreatedTimeTick] = enabled, enabled
		return nil
	}
	names := e.get(preCreatedNamesKey, "")
	if names.File == "" {
		return enabled.Invalid("true", "false, or topics in "+preCreatedNamesKey)
	}
	list := strings.Split(names.Text, ",")
	for i := range list {
		list[i] = strings.TrimSpace(list[i])
	}
	if slices.Contains(list, "") {
		return names.Invalid(names.Text, "topic names, none of them empty")
	}
	names.Text = strings.Join(list, ",")
	values[policy.SettingPreCreated], values[policy.SettingPreCreatedTimeTick] = names, e.get(preCreatedTickKey, "")
	return nil
}

func (e entries) get(key, fallback string) Value {
	if found, ok := e[normal(key)]; ok {
		return Value{found.text, found.key, found.file}
	}
	return Value{Text: fallback, Key: key}
}

// boolean takes what it cannot read as false, as Milvus does.
func (e entries) boolean(key string, fallback bool) Value {
	v := e.get(key, strconv.FormatBool(fallback))
	on, _ := strconv.ParseBool(v.Text)
	v.Text = strconv.FormatBool(on)
	return v
}
