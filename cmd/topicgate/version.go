package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/topicgate/topicgate/internal/buildinfo"
)

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version, commit and Go version",
		Args:  cobra.NoArgs,
		RunE: action(func(cmd *cobra.Command, _ []string) error {
			build := buildinfo.Get()
			_, err := fmt.Fprintf(cmd.OutOrStdout(), "topicgate %s (commit %s, %s)\n", build.Version, build.Commit, build.Go)
			return err
		}),
	}
}
