package config

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/topicgate/topicgate/internal/milvus"
	"github.com/topicgate/topicgate/policy"
)

// Disagreement is a difference between Milvus's files and topicgate's own
// settings, which win.
type Disagreement struct {
	Setting string
	Text    string
}

// compile builds the policy from topicgate's own settings and, where those are
// silent, Milvus's files. Every state of those files since the start stays
// admitted, since a running Milvus keeps its old channels.
func (c *Config) compile(from Sources, running *Config) (err error) {
	rules := c.policy
	if c.Rules.Policy, err = policy.New(rules); err != nil {
		return c.blame(err, nil)
	}
	if len(c.MilvusFiles) == 0 {
		return nil
	}
	current, err := milvus.Read(c.MilvusFiles, from.ReadFile)
	if err != nil {
		return err
	}
	// What Milvus cannot start with is an error even where a setting overrides it.
	theirs, err := c.overlay(current)
	if err != nil {
		return err
	}
	if _, err := policy.New(policy.Rules{Scheme: theirs}); err != nil {
		return c.blame(err, current)
	}

	if running != nil && slices.Equal(running.MilvusFiles, c.MilvusFiles) {
		c.milvusStates = slices.DeleteFunc(slices.Clone(running.milvusStates), func(old milvus.Values) bool { return maps.Equal(old, current) })
	}
	for _, earlier := range c.milvusStates {
		usable, _ := c.usable(earlier)
		if scheme, err := c.overlay(usable); err == nil {
			rules.Earlier = append(rules.Earlier, scheme)
		}
	}
	c.milvusStates = append(c.milvusStates, current)

	var usable milvus.Values
	usable, c.Disagreements = c.usable(current)
	if rules.Scheme, err = c.overlay(usable); err != nil {
		return err
	}
	if c.Rules.Policy, err = policy.New(rules); err != nil {
		return c.blame(err, usable)
	}
	for key, v := range usable {
		if v.File != "" {
			c.values[key] = Value{key, v.Text, v.Origin()}
		}
	}
	return nil
}

// usable leaves out of Milvus's values what topicgate's own settings overrule.
func (c *Config) usable(values milvus.Values) (usable milvus.Values, overruled []Disagreement) {
	usable = milvus.Values{}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		theirs, own := values[key], c.values[key]
		if own.Source == "" {
			var outside []string
			if theirs.Text, outside = c.underPinnedPrefix(key, theirs.Text); len(outside) > 0 {
				overruled = append(overruled, Disagreement{key, fmt.Sprintf("%s names %s, outside the prefix %s that milvus.cluster pins, so it is refused",
					theirs.Origin(), strings.Join(outside, ", "), c.policy.Scheme.Cluster)})
			}
			usable[key] = theirs
		} else if changed, _ := c.overlay(milvus.Values{key: theirs}); fmt.Sprint(changed) != fmt.Sprint(c.policy.Scheme) {
			overruled = append(overruled, Disagreement{key, fmt.Sprintf("%s is %q (from %s), but %s is %q; topicgate's own setting wins",
				key, own.Text, own.Source, theirs.Origin(), theirs.Text)})
		}
	}
	return usable, overruled
}

// underPinnedPrefix keeps whoever edits Milvus's files from reaching other
// people's topics through the names that get no prefix.
func (c *Config) underPinnedPrefix(key, names string) (inside string, outside []string) {
	if c.values[policy.SettingCluster].Source == "" || key != policy.SettingPreCreated && key != policy.SettingPreCreatedTimeTick {
		return names, nil
	}
	kept := slices.DeleteFunc(splitCommas([]string{names}), func(name string) bool {
		if strings.HasPrefix(name, c.policy.Scheme.Cluster+"-") {
			return false
		}
		outside = append(outside, name)
		return true
	})
	return strings.Join(kept, ","), outside
}

// overlay returns the scheme of topicgate's own settings with values put over it.
func (c *Config) overlay(values milvus.Values) (policy.Scheme, error) {
	scratch := &Config{policy: policy.Rules{Scheme: c.policy.Scheme}}
	for _, s := range scratch.settings() {
		if v, ok := values[s.Key]; ok {
			if err := s.parse(asList(v.Text)); err != nil {
				return policy.Scheme{}, v.Invalid(v.Text, err.Error())
			}
		}
	}
	return scratch.policy.Scheme, nil
}

// blame adds to a policy's error where the value came from.
func (c *Config) blame(err error, fromMilvus milvus.Values) error {
	bad, ok := errors.AsType[*policy.SettingError](err)
	if !ok {
		return err
	}
	if v, ok := fromMilvus[bad.Setting]; ok {
		return v.Invalid(bad.Value, bad.Expected)
	}
	return invalid(Value{bad.Setting, bad.Value, c.values[bad.Setting].Source}, bad.Expected)
}
