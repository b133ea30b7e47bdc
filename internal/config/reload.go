package config

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// ErrStillChanging means that a file changed since Changed looked at it.
var ErrStillChanging = errors.New("a file is still being written")

// A Reloader loads the settings again when their files change. It compares
// contents rather than watching for events, so it also follows a ConfigMap's
// symlink swap and a file that is deleted and made anew.
type Reloader struct {
	from    Sources
	running *Config
	applied snapshot // behind running
	tried   snapshot // behind the last attempt
	looked  snapshot // at the last call of Changed
}

// A snapshot holds files by path; nil stands for one that cannot be read.
type snapshot map[string][]byte

func sameContent(a, b []byte) bool { return bytes.Equal(a, b) && (a == nil) == (b == nil) }

// NewReloader loads the settings for the first time.
func NewReloader(from Sources) (*Reloader, *Config, error) {
	r := &Reloader{from: from.withDefaults()}
	cfg, read, err := r.load()
	r.running, r.applied, r.tried = cfg, read, read
	return r, cfg, err
}

func (r *Reloader) load() (*Config, snapshot, error) {
	read, from := snapshot{}, r.from
	from.ReadFile = func(path string) (data []byte, err error) {
		read[path], err = r.from.ReadFile(path)
		return read[path], err
	}
	cfg, err := load(from, r.running)
	return cfg, read, err
}

// Changed reports whether any file differs from the last attempt.
func (r *Reloader) Changed() bool {
	r.looked = snapshot{}
	for path := range r.tried {
		r.looked[path], _ = r.from.ReadFile(path) // Reload reports the error
	}
	return !maps.EqualFunc(r.looked, r.tried, sameContent)
}

// Reload is for a moment after Changed. On an error the running settings stand.
func (r *Reloader) Reload() (*Config, error) {
	cfg, read, err := r.load()
	for path, data := range read {
		if earlier, ok := r.looked[path]; ok && !sameContent(earlier, data) {
			return nil, ErrStillChanging
		}
	}
	r.tried = read
	for _, path := range slices.Sorted(maps.Keys(read)) {
		if unfinished := looksUnfinished(path, r.applied[path], read[path]); unfinished != nil {
			return nil, unfinished
		}
	}
	if err != nil {
		return nil, err
	}
	if r.running.usesFile(r.from.File) && !cfg.usesFile(r.from.File) {
		return nil, fmt.Errorf("%s no longer holds any setting; restart topicgate if that is meant", r.from.File)
	}
	if err := cfg.CheckServing(); err != nil {
		return nil, err
	}
	r.running, r.applied = cfg, read
	return cfg, nil
}

// looksUnfinished catches the half-written files that are still valid YAML.
func looksUnfinished(path string, before, now []byte) error {
	endsWithLineBreak := func(data []byte) bool { return bytes.HasSuffix(bytes.TrimRight(data, "\x00"), []byte("\n")) }
	switch {
	case now == nil:
		return nil
	case len(bytes.TrimSpace(now)) == 0 && len(bytes.TrimSpace(before)) > 0:
		return fmt.Errorf("%s is empty", path)
	case endsWithLineBreak(before) && !endsWithLineBreak(now):
		return fmt.Errorf("%s looks half-written: it ends in the middle of a line; if it is whole, end it with a line break", path)
	}
	return nil
}

func (c *Config) usesFile(path string) bool {
	return path != "" && slices.ContainsFunc(c.Values(), func(v Value) bool { return v.Source == path })
}

// NeedRestart lists the settings that differ in newer and that a reload does not apply.
func (c *Config) NeedRestart(newer *Config) (keys []string) {
	for _, v := range c.Values() {
		if v.Text != newer.values[v.Key].Text && !strings.HasPrefix(v.Key, "milvus.") && !strings.HasPrefix(v.Key, "policy.") {
			keys = append(keys, v.Key)
		}
	}
	if c.Kafka.SASL.Password.Value != newer.Kafka.SASL.Password.Value {
		keys = append(keys, "kafka.sasl.password")
	}
	if c.Kafka.SASL.OAuth.ClientSecret.Value != newer.Kafka.SASL.OAuth.ClientSecret.Value {
		keys = append(keys, "kafka.sasl.oauth.client_secret")
	}
	return keys
}
