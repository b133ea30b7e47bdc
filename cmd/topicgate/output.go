package main

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/topicgate/topicgate/internal/logging"
	"github.com/topicgate/topicgate/internal/screen"
)

// A format is the value of a --format flag.
type format struct {
	chosen  string
	choices []string
}

// addFormat offers text, which is the default, and json before further formats.
func addFormat(cmd *cobra.Command, further ...string) *format {
	f := &format{"text", append([]string{"text", "json"}, further...)}
	cmd.Flags().VarP(f, "format", "o", strings.Join(f.choices, ", "))
	_ = cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(f.choices, cobra.ShellCompDirectiveNoFileComp)) // the flag is there
	return f
}

func (f *format) String() string { return f.chosen }
func (f *format) Type() string   { return "string" }

func (f *format) Set(text string) error {
	if f.chosen = strings.ToLower(text); !slices.Contains(f.choices, f.chosen) {
		return fmt.Errorf("expected one of %s", strings.Join(f.choices, ", "))
	}
	return nil
}

// print writes value as JSON, or has show print it for people.
func (f *format) print(cmd *cobra.Command, value any, show func(*screen.Screen)) error {
	if f.chosen != "json" {
		out := screen.New(cmd.OutOrStdout())
		show(out)
		return out.Err()
	}
	data, err := json.MarshalIndent(value, "", "  ")
	if err == nil {
		_, err = cmd.OutOrStdout().Write(logging.EscapeJSON(append(data, '\n')))
	}
	return err
}
