package main

import (
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/topicgate/topicgate/internal/demo"
)

func demoCommand() *cobra.Command {
	var keep bool
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Show what topicgate does, on an embedded Kafka",
		Long: `Start an embedded three-broker Kafka with auto-creation on, put the sidecar in
front of it, and show what a client gets with and without it. It uses free
loopback ports and none of your settings.`,
		Example: `  topicgate demo
  topicgate demo --keep`,
		Args: cobra.NoArgs,
		RunE: action(func(cmd *cobra.Command, _ []string) error {
			ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
			defer stop()
			return demo.Run(ctx, cmd.OutOrStdout(), cmd.ErrOrStderr(), keep)
		}),
	}
	cmd.Flags().BoolVar(&keep, "keep", false, "keep running afterwards, to be tried with kcat")
	return cmd
}
