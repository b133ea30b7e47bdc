package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/topicgate/topicgate/internal/provision"
	"github.com/topicgate/topicgate/internal/screen"
)

func provisionCommand() *cobra.Command {
	cmd := takesSettings(&cobra.Command{
		Use:   "provision",
		Short: "Create the planned topics that are missing",
		Long: `Create the planned topics that are missing, and with --acls the planned ACLs.
It is for whoever holds those rights: give it an admin's credentials and the real
cluster. It never alters or deletes anything, and can be run again.`,
		Example: `  topicgate provision --brokers kafka:9092 --milvus-version 2.5 --dry-run
  topicgate provision --config admin.yaml --acls --principal User:milvus`,
		Args: cobra.NoArgs,
	}, "kafka.brokers")
	options := addPlanFlags(cmd)
	dryRun := cmd.Flags().Bool("dry-run", false, "have the cluster validate the topics, and create nothing")
	acls := cmd.Flags().Bool("acls", false, "also create the ACLs, for --principal")

	cmd.RunE = action(func(cmd *cobra.Command, _ []string) error {
		if named := cmd.Flags().Changed("principal"); *acls != named || options.DescribePrefix && !*acls {
			return badInput(errors.New("to create ACLs, give both --acls and --principal"))
		}
		cfg, plan, err := loadPlan(cmd, *options)
		if err != nil {
			return err
		}
		ctx, cancel := context.WithTimeout(cmd.Context(), clusterPatience)
		defer cancel()
		client, err := connect(ctx, cfg)
		if err != nil {
			return err
		}
		defer client.Close()

		out := screen.New(cmd.OutOrStdout())
		results, err := plan.CreateTopics(ctx, client, *dryRun)
		failure := showResults(out, "Topics", results, err)
		if *acls && err == nil {
			out.Line()
			results, err = plan.CreateACLs(ctx, client, *dryRun)
			failure = errors.Join(failure, showResults(out, "ACLs for "+plan.Principal, results, err))
		}
		return errors.Join(failure, out.Err())
	})
	return cmd
}

// showResults fails if anything did, giving each cause once.
func showResults(out *screen.Screen, title string, results []provision.Result, err error) error {
	if err != nil {
		return err
	}
	styles := map[provision.State]screen.Style{provision.Created: screen.Good, provision.WouldCreate: screen.Doubt, provision.Failed: screen.Bad}
	counts := map[provision.State]int{}
	var rows [][]screen.Cell
	var causes []error
	for _, r := range results {
		counts[r.State]++
		rows = append(rows, []screen.Cell{styles[r.State].Of(string(r.State)), screen.Plain.Of(r.Name), screen.Plain.Of(r.Error)})
		if r.State == provision.Failed && !slices.ContainsFunc(causes, func(known error) bool { return strings.HasPrefix(known.Error(), r.Error+":") }) {
			causes = append(causes, fmt.Errorf("%s: %s", r.Error, r.Detail))
		}
	}
	var summary []string
	for _, state := range []provision.State{provision.Created, provision.WouldCreate, provision.Exists, provision.Failed} {
		if counts[state] > 0 {
			summary = append(summary, fmt.Sprintf("%s %d", state, counts[state]))
		}
	}
	out.Line(screen.Bold.Of(title+": "), screen.Plain.Of(strings.Join(summary, ", ")))
	out.Table("  ", rows)
	return errors.Join(causes...)
}
