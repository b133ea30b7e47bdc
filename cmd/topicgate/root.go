package main

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/topicgate/topicgate/internal/logging"
)

// The exit codes are part of the interface.
const (
	exitFailure = 1
	exitUsage   = 2
	exitFinding = 3
)

// errFinding has no message: the result says it all.
var errFinding = &exitError{exitFinding, errors.New("")}

// An exitError carries a command's exit code. Errors without one come from
// cobra and are about usage.
type exitError struct {
	code int
	err  error
}

func (e *exitError) Error() string { return e.err.Error() }

func badInput(err error) error { return &exitError{exitUsage, err} }

// action makes a command's errors runtime failures, unless they say otherwise.
func action(run func(cmd *cobra.Command, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		err := run(cmd, args)
		if _, coded := errors.AsType[*exitError](err); err == nil || coded {
			return err
		}
		return &exitError{exitFailure, err}
	}
}

func run(args []string, stdin io.Reader, stdout, stderr io.Writer) (exitCode int) {
	root := &cobra.Command{
		Use:   "topicgate",
		Short: "Let Milvus use provisioned Kafka topics, and never create one",
		Long: `topicgate sits between Milvus and Kafka. It admits only the topics of Milvus's
naming scheme, serves those that were provisioned, never lets one be created,
and logs who asked for what.

Start with "topicgate demo".

Exit codes: 0 success, 1 runtime failure, 2 bad usage or settings, 3 a finding.`,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	cobra.EnableCommandSorting = false
	root.AddCommand(demoCommand(), planCommand(), provisionCommand(), checkCommand(), serveCommand(), waitCommand(),
		explainCommand(), reportCommand(), versionCommand())
	root.SetArgs(args)
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)

	cmd, err := root.ExecuteC()
	if err == nil {
		return 0
	}
	exit, coded := errors.AsType[*exitError](err)
	if !coded {
		exit = &exitError{exitUsage, fmt.Errorf("%w\nsee %q", err, cmd.CommandPath()+" --help")}
	}
	for line := range strings.Lines(exit.Error()) {
		if line = strings.TrimSpace(line); line != "" {
			tell(stderr, line)
		}
	}
	return exit.code
}

// tell writes a diagnostic for people.
func tell(stderr io.Writer, message string) {
	_, _ = fmt.Fprintln(stderr, "topicgate:", logging.Printable(message))
}
