package config_test

import (
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/spf13/pflag"

	"github.com/topicgate/topicgate/internal/config"
)

// files stands in for the disk; the settings file is gate.yaml.
type files map[string]string

func (f files) sources() config.Sources {
	return config.Sources{File: "gate.yaml", ReadFile: func(path string) ([]byte, error) {
		if text, ok := f[path]; ok {
			return []byte(text), nil
		}
		return nil, &os.PathError{Op: "open", Path: path, Err: os.ErrNotExist}
	}}
}

func load(yaml string) (*config.Config, error) {
	return config.Load(files{"gate.yaml": yaml}.sources())
}

func mustLoad(t *testing.T, yaml string) *config.Config {
	t.Helper()
	cfg, err := load(yaml)
	if err != nil {
		t.Fatal(err)
	}
	return cfg
}

func expectError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got %v, want an error with %q", err, part)
		}
	}
}

func TestFlagBeatsVariableBeatsFileBeatsDefault(t *testing.T) {
	t.Setenv("TOPICGATE_MILVUS_CLUSTER", "variable")
	t.Setenv("TOPICGATE_MILVUS_DML_CHANNELS", "2")
	t.Setenv("TOPICGATE_KAFKA_TLS_ENABLED", "true")
	t.Setenv("TOPICGATE_LISTEN_BROKER_PORTS", "7=24100, 8=24101")
	from := files{"gate.yaml": "milvus: {cluster: file, dml_channels: 1, dml_name: file}"}.sources()
	from.Flags = pflag.NewFlagSet("", pflag.ContinueOnError)
	config.AddFlags(from.Flags, "milvus.cluster", "milvus.dml_channels", "kafka.brokers")
	if err := from.Flags.Parse([]string{"--cluster=flag", "--brokers=a:1,b:2", "--brokers=c:3"}); err != nil {
		t.Fatal(err)
	}
	cfg, err := config.Load(from)
	if err != nil {
		t.Fatal(err)
	}
	s := cfg.Rules.Policy.Scheme()
	got := fmt.Sprintln(s.Cluster, s.DMLChannels, s.DMLName, s.DeltaName, cfg.Kafka.TLS.Enabled, cfg.Kafka.Brokers, cfg.Listen.BrokerPorts)
	if want := "flag 2 file rootcoord-delta true [a:1 b:2 c:3] map[7:24100 8:24101]\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

const clean = `listen:
  broker_ports: [{id: 7, port: 24100}]
kafka:
  brokers: [a:1, b:2]
  tls: {enabled: true}
milvus:
  dml_channels: 4
policy:
  mode: audit
  allow: [Extra.Topic]
limits:
  produce_bytes: 1MiB
`

func TestAFileAsPeopleSaveItReadsLikeACleanOne(t *testing.T) {
	essence := func(c *config.Config) []any {
		return []any{c.Listen, c.Kafka, c.Rules.Mode, c.Rules.Policy.ID(), c.Limits}
	}
	replace := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	utf16LE, _ := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune("\ufeff"+clean)))
	want := essence(mustLoad(t, clean))
	for name, yaml := range map[string]string{
		"BOM":            "\ufeff" + clean,
		"UTF-16":         string(utf16LE),
		"CRLF":           replace("\n", "\r\n"),
		"quoted":         replace(": 4", `: " 4"`, "true", `"true"`, "24100", "'24100'"),
		"letter case":    replace("kafka", "KAFKA", "dml_channels", "DML_Channels", "audit", "Audit", "true", "YES", "MiB", "mib", "port:", "Port:"),
		"comma string":   replace("[a:1, b:2]", "a:1, b:2,"),
		"flat keys":      replace("milvus:\n  dml", "milvus.dml"),
		"document marks": "---\n" + clean + "---\n",
		"empty sections": clean + "admin:\nlog: {level: ~}\n",
		"bytes":          replace("1MiB", "1048576"),
	} {
		if got := essence(mustLoad(t, yaml)); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %v, want %v", name, got, want)
		}
	}
}

func TestTextStaysAsTyped(t *testing.T) {
	cfg := mustLoad(t, "milvus: {cluster: 010, version: 2.10}\npolicy: {allow: [1e3, no], allow_patterns: 'x{1,2}'}")
	for _, name := range []string{"010-rootcoord-dml_0", "1e3", "no", "xx"} {
		if !cfg.Rules.Policy.Allows(name) {
			t.Errorf("%s is not admitted", name)
		}
	}
	if got := cfg.Rules.Policy.Scheme().Version.String(); got != "2.10" {
		t.Errorf("the version is %s", got)
	}
}

func TestABadSettingIsNamedWithItsValueAndWhatIsExpected(t *testing.T) {
	for yaml, want := range map[string]string{
		"milvus: {dml_channels: many}":                   `milvus.dml_channels is "many" (from gate.yaml): expected a whole number from 1 to 16384`,
		"milvus: {dml_channels: 010}":                    "leading zero",
		"milvus: {cluster: a b}":                         `milvus.cluster is "a b" (from gate.yaml): expected a topic name`,
		"milvus: {cluster: [a, b]}":                      "one value, not a list",
		"milvus: {version: latest}":                      "a Milvus release",
		"limits: {dial_timeout: 30}":                     "with its unit",
		"limits: {produce_bytes: 64MiB}":                 `limits.buffered_bytes is "32MiB": expected at least`,
		"limits: {request_bytes: 1TB}":                   "a size from",
		"policy: {mode: enforcing}":                      `one of "enforce", "audit"`,
		"policy: {allow_patterns: ['(']}":                "an RE2 expression",
		"kafka: {brokers: kafka}":                        "host:port",
		"kafka: {brokers: 'SASL_SSL://kafka:9092'}":      "no scheme",
		"kafka: {tls: {ca_file: ca.pem}}":                `kafka.tls.enabled is "false": expected true, since kafka.tls.ca_file is set`,
		"kafka: {tls: {enabled: true, cert_file: c}}":    "kafka.tls.key_file",
		"kafka: {sasl: {username: u}}":                   "kafka.sasl.mechanism",
		"kafka: {sasl: {mechanism: plain, username: u}}": "kafka.sasl.password_file",
		"kafka: {sasl: {mechanism: oauthbearer}}":        "kafka.sasl.oauth.token_file",
		"kafka.sasl.oauth.token_url: http://idp/token":   "https",
		"admin: {pprof_address: ':6060'}":                "a loopback address",
		"listen: {broker_ports: [{id: 1}]}":              "{id: 7, port: 24100}",
		"listen: {broker_ports: '1=9,2=9'}":              "each port once",
		"milvus:\n  dml_chanels: 4":                      `gate.yaml:2: unknown key "milvus.dml_chanels"; the nearest known one is milvus.dml_channels`,
		"polcy: {mode: audit}":                           "the nearest known one is policy",
		"brokers: a:1":                                   "the nearest known one is kafka.brokers",
		"policy: {deny: [a]}\nPolicy: {deny: [b]}":       "gate.yaml:2: policy.deny is also set on line 1",
		"policy:\n  mode:\u00a0audit":                    "non-breaking spaces",
		"policy: audit":                                  "expected keys here, such as policy.mode",
		"policy:\n\tmode: audit":                         "indent with spaces",
	} {
		_, err := load(yaml)
		expectError(t, err, want)
	}
}

func TestNoMistakeQuotesASecret(t *testing.T) {
	for _, yaml := range []string{
		"kafka: {sasl: {password: hunter2}}",
		"kafka: {sasl: {mechanism: PLAIN, username: u, password: hunter2, password_file: f}}",
		"kafka: {sasl: {password: [hunter2, x]}}",
		"kafka: {sasl: {password:hunter2}}",
		"kafka: {sasl: {password: a,hunter2}}",
		"kafka: {sasl.oauth.client_secret: a,hunter2: b}",
		"kafka: {sasl: {pasword: hunter2}}",
		"kafka:\n  sasl:\n    password:hunter2",
		"kafka:\n  sasl:\n    password: *hunter2",
		"kafka:\n  sasl:\n    password: !hunter2",
		"kafka: {brokers: 'user:hunter2@kafka:9092'}",
		"kafka.sasl.oauth.token_url: https://id:hunter2@idp/token",
	} {
		if _, err := load(yaml); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: got %v", yaml, err)
		}
	}
	cfg := mustLoad(t, "kafka: {sasl: {mechanism: PLAIN, username: u, password: hunter2}}")
	if shown := fmt.Sprintf("%v %+v", cfg.Values(), cfg.Kafka); strings.Contains(shown, "hunter2") {
		t.Errorf("the password is in %s", shown)
	}
}

func TestAnUnknownVariableIsOnlyAWarning(t *testing.T) {
	t.Setenv("TOPICGATE_KAFKA_BROKER", "hunter2")
	want := []string{"variable TOPICGATE_KAFKA_BROKER is not a setting and is ignored; the nearest is TOPICGATE_KAFKA_BROKERS"}
	if got := mustLoad(t, "").Warnings; !reflect.DeepEqual(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestWhatMayBeServed(t *testing.T) {
	const (
		brokers  = "kafka.brokers: kafka:9092\n"
		open     = brokers + "listen: {address: ':19092', advertised_host: gate}\n"
		password = "kafka.sasl: {mechanism: PLAIN, username: u, password: p}\n"
	)
	for yaml, want := range map[string]string{
		"":                               "kafka.brokers",
		"kafka.brokers: localhost:19092": "not topicgate's own",
		brokers + "listen.address: 0.0.0.0:19092": "listen.advertised_host",
		open + password: "listen.lend_credentials",
		open + "kafka.tls: {enabled: true, cert_file: c, key_file: k}": "listen.lend_credentials",
		open + password + "listen.lend_credentials: true":              "",
		open + "kafka.sasl.mechanism: passthrough":                     "",
		brokers + password: "",
	} {
		if err := mustLoad(t, yaml).CheckServing(); want != "" {
			expectError(t, err, want)
		} else if err != nil {
			t.Errorf("%q: %v", yaml, err)
		}
	}
}

func TestAHugeFileIsRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "gate.yaml")
	if err := os.WriteFile(path, []byte(strings.Repeat("#\n", 1<<20)), 0o600); err != nil {
		t.Fatal(err)
	}
	_, err := config.Load(config.Sources{File: path})
	expectError(t, err, "larger than 1MiB")
}

func FuzzSettingsFile(f *testing.F) {
	for _, yaml := range []string{clean, "kafka: &a {tls: *a}", "policy: {allow: &a [*a]}", "? [a]\n: b", "listen.broker_ports: [{id: {}, port: []}]"} {
		f.Add(yaml)
	}
	f.Fuzz(func(t *testing.T, yaml string) {
		if cfg, err := load(yaml); err == nil && (cfg.Rules.Policy.Allows("__consumer_offsets") || cfg.Limits.ProduceBytes <= 0) {
			t.Fatalf("%q gives unusable settings", yaml)
		}
	})
}
