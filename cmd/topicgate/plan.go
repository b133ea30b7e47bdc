package main

import (
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/topicgate/topicgate/internal/config"
	"github.com/topicgate/topicgate/internal/provision"
)

func planCommand() *cobra.Command {
	cmd := takesSettings(&cobra.Command{
		Use:   "plan",
		Short: "Print the topics and ACLs to ask the Kafka team for",
		Long: `Print each topic that the policy admits, what Milvus uses it for, the settings
that it needs, and the least ACLs for a principal. It contacts nothing.`,
		Example: `  topicgate plan --milvus-version 2.5 --cluster prod
  topicgate plan --milvus-config default.yaml,user.yaml --format names
  topicgate plan --config topicgate.yaml --principal User:milvus --format shell`,
		Args: cobra.NoArgs,
	})
	options, output := addPlanFlags(cmd), addFormat(cmd, "names", "shell", "strimzi", "terraform")
	var strimzi provision.Strimzi
	cmd.Flags().StringVar(&strimzi.Cluster, "strimzi-cluster", "my-cluster", "name of the Kafka resource, for --format strimzi")
	cmd.Flags().StringVar(&strimzi.API, "strimzi-api", "v1", "v1, or v1beta2 for older Strimzi releases")

	cmd.RunE = action(func(cmd *cobra.Command, _ []string) error {
		_, plan, err := loadPlan(cmd, *options)
		if err != nil {
			return err
		}
		var text string
		switch output.chosen {
		case "names":
			text = strings.Join(append(plan.Names(), ""), "\n")
		case "shell":
			text = plan.Shell()
		case "terraform":
			text = plan.Terraform()
		case "strimzi":
			if text, err = plan.Strimzi(strimzi); err != nil {
				return badInput(err)
			}
		default:
			return output.print(cmd, plan, plan.Show)
		}
		_, err = io.WriteString(cmd.OutOrStdout(), text)
		return err
	})
	return cmd
}

func addPlanFlags(cmd *cobra.Command) *provision.Options {
	options := &provision.Options{}
	flags := cmd.Flags()
	flags.StringVar(&options.Principal, "principal", provision.DefaultPrincipal, "who gets the ACLs: the sidecar's Kafka user")
	flags.IntVar(&options.Replication, "replication", provision.DefaultReplication, "replication factor of each topic")
	flags.DurationVar(&options.Retention, "retention", provision.DefaultRetention, "how long each topic keeps records")
	flags.BoolVar(&options.DescribePrefix, "describe-prefix", false, "add a Describe on the whole prefix, so that a missing topic is told from a missing ACL")
	return options
}

func loadPlan(cmd *cobra.Command, options provision.Options) (*config.Config, *provision.Plan, error) {
	cfg, err := loadSettings(cmd)
	if err != nil {
		return nil, nil, err
	}
	plan, err := provision.NewPlan(cfg.Rules.Policy, options)
	if err != nil {
		return nil, nil, badInput(err)
	}
	return cfg, plan, nil
}
