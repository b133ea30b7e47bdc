// Package config reads topicgate's settings. A flag beats the environment,
// which beats the file, which beats the default.
package config

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"
	"github.com/spf13/viper"
	"go.uber.org/zap/zapcore"

	"github.com/topicgate/topicgate/internal/milvus"
	"github.com/topicgate/topicgate/internal/upstream"
	"github.com/topicgate/topicgate/policy"
	"github.com/topicgate/topicgate/proxy"
)

const (
	envPrefix = "TOPICGATE_"
	// EnvFile names the settings file where no flag does.
	EnvFile = envPrefix + "CONFIG"
	// Stdout is the audit path that stands for standard output.
	Stdout = "stdout"
)

// Config is the checked settings. Their meaning is in the table of settings.go.
type Config struct {
	Listen struct {
		Address, AdvertisedHost string
		BrokerPortBase          int
		BrokerPorts             map[int32]int
		LendCredentials         bool
	}
	Kafka         upstream.Settings
	ProbeInterval time.Duration
	MilvusFiles   []string
	// Rules hold the compiled policy, which every command shares.
	Rules proxy.Rules
	Admin struct{ Address, PprofAddress string }
	Audit struct {
		Path         string
		FoldInterval time.Duration
	}
	Log struct {
		Level  zapcore.Level
		Format string
	}
	Limits         proxy.Limits
	Shutdown       struct{ Delay, Timeout time.Duration }
	ReloadInterval time.Duration

	// Warnings are about things that were ignored.
	Warnings      []string
	Disagreements []Disagreement

	policy       policy.Rules    // topicgate's own settings alone
	milvusStates []milvus.Values // since the start, the current one last
	values       map[string]Value
}

// Value is one setting as it was given.
type Value struct {
	Key  string `json:"key"`
	Text string `json:"value"`
	// Source is the flag, variable or file that gave it; empty for a default.
	Source string `json:"source"`
}

// Sources say where to find settings, beside the environment.
type Sources struct {
	File  string
	Flags *pflag.FlagSet
	// ReadFile, if set, stands in for the disk.
	ReadFile func(path string) ([]byte, error)
}

func (s Sources) withDefaults() Sources {
	if s.ReadFile == nil {
		s.ReadFile = readFile
	}
	return s
}

// Load reads and checks the settings, and compiles the policy.
func Load(from Sources) (*Config, error) { return load(from.withDefaults(), nil) }

func load(from Sources, running *Config) (*Config, error) {
	c, err := parse(from)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(c.checkTogether(), c.compile(from, running)); err != nil {
		return nil, err
	}
	return c, nil
}

// AdminAddress reads that one setting, and does without a file that it cannot
// read. A health check must not fail on a bad edit, which the running sidecar
// refuses and survives.
func AdminAddress(from Sources) (address string, warning, err error) {
	c, fileErr := parse(from.withDefaults())
	if c == nil {
		warning, from.File = fileErr, ""
		if c, err = parse(from); c == nil {
			return "", warning, err
		}
	}
	if c.Admin.Address == "" {
		return "", warning, c.invalid("admin.address", "the address of the sidecar's probes, such as :9464")
	}
	return c.Admin.Address, warning, nil
}

// parse reads each setting by itself. Beside an error it returns the good ones, if it can.
func parse(from Sources) (*Config, error) {
	c := &Config{values: map[string]Value{}}
	settings := c.settings()
	v, err := layer(settings, from)
	if err != nil {
		return nil, err
	}

	var problems []error
	for _, s := range settings {
		given := asList(v.Get(s.Key))
		c.values[s.Key] = Value{s.Key, s.show(given), s.source(v, from)}
		if err := s.parse(given); err != nil {
			problems = append(problems, c.invalid(s.Key, err.Error()))
		}
	}
	c.warnOfUnknownVariables(settings)
	return c, errors.Join(problems...)
}

// layer gives viper only text and lists of text, so that it has nothing to
// convert: it would read 010 as 8 and 2.10 as 2.1.
func layer(settings []Setting, from Sources) (*viper.Viper, error) {
	v := viper.New()
	for _, s := range settings {
		v.SetDefault(s.Key, s.Default)
		if err := v.BindEnv(s.Key, s.Variable()); err != nil {
			return nil, err
		}
		if flag := s.givenFlag(from.Flags); flag != nil {
			if err := v.BindPFlag(s.Key, flag); err != nil {
				return nil, err
			}
		}
	}
	if from.File == "" {
		return v, nil
	}
	data, err := from.ReadFile(from.File)
	if err != nil {
		return nil, fmt.Errorf("cannot read the settings file: %w", err)
	}
	tree, err := parseFile(from.File, data, settings)
	if err != nil && bytes.Contains(data, []byte("\u00a0")) {
		return nil, fmt.Errorf("%w; the file has non-breaking spaces, which YAML does not take for spaces", err)
	}
	if err != nil {
		return nil, err
	}
	return v, v.MergeConfigMap(tree)
}

func asList(value any) []string {
	if list, ok := value.([]string); ok {
		return list
	}
	if text, _ := value.(string); text != "" {
		return []string{text}
	}
	return nil
}

func (c *Config) invalid(key, expected string) error { return invalid(c.values[key], expected) }

func invalid(v Value, expected string) error {
	if v.Source == "" {
		return fmt.Errorf("%s is %q: expected %s", v.Key, v.Text, expected)
	}
	return fmt.Errorf("%s is %q (from %s): expected %s", v.Key, v.Text, v.Source, expected)
}

// Values lists every setting in the order of the reference, with secrets hidden.
func (c *Config) Values() []Value {
	var values []Value
	for _, s := range Settings() {
		values = append(values, c.values[s.Key])
	}
	return values
}

// warnOfUnknownVariables does not fail, since Kubernetes injects variables of
// its own for a Service named topicgate.
func (c *Config) warnOfUnknownVariables(settings []Setting) {
	known := []string{EnvFile}
	for _, s := range settings {
		known = append(known, s.Variable())
	}
	for _, pair := range os.Environ() {
		name, _, _ := strings.Cut(pair, "=")
		if strings.HasPrefix(strings.ToUpper(name), envPrefix) && !slices.Contains(known, name) {
			c.Warnings = append(c.Warnings, fmt.Sprintf("variable %s is not a setting and is ignored; the nearest is %s",
				name, nearest(strings.ToUpper(name), known)))
		}
	}
}

// Defaults returns the settings with no file, variable or flag heeded.
func Defaults() (*Config, error) {
	c := &Config{}
	for _, s := range c.settings() {
		if err := s.parse(asList(s.Default)); err != nil {
			return nil, err
		}
	}
	return c, c.compile(Sources{}, nil)
}
