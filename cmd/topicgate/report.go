package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/topicgate/topicgate/internal/audit"
	"github.com/topicgate/topicgate/internal/report"
)

func reportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "report [FILE...]",
		Short: "Summarise audit logs: who asked for which topic, and why it was refused",
		Long: `Group the refusals in audit logs by topic and cause, and propose the smallest
change of settings that would admit them. It applies nothing.

It reads standard input by default. Logs may be mixed with other lines, carry
prefixes, be gzipped, come from several pods, or be cut off.`,
		Example: `  kubectl logs -l app.kubernetes.io/name=milvus -c topicgate --prefix --tail=-1 | topicgate report
  topicgate report audit.log audit.log.1.gz --format json`,
	}
	output := addFormat(cmd)
	cmd.RunE = action(func(cmd *cobra.Command, paths []string) error {
		if len(paths) == 0 {
			if term.IsTerminal(int(os.Stdin.Fd())) {
				return badInput(errors.New("name log files, or pipe a log in"))
			}
			paths = []string{"-"}
		}
		summary := report.NewSummary()
		reader := &audit.Reader{Visit: summary.Add}
		var failures error
		for _, path := range paths {
			err := readLog(cmd, reader, path)
			if _, unopened := errors.AsType[*exitError](err); unopened {
				return err
			}
			failures = errors.Join(failures, err) // what was read before the damage still counts
		}
		result := summary.Report(reader.Tally)
		return errors.Join(output.print(cmd, result, result.Show), failures)
	})
	return cmd
}

func readLog(cmd *cobra.Command, reader *audit.Reader, path string) error {
	log := cmd.InOrStdin()
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return badInput(err)
		}
		defer func() { _ = file.Close() }()
		log = file
	}
	if err := reader.Read(log); err != nil {
		return fmt.Errorf("%s could not be read to its end: %w", path, err)
	}
	return nil
}
