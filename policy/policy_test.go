package policy_test

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/topicgate/topicgate/policy"
)

func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

type edit = func(*policy.Rules)

func rulesWith(edits ...edit) policy.Rules {
	rules := policy.Rules{Scheme: policy.DefaultScheme()}
	for _, apply := range edits {
		apply(&rules)
	}
	return rules
}

func compile(t rapid.TB, edits ...edit) *policy.Policy {
	t.Helper()
	p, err := policy.New(rulesWith(edits...))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func release(text string) edit {
	v, err := policy.ParseVersion(text)
	if err != nil {
		panic(err)
	}
	return func(r *policy.Rules) { r.Scheme.Version = v }
}

func names(p *policy.Policy) []string {
	var all []string
	for _, topic := range p.Topics() {
		all = append(all, strings.TrimPrefix(topic.Name, "by-dev-"))
	}
	return all
}

func TestTopicsByRelease(t *testing.T) {
	const dml, delta, tick, replicate = "rootcoord-dml_0", "rootcoord-delta_0", "datacoord-timetick-channel", "replicate-msg"
	one := func(r *policy.Rules) { r.Scheme.DMLChannels = 1 }
	noRPC := func(r *policy.Rules) { r.Scheme.TimeTickByRPC = false }
	preCreated := func(r *policy.Rules) { r.Scheme.PreCreated, r.Scheme.PreCreatedTimeTick = []string{"a", "b"}, "tt" }
	for _, tc := range []struct {
		release string
		edit    edit
		want    []string
	}{
		{"", one, []string{dml, delta, tick, replicate}},
		{"2.1", one, []string{dml, delta, tick}},
		{"v2.2.16", one, []string{dml, delta, tick}},
		{"2.3.1", one, []string{dml}},
		{"2.3.2", one, []string{dml, replicate}},
		{"2.3", one, []string{dml, replicate}},
		{"v2.4.9-gpu", noRPC, []string{dml, tick, replicate}},
		{"2.5.x", noRPC, []string{dml, replicate}},
		{"2.6.0", one, []string{dml}},
		{"2.10", one, []string{dml}},
		{"3.0", noRPC, []string{dml}},
		{"", preCreated, []string{"a", "b", tick, "tt", replicate}},
		{"2.2", preCreated, []string{dml, delta, tick}},
		{"2.6", preCreated, []string{"a", "b"}},
	} {
		if got := names(compile(t, one, release(tc.release), tc.edit)); !slices.Equal(got, tc.want) {
			t.Errorf("release %q: got %v, want %v", tc.release, got, tc.want)
		}
	}
}

func TestDecisions(t *testing.T) {
	p := compile(t, release("2.4"), func(r *policy.Rules) {
		r.Allow = []string{"extra", "banned"}
		r.AllowPatterns = []string{`cdc-\d+|cdc-\d+-x`, `_.*`}
		r.Deny = []string{"banned", "cdc-13", "by-dev-rootcoord-dml_3"}
	})
	for name, want := range map[string]string{
		"by-dev-rootcoord-dml_15":           "true in_scheme milvus.dml_channels  ",
		"extra":                             "true explicit_allow policy.allow  ",
		"cdc-1-x":                           `true allow_pattern policy.allow_patterns cdc-\d+|cdc-\d+-x `,
		"by-dev-rootcoord-dml_16":           "false index_out_of_range milvus.dml_channels 0-15 16",
		"prod-rootcoord-dml_0":              "false wrong_prefix milvus.cluster by-dev prod",
		"BY-DEV-replicate-msg":              "false wrong_prefix milvus.cluster by-dev BY-DEV",
		"by-dev-rootcoord-delta_0":          "false unused_by_version milvus.version 2.4 delta",
		"by-dev-datacoord-timetick-channel": "false unused_by_version milvus.timetick_by_rpc true false",
		"banned":                            "false explicit_deny policy.deny  ",
		"cdc-13":                            "false explicit_deny policy.deny  ",
		"by-dev-rootcoord-dml_3":            "false explicit_deny policy.deny  ",
		"__consumer_offsets":                "false internal_topic   ",
		"_a b":                              "false illegal_name   ",
		"":                                  "false illegal_name   ",
		"..":                                "false illegal_name   ",
		"by-dev-rootcoord-dml_0\n":          "false illegal_name   ",
		"_" + strings.Repeat("a", 249):      "false illegal_name   ",
		"by-dev-rootcoord-dml_01":           "false not_in_scheme policy.allow  ",
		"by-dev-rootcoord-dml_-1":           "false not_in_scheme policy.allow  ",
		"by-dev-rootcoord-dml.1":            "false not_in_scheme policy.allow  ",
		"xcdc-1":                            "false not_in_scheme policy.allow  ",
		"cdc-1-xy":                          "false not_in_scheme policy.allow  ",
	} {
		d := p.Decide(name)
		if got := fmt.Sprintf("%v %s %s %s %s", d.Allowed, d.Reason, d.Setting, d.Expected, d.Actual); got != want {
			t.Errorf("%q: got %q, want %q", name, got, want)
		}
		if d.Allowed != p.Allows(name) || d.Allowed != (d.Hint == "") {
			t.Errorf("%q: Allows is %v and the hint %q for %+v", name, p.Allows(name), d.Hint, d)
		}
	}
}

func TestZeroPolicyDenies(t *testing.T) {
	var p policy.Policy
	for _, name := range []string{"by-dev-rootcoord-dml_0", "a-_0", "a-", ""} {
		if d := p.Decide(name); d.Allowed || d.Reason == "" {
			t.Errorf("%q: %+v", name, d)
		}
	}
}

func TestUnusableRulesNameTheirSetting(t *testing.T) {
	for i, tc := range []struct {
		setting string
		edit    edit
	}{
		{"milvus.cluster", func(r *policy.Rules) { r.Scheme.Cluster = "" }},
		{"milvus.cluster", func(r *policy.Rules) { r.Scheme.Cluster = "a-partition-b" }},
		{"milvus.cluster", func(r *policy.Rules) { r.Scheme.Cluster = "my cluster" }},
		{"milvus.cluster", func(r *policy.Rules) { r.Scheme.Cluster = "__x" }},
		{"milvus.dml_channels", func(r *policy.Rules) { r.Scheme.DMLChannels = 0 }},
		{"milvus.dml_channels", func(r *policy.Rules) { r.Scheme.DMLChannels = policy.MaxDMLChannels + 1 }},
		{"milvus.dml_name", func(r *policy.Rules) { r.Scheme.DMLName = strings.Repeat("x", 240) }},
		{"milvus.replicate_name", func(r *policy.Rules) { r.Scheme.ReplicateName = "" }},
		{"milvus.pre_created_topics", func(r *policy.Rules) { r.Scheme.PreCreated = []string{"a", "a"} }},
		{"milvus.pre_created_topics", func(r *policy.Rules) { r.Scheme.PreCreated = []string{"a", ""} }},
		{"milvus.pre_created_timetick", func(r *policy.Rules) { r.Scheme.PreCreatedTimeTick = "a/b" }},
		{"policy.allow", func(r *policy.Rules) { r.Allow = []string{"__consumer_offsets"} }},
		{"policy.allow_patterns", func(r *policy.Rules) { r.AllowPatterns = []string{"a)|(.*"} }},
		{"policy.deny", func(r *policy.Rules) { r.Deny = []string{"orders-*"} }},
	} {
		_, err := policy.New(rulesWith(tc.edit))
		if bad, ok := errors.AsType[*policy.SettingError](err); !ok || bad.Setting != tc.setting {
			t.Errorf("case %d: got %v, want an error about %s", i, err, tc.setting)
		}
	}
	for _, text := range []string{"2", "1.1", "latest", "2.5.", "2,5", "2.5.14.1"} {
		if _, err := policy.ParseVersion(text); err == nil {
			t.Errorf("version %q was accepted", text)
		}
	}
}

func TestEarlierSchemesOnlyWiden(t *testing.T) {
	p := compile(t, func(r *policy.Rules) {
		r.Earlier = []policy.Scheme{r.Scheme}
		r.Scheme.Cluster = "prod"
	})
	if !p.Allows("prod-rootcoord-dml_0") || !p.Allows("by-dev-rootcoord-dml_0") {
		t.Errorf("both prefixes should be admitted: %v", names(p))
	}
	if d := p.Decide("x-rootcoord-dml_0"); d.Expected != "prod" {
		t.Errorf("a refusal should cite the current prefix: %+v", d)
	}
}

func TestIDFollowsWhatIsAdmitted(t *testing.T) {
	allow := func(names ...string) edit { return func(r *policy.Rules) { r.Allow = names } }
	if a, b := compile(t, allow("a", "b")).ID(), compile(t, allow("b", "a")).ID(); a != b {
		t.Errorf("order changed the id: %s, %s", a, b)
	}
	if a, b := compile(t, allow("a")).ID(), compile(t, allow("b")).ID(); a == b {
		t.Errorf("different policies share the id %s", a)
	}
}

func TestRangesAreExact(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		cluster := rapid.StringMatching(`[a-z][a-z0-9._-]{0,8}`).Draw(t, "cluster")
		channels := rapid.IntRange(1, 300).Draw(t, "channels")
		p := compile(t, func(r *policy.Rules) { r.Scheme.Cluster, r.Scheme.DMLChannels = cluster, channels })

		index := rapid.IntRange(-2, 2*channels).Draw(t, "index")
		format := rapid.SampledFrom([]string{"%d", "0%d", "+%d", "%d_0", "%d."}).Draw(t, "format")
		name := cluster + "-rootcoord-dml_" + fmt.Sprintf(format, index)
		if want := format == "%d" && index >= 0 && index < channels; p.Allows(name) != want {
			t.Fatalf("%q with %d channels: allowed should be %v", name, channels, want)
		}
	})
}

func FuzzDecide(f *testing.F) {
	for _, name := range []string{"by-dev-rootcoord-dml_0", "x-replicate-msg", "by-dev-rootcoord-dml_99999999999999999999", "_"} {
		f.Add(name)
	}
	p := compile(f, release("2.3"))
	listed := p.Topics()
	f.Fuzz(func(t *testing.T, name string) {
		d := p.Decide(name)
		if want := slices.ContainsFunc(listed, func(topic policy.Topic) bool { return topic.Name == name }); d.Allowed != want {
			t.Fatalf("%q: %+v", name, d)
		}
		if v, err := policy.ParseVersion(name); err == nil && v.String() != name {
			t.Fatalf("version %q reads back as %q", name, v)
		}
	})
}
