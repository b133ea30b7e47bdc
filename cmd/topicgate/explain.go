package main

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/topicgate/topicgate/internal/screen"
	"github.com/topicgate/topicgate/policy"
	"github.com/topicgate/topicgate/proxy"
)

// An explanation has the fields of the audit line that serve would write.
type explanation struct {
	Topic    string        `json:"topic"`
	Verdict  proxy.Verdict `json:"verdict"`
	Reason   policy.Reason `json:"reason"`
	Setting  string        `json:"setting,omitempty"`
	Expected string        `json:"expected,omitempty"`
	Actual   string        `json:"actual,omitempty"`
	Hint     string        `json:"hint,omitempty"`
}

func explainCommand() *cobra.Command {
	cmd := takesSettings(&cobra.Command{
		Use:   "explain TOPIC...",
		Short: "Give the verdict, rule, reason and fix for topic names",
		Long: `Give the verdict, rule, reason and fix for each name, from the policy that serve
decides with. It contacts nothing, and exits 3 if a name is denied.`,
		Example: `  topicgate explain by-dev-rootcoord-dml_16
  topicgate explain --config topicgate.yaml prod-rootcoord-dml_0 orders`,
		Args: cobra.MinimumNArgs(1),
	})
	output := addFormat(cmd)
	cmd.RunE = action(func(cmd *cobra.Command, topics []string) error {
		cfg, err := loadSettings(cmd)
		if err != nil {
			return err
		}
		explanations := make([]explanation, len(topics))
		for i, topic := range topics {
			explanations[i] = explain(cfg.Rules, topic)
		}
		err = output.print(cmd, explanations, func(out *screen.Screen) {
			for _, e := range explanations {
				e.show(out)
			}
		})
		if err == nil && slices.ContainsFunc(explanations, func(e explanation) bool { return e.Verdict != proxy.Allow }) {
			return errFinding
		}
		return err
	})
	return cmd
}

func explain(rules proxy.Rules, topic string) explanation {
	d, verdict := rules.Policy.Decide(topic), proxy.Deny
	if d.Allowed {
		verdict = proxy.Allow
	} else if rules.Mode == proxy.Audit {
		verdict = proxy.WouldDeny
	}
	return explanation{topic, verdict, d.Reason, d.Setting, d.Expected, d.Actual, d.Hint}
}

func (e explanation) show(out *screen.Screen) {
	style, rule := screen.Bad, cmp.Or(e.Setting, "built in")
	if e.Verdict == proxy.Allow {
		style = screen.Good
	}
	if e.Expected != "" {
		rule += " (" + e.Expected + ")"
	}
	out.Line(style.Of(fmt.Sprintf("%-5s  ", e.Verdict)), screen.Bold.Of(e.Topic))
	out.Line(screen.Faint.Of("       reason  "), screen.Plain.Of(string(e.Reason)))
	out.Line(screen.Faint.Of("       rule    "), screen.Plain.Of(rule))
	if e.Hint != "" {
		out.Wrap(screen.Faint.Of("       fix     "), screen.Plain.Of(e.Hint))
	}
}
