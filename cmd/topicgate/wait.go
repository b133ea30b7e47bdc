package main

import (
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/topicgate/topicgate/internal/admin"
	"github.com/topicgate/topicgate/internal/config"
)

func waitCommand() *cobra.Command {
	var timeout time.Duration
	cmd := &cobra.Command{
		Use:   "wait",
		Short: "Block until the sidecar is ready",
		Long: `Block until the sidecar on admin.address is ready, and exit 1 if it is not
within the timeout. It is for postStart hooks and container health checks, as
the image has no shell.`,
		Example: `  topicgate wait
  topicgate wait --admin 127.0.0.1:9464 --timeout 5s`,
		Args: cobra.NoArgs,
		RunE: action(func(cmd *cobra.Command, _ []string) error {
			address, warning, err := config.AdminAddress(settingsSources(cmd))
			if warning != nil {
				tell(cmd.ErrOrStderr(), "going on without the settings file: "+warning.Error())
			}
			if err != nil {
				return badInput(err)
			}
			if timeout <= 0 {
				return badInput(errors.New("--timeout must be above zero"))
			}
			ctx, cancel := context.WithTimeout(cmd.Context(), timeout)
			defer cancel()
			return admin.Wait(ctx, address)
		}),
	}
	cmd.Flags().DurationVar(&timeout, "timeout", 2*time.Minute, "how long to wait")
	addConfigFlag(cmd)
	config.AddFlags(cmd.Flags(), "admin.address")
	return cmd
}
