package main

import (
	"cmp"
	"os"

	"github.com/spf13/cobra"

	"github.com/topicgate/topicgate/internal/config"
)

// policyFlags are the settings that every command with a policy takes as flags.
var policyFlags = []string{"milvus.config_files", "milvus.version", "milvus.cluster", "milvus.dml_channels"}

// takesSettings gives a command --config, the policy's flags and those of further keys.
func takesSettings(cmd *cobra.Command, keys ...string) *cobra.Command {
	addConfigFlag(cmd)
	config.AddFlags(cmd.Flags(), append(keys, policyFlags...)...)
	return cmd
}

func addConfigFlag(cmd *cobra.Command) {
	cmd.Flags().StringP("config", "c", "", "YAML file of settings (or "+config.EnvFile+")")
}

func settingsSources(cmd *cobra.Command) config.Sources {
	file, _ := cmd.Flags().GetString("config") // addConfigFlag defines it
	return config.Sources{File: cmp.Or(file, os.Getenv(config.EnvFile)), Flags: cmd.Flags()}
}

// loadSettings is for the commands that print a result and end.
func loadSettings(cmd *cobra.Command) (*config.Config, error) {
	cfg, err := readSettings(cmd)
	if err != nil {
		return nil, err
	}
	for _, d := range cfg.Disagreements {
		tell(cmd.ErrOrStderr(), d.Text)
	}
	return cfg, nil
}

// readSettings leaves the disagreements with Milvus's files to its caller.
func readSettings(cmd *cobra.Command) (*config.Config, error) {
	cfg, err := config.Load(settingsSources(cmd))
	if err != nil {
		return nil, badInput(err)
	}
	for _, warning := range cfg.Warnings {
		tell(cmd.ErrOrStderr(), warning)
	}
	return cfg, nil
}
