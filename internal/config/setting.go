package config

import (
	"os"
	"regexp"
	"strings"

	"github.com/spf13/pflag"
	"github.com/spf13/viper"
)

// Setting is a row of the settings reference.
type Setting struct {
	Key     string
	Default string
	Help    string
	// Flag is the name of its flag, if it has one.
	Flag   string
	secret bool
	parse  parser
}

// Settings returns the reference.
func Settings() []Setting { return new(Config).settings() }

// Variable returns the name of the setting's environment variable.
func (s Setting) Variable() string {
	return envPrefix + strings.ToUpper(strings.ReplaceAll(s.Key, ".", "_"))
}

// AddFlags defines the flags of the settings with the given keys.
func AddFlags(flags *pflag.FlagSet, keys ...string) {
	for _, key := range keys {
		for _, s := range Settings() {
			switch {
			case s.Key != key:
			case s.Key == "kafka.brokers" || s.Key == "milvus.config_files":
				flags.StringSlice(s.Flag, nil, s.Help+" ("+s.Key+")")
			default:
				flags.String(s.Flag, s.Default, s.Help+" ("+s.Key+")")
			}
		}
	}
}

func (s Setting) givenFlag(flags *pflag.FlagSet) *pflag.Flag {
	if flags == nil || s.Flag == "" || !flags.Changed(s.Flag) {
		return nil
	}
	return flags.Lookup(s.Flag)
}

func (s Setting) source(v *viper.Viper, from Sources) string {
	switch {
	case s.givenFlag(from.Flags) != nil:
		return "--" + s.Flag
	case os.Getenv(s.Variable()) != "":
		return s.Variable()
	case v.InConfig(s.Key):
		return from.File
	}
	return ""
}

const hidden = "<hidden>"

// userInfo finds the credentials that people put in front of a host.
var userInfo = regexp.MustCompile(`^(\w+://)?.*@`)

func (s Setting) show(given []string) string {
	text := strings.Join(given, ",")
	switch {
	case s.secret && text != "":
		return hidden
	case s.Key == "kafka.brokers" || strings.HasSuffix(s.Key, "_url"):
		return userInfo.ReplaceAllString(text, "${1}"+hidden+"@")
	}
	return text
}
