package policy

import (
	"fmt"
	"strconv"
	"strings"
)

// MaxDMLChannels bounds Scheme.DMLChannels.
const MaxDMLChannels = 16384

// reservedByMilvus makes Milvus panic wherever it is in a generated name.
const reservedByMilvus = "-partition-"

// Scheme holds the Milvus settings that topic names are made from.
type Scheme struct {
	// Version narrows the scheme to the topics that a release uses.
	Version Version
	// Cluster is the prefix of every generated name.
	Cluster string
	// DMLChannels is the size of the DML and delta pools.
	DMLChannels int
	// The sub-names that follow the prefix.
	DMLName, DeltaName, TimeTickName, ReplicateName string
	// TimeTickByRPC keeps the time ticks of Milvus 2.3 and 2.4 out of Kafka.
	TimeTickByRPC bool
	// PreCreated names replace the DML pool, from Milvus 2.3 on.
	PreCreated []string
	// PreCreatedTimeTick is admitted beside the ordinary time-tick topic.
	PreCreatedTimeTick string
}

// DefaultScheme returns the values that Milvus ships with.
func DefaultScheme() Scheme {
	return Scheme{
		Cluster:       "by-dev",
		DMLChannels:   16,
		DMLName:       "rootcoord-dml",
		DeltaName:     "rootcoord-delta",
		TimeTickName:  "datacoord-timetick-channel",
		ReplicateName: "replicate-msg",
		TimeTickByRPC: true,
	}
}

// Kind is what a topic is used for.
type Kind string

// The kinds of topic.
const (
	DML       Kind = "dml"
	Delta     Kind = "delta"
	TimeTick  Kind = "timetick"
	Replicate Kind = "replicate"
	Extra     Kind = "extra" // listed in Rules.Allow
)

// Topic is a name that a policy admits.
type Topic struct {
	Name string
	Kind Kind
	// Setting is the one that the name comes from.
	Setting string
	// OnlyFor names the releases that use the topic, if the scheme has no
	// Version and some releases do without it.
	OnlyFor string
}

// A family is the generated names of one kind.
type family struct {
	kind     Kind
	subName  string
	setting  string
	pooled   bool   // one topic per channel
	releases string // the ones that use it; empty for all
	used     bool   // by this scheme's release
}

func (s Scheme) families() []family {
	v, unknown := s.Version, s.Version.IsZero()
	return []family{
		{DML, s.DMLName, SettingDMLName, true, "", true},
		{Delta, s.DeltaName, SettingDeltaName, true, "up to 2.2", unknown || v.before(2, 3, 0)},
		{TimeTick, s.TimeTickName, SettingTimeTickName, false, "up to 2.2, and 2.3-2.4 with byRPC off",
			unknown || v.before(2, 3, 0) || v.before(2, 5, 0) && !s.TimeTickByRPC},
		{Replicate, s.ReplicateName, SettingReplicateName, false, "2.3.2 to 2.5",
			unknown || !v.before(2, 3, 2) && v.before(2, 6, 0)},
	}
}

func (s Scheme) usesPreCreated() bool {
	return len(s.PreCreated) > 0 && s.knowsPreCreated()
}

func (s Scheme) knowsPreCreated() bool {
	return s.Version.IsZero() || !s.Version.before(2, 3, 0)
}

func (s Scheme) name(f family, index int) string {
	if f.pooled {
		return s.Cluster + "-" + f.subName + "_" + strconv.Itoa(index)
	}
	return s.Cluster + "-" + f.subName
}

func (s Scheme) topics() []Topic {
	var topics []Topic
	for _, f := range s.families() {
		add := func(name, setting string) {
			topic := Topic{Name: name, Kind: f.kind, Setting: setting}
			if s.Version.IsZero() {
				topic.OnlyFor = f.releases
			}
			topics = append(topics, topic)
		}
		switch {
		case !f.used:
		case !f.pooled:
			add(s.name(f, 0), f.setting)
			if f.kind == TimeTick && s.PreCreatedTimeTick != "" && s.knowsPreCreated() {
				add(s.PreCreatedTimeTick, SettingPreCreatedTimeTick)
			}
		case !s.usesPreCreated():
			for i := range s.DMLChannels {
				add(s.name(f, i), SettingDMLChannels)
			}
		case f.kind == DML:
			for _, name := range s.PreCreated {
				add(name, SettingPreCreated)
			}
		}
	}
	return topics
}

// validate refuses what Milvus would panic on and what Kafka would not name a topic.
func (s Scheme) validate() error {
	if s.Cluster == "" || strings.Contains(s.Cluster+"-", reservedByMilvus) {
		return &SettingError{SettingCluster, s.Cluster, `a prefix that is not empty and puts no "-partition-" in a name`}
	}
	if err := checkName(SettingCluster, s.Cluster, s.Cluster+"-"+DefaultScheme().DMLName); err != nil {
		return err
	}
	if s.DMLChannels < 1 || s.DMLChannels > MaxDMLChannels {
		return &SettingError{SettingDMLChannels, strconv.Itoa(s.DMLChannels), fmt.Sprintf("a number from 1 to %d", MaxDMLChannels)}
	}
	for _, f := range s.families() {
		if f.subName == "" || strings.Contains("-"+f.subName, reservedByMilvus) {
			return &SettingError{f.setting, f.subName, `a sub-name that is not empty and puts no "-partition-" in a name`}
		}
		if err := checkName(f.setting, f.subName, s.name(f, s.DMLChannels-1)); err != nil && f.used {
			return err
		}
	}
	seen := map[string]bool{}
	for _, name := range s.PreCreated {
		if err := checkName(SettingPreCreated, name, name); err != nil {
			return err
		}
		if seen[name] {
			return &SettingError{SettingPreCreated, name, "each name once"}
		}
		seen[name] = true
	}
	if s.PreCreatedTimeTick != "" {
		return checkName(SettingPreCreatedTimeTick, s.PreCreatedTimeTick, s.PreCreatedTimeTick)
	}
	return nil
}
