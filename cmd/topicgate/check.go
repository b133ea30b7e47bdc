package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/topicgate/topicgate/internal/config"
	"github.com/topicgate/topicgate/internal/provision"
	"github.com/topicgate/topicgate/internal/screen"
	"github.com/topicgate/topicgate/internal/upstream"
	"github.com/topicgate/topicgate/proxy"
)

// checkResult is check's JSON.
type checkResult struct {
	Passed   bool               `json:"passed"`
	Policy   string             `json:"policy"`
	Topics   int                `json:"topics"`
	Findings provision.Findings `json:"findings"`
	Settings []config.Value     `json:"settings,omitempty"`
}

func checkCommand() *cobra.Command {
	cmd := takesSettings(&cobra.Command{
		Use:   "check",
		Short: "Compare the plan with the live cluster",
		Long: `Compare the plan with the live cluster, using the sidecar's own credentials. It
needs no rights beyond the plan's and creates nothing. What it may not see, it
calls unknown. It exits 3 if it finds an error; warnings alone exit 0.`,
		Example: `  topicgate check --brokers kafka:9092 --milvus-version 2.5
  topicgate check --config topicgate.yaml --format json
  topicgate check --config topicgate.yaml --offline`,
		Args: cobra.NoArgs,
	}, "kafka.brokers")
	output, options := addFormat(cmd), provision.Options{}
	offline := cmd.Flags().Bool("offline", false, "only validate the settings, and print them")
	cmd.Flags().IntVar(&options.Replication, "replication", 2, "warn of topics with fewer replicas")
	cmd.Flags().DurationVar(&options.Retention, "retention", provision.DefaultRetention, "warn of topics that keep records for less")

	cmd.RunE = action(func(cmd *cobra.Command, _ []string) error {
		cfg, err := readSettings(cmd)
		if err != nil {
			return err
		}
		plan, err := provision.NewPlan(cfg.Rules.Policy, options)
		if err != nil {
			return badInput(err)
		}
		result := checkResult{Policy: plan.Policy, Topics: len(plan.Topics), Findings: provision.Findings{}}
		result.Findings.AddDisagreements(cfg.Disagreements)
		subject := fmt.Sprintf("%s of policy %s", screen.Count(result.Topics, "topic"), plan.Policy)
		if *offline {
			result.Settings, subject = cfg.Values(), "the settings alone, "+subject
			err = checkOffline(cfg, &result.Findings)
		} else {
			err = checkCluster(cmd.Context(), cfg, plan, &result.Findings)
		}
		if err != nil {
			return err
		}
		result.Passed = result.Findings.Count(provision.Error) == 0
		err = output.print(cmd, result, func(out *screen.Screen) {
			result.Findings.Show(out, subject)
			showSettings(out, result.Settings)
		})
		if err == nil && !result.Passed {
			return errFinding
		}
		return err
	})
	return cmd
}

// checkOffline only warns of what is often supplied at deployment.
func checkOffline(cfg *config.Config, findings *provision.Findings) error {
	if err := cfg.CheckPorts(); err != nil {
		return badInput(err)
	}
	_, filesErr := upstream.New(cfg.Kafka)
	for _, err := range []error{cfg.RequireBrokers(), filesErr} {
		if err != nil {
			findings.Add(provision.Finding{Severity: provision.Warning, Code: "incomplete", Problem: err.Error(), Fix: "supply it where serve runs"})
		}
	}
	return nil
}

func checkCluster(ctx context.Context, cfg *config.Config, plan *provision.Plan, findings *provision.Findings) error {
	ctx, cancel := context.WithTimeout(ctx, clusterPatience)
	defer cancel()
	client, err := connect(ctx, cfg)
	switch {
	case errors.Is(err, proxy.ErrLogin):
		findings.Add(provision.Finding{Severity: provision.Error, Code: "login", Problem: "the login does not fit, so nothing else was checked", Fix: err.Error()})
		return nil
	case errors.Is(err, proxy.ErrVersions):
		findings.Add(provision.Finding{Severity: provision.Error, Code: "api_versions", Problem: err.Error(), Fix: provision.UseSupportedKafka})
		return nil
	case err != nil:
		return err
	}
	defer client.Close()
	return plan.Check(ctx, client, findings)
}

func showSettings(out *screen.Screen, values []config.Value) {
	if len(values) == 0 {
		return
	}
	out.Line()
	var rows [][]screen.Cell
	for _, v := range values {
		style, source := screen.Faint, ""
		if v.Source != "" {
			style, source = screen.Plain, "  (from "+v.Source+")"
		}
		rows = append(rows, []screen.Cell{style.Of(v.Key), style.Of(cmp.Or(v.Text, `""`) + source)})
	}
	out.Table("", rows)
}
