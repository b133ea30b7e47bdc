package config_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/topicgate/topicgate/internal/config"
)

const readsMilvus = "kafka.brokers: kafka:9092\nmilvus.config_files: [milvus.yaml, user.yaml]\n"

func withMilvus(own, shipped, user string) files {
	return files{"gate.yaml": readsMilvus + own, "milvus.yaml": shipped, "user.yaml": user}
}

func topics(cfg *config.Config) string {
	var names []string
	for _, topic := range cfg.Rules.Policy.Topics() {
		names = append(names, topic.Name)
	}
	return strings.Join(names, " ")
}

func TestMilvussFilesAreReadAsMilvusDoes(t *testing.T) {
	const shipped = `
msgChannel:
  chanNamePrefix:
    cluster: by-dev
    rootCoordDml: rootcoord-dml
rootCoord: {dmlChannelNum: 1}
common:
  preCreatedTopic: {enabled: false, names: [topic1, topic2], timeticker: timetick-channel}
`
	for user, want := range map[string]string{
		"# comments\u00a0only\n":                           "by-dev-rootcoord-dml_0 by-dev-replicate-msg",
		"msgChannel: {chanNamePrefix: {cluster: a}}":       "a-rootcoord-dml_0 a-replicate-msg",
		"\ufeffMSG_CHANNEL/chanNamePrefix.Cluster: a\r\n":  "a-rootcoord-dml_0 a-replicate-msg",
		"common.chanNamePrefix: {cluster: a}":              "a-rootcoord-dml_0 a-replicate-msg",
		"common.chanNamePrefix: {replicateMsg: r}":         "by-dev-rootcoord-dml_0 by-dev-r",
		"msgChannel.chanNamePrefix.cluster: 010":           "8-rootcoord-dml_0 8-replicate-msg",
		`rootCoord.dmlChannelNum: "02"`:                    "by-dev-rootcoord-dml_0 by-dev-rootcoord-dml_1 by-dev-replicate-msg",
		"rootCoord: {dmlChannelNum: 2}\nrootCoord: {x: 1}": "by-dev-rootcoord-dml_0 by-dev-replicate-msg",
		"dataNode.timetick.byRPC: off":                     "by-dev-rootcoord-dml_0 by-dev-datacoord-timetick-channel by-dev-replicate-msg",
		"common.preCreatedTopic.enabled: true":             "topic1 topic2 by-dev-replicate-msg",

		"common.chanNamePrefix.cluster: a\nmsgChannel.chanNamePrefix.cluster: b":                   "b-rootcoord-dml_0 b-replicate-msg",
		"common.preCreatedTopic: {enabled: true, names: ' a , b'}\ndatanode.timetick.byrpc: false": "a b by-dev-datacoord-timetick-channel timetick-channel by-dev-replicate-msg",
	} {
		cfg, err := config.Load(withMilvus("milvus.version: 2.4", shipped, user).sources())
		if err != nil {
			t.Errorf("%q: %v", user, err)
		} else if got := topics(cfg); got != want || len(cfg.Disagreements) > 0 {
			t.Errorf("%q: got %s and %v, want %s", user, got, cfg.Disagreements, want)
		}
	}
}

func TestWhatMilvusCannotUseIsAnErrorWithItsFileAndKey(t *testing.T) {
	for user, want := range map[string]string{
		"msgChannel.chanNamePrefix.cluster:":                        `msgChannel.chanNamePrefix.cluster in user.yaml is ""`,
		"common: {chanNamePrefix: {cluster: a-partition-b}}":        `common.chanNamePrefix.cluster in user.yaml is "a-partition-b"`,
		"msgChannel.chanNamePrefix.cluster: a-partition":            `msgChannel.chanNamePrefix.cluster in user.yaml is "a-partition"`,
		"common.chanNamePrefix.rootCoordDml: partition-x":           `common.chanNamePrefix.rootCoordDml in user.yaml is "partition-x"`,
		"common.chanNamePrefix.rootCoordDml: d m l":                 `common.chanNamePrefix.rootCoordDml in user.yaml is "d m l"`,
		"rootCoord.dmlChannelNum: many":                             `rootCoord.dmlChannelNum in user.yaml is "many"`,
		"rootCoord.dmlChannelNum: 0":                                `rootCoord.dmlChannelNum in user.yaml is "0"`,
		"common.preCreatedTopic: {enabled: true}":                   "common.preCreatedTopic.enabled in user.yaml",
		"common.preCreatedTopic: {enabled: true, names: 'a,'}":      `common.preCreatedTopic.names in user.yaml is "a,"`,
		"common.preCreatedTopic: {enabled: true, names: [a, a]}":    "each name once",
		"rootCoord: {dmlChannelNum: 1}\nrootcoord.dmlchannelnum: 2": "picks either value by chance",
		"minio:\n  secretAccessKey: *hunter2":                       "user.yaml: expected YAML",
		"a: b\nrootCoord:\n  dmlChannelNum:\u00a04":                 "user.yaml has non-breaking spaces, the first on line 3",
		"hunter2": "user.yaml line 1: expected YAML",
	} {
		_, err := config.Load(withMilvus("milvus.cluster: pinned", "", user).sources())
		expectError(t, err, want)
		if err != nil && strings.Contains(err.Error(), "hunter2") {
			t.Errorf("a secret is in %v", err)
		}
	}
	_, err := load(readsMilvus)
	expectError(t, err, "milvus.config_files", "milvus.yaml")
}

func TestOwnSettingsWinAndThePrefixIsPinned(t *testing.T) {
	cfg, err := config.Load(withMilvus("milvus: {cluster: prod, version: 2.6, dml_channels: 16}", "",
		"msgChannel.chanNamePrefix.cluster: hr\ncommon.preCreatedTopic: {enabled: true, names: [prod-a, payroll, production]}").sources())
	if err != nil {
		t.Fatal(err)
	}
	if got := topics(cfg); got != "prod-a" || len(cfg.Disagreements) != 2 {
		t.Fatalf("got %s and %v", got, cfg.Disagreements)
	}
	expectError(t, errors.New(fmt.Sprint(cfg.Disagreements)),
		`milvus.cluster is "prod" (from gate.yaml), but msgChannel.chanNamePrefix.cluster in user.yaml is "hr"`, "payroll, production, outside the prefix prod")
}

func TestMilvussFilesOnlyWidenAndOwnSettingsAlsoNarrow(t *testing.T) {
	const release = "milvus.version: 2.6\n"
	disk := withMilvus(release, "", "rootCoord.dmlChannelNum: 2\n")
	reloader, _, err := config.NewReloader(disk.sources())
	if err != nil {
		t.Fatal(err)
	}
	for _, step := range []struct{ file, content, want string }{
		{"user.yaml", "rootCoord.dmlChannelNum: 1\n", "by-dev-rootcoord-dml_0 by-dev-rootcoord-dml_1"},
		{"user.yaml", "rootCoord.dmlChannelNum: 1\ncommon.chanNamePrefix.cluster: new\n", "new-rootcoord-dml_0 by-dev-rootcoord-dml_0 by-dev-rootcoord-dml_1"},
		{"gate.yaml", readsMilvus + release + "milvus.dml_channels: 1\n", "new-rootcoord-dml_0 by-dev-rootcoord-dml_0"},
		{"gate.yaml", readsMilvus + release + "milvus.cluster: by-dev\n", "by-dev-rootcoord-dml_0 by-dev-rootcoord-dml_1"},
	} {
		if reloader.Changed() {
			t.Error("a change is seen before there is one")
		}
		if disk[step.file] = step.content; !reloader.Changed() {
			t.Error("a change is not seen")
		}
		cfg, err := reloader.Reload()
		if err != nil {
			t.Fatal(err)
		}
		if got := topics(cfg); got != step.want {
			t.Errorf("after %q: got %s, want %s", step.content, got, step.want)
		}
	}
}

func TestAnUnfinishedFileIsNotApplied(t *testing.T) {
	t.Setenv("TOPICGATE_KAFKA_BROKERS", "kafka:9092")
	const whole = "# the policy\nmilvus.dml_channels: 128\n"
	disk := files{"gate.yaml": whole}
	reloader, _, err := config.NewReloader(disk.sources())
	if err != nil {
		t.Fatal(err)
	}
	for cut := range len(whole) {
		disk["gate.yaml"] = whole[:cut]
		reloader.Changed()
		if _, err := reloader.Reload(); err == nil || reloader.Changed() {
			t.Errorf("%q was applied, or is tried again", whole[:cut])
		}
	}

	disk["gate.yaml"] = "milvus.cluster: a\n"
	reloader.Changed()
	disk["gate.yaml"] += "milvus.dml_channels: 128\n"
	if _, err := reloader.Reload(); !errors.Is(err, config.ErrStillChanging) {
		t.Errorf("got %v while the file grows", err)
	}
}

func FuzzMilvusFile(f *testing.F) {
	for _, yaml := range []string{"common: {preCreatedTopic: {enabled: true, names: [a, [b], prod-c]}}", "a: &a {b: *a}", "~: {1: 2}"} {
		f.Add(yaml)
	}
	f.Fuzz(func(t *testing.T, yaml string) {
		cfg, err := config.Load(withMilvus("milvus: {cluster: prod, dml_channels: 1}", "", yaml).sources())
		if err != nil {
			return
		}
		for _, topic := range cfg.Rules.Policy.Topics() {
			if !strings.HasPrefix(topic.Name, "prod-") {
				t.Fatalf("%q reaches %s", yaml, topic.Name)
			}
		}
	})
}
