package rig

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// An AuditLine holds the fields of an audit line that say what was decided.
type AuditLine struct {
	Verdict string `json:"verdict"`
	Reason  string `json:"reason"`
	Topic   string `json:"topic"`
	API     string `json:"api"`
}

// Audit returns the lines written so far.
func (g *Gate) Audit(t testing.TB) []AuditLine {
	t.Helper()
	var lines []AuditLine
	for _, text := range g.stdout.Lines() {
		var line AuditLine
		require.NoError(t, json.Unmarshal([]byte(text), &line), "on topicgate's stdout: %s", text)
		lines = append(lines, line)
	}
	return lines
}

// AwaitAudit waits for a line that has every field that is set in want.
func (g *Gate) AwaitAudit(t testing.TB, want AuditLine) {
	t.Helper()
	Eventually(t, func() error {
		if slices.ContainsFunc(g.Audit(t), want.matches) {
			return nil
		}
		return fmt.Errorf("no audit line like %+v", want)
	})
}

// StopAndListRefusals stops the gate, so that no line is still on its way, and returns those that report trouble.
func (g *Gate) StopAndListRefusals(t testing.TB) []AuditLine {
	t.Helper()
	g.Stop(t)
	return slices.DeleteFunc(g.Audit(t), func(line AuditLine) bool {
		return line.Verdict == "allow" || line.Verdict == "existing"
	})
}

func (want AuditLine) matches(line AuditLine) bool {
	return line == AuditLine{
		Verdict: cmp.Or(want.Verdict, line.Verdict),
		Reason:  cmp.Or(want.Reason, line.Reason),
		Topic:   cmp.Or(want.Topic, line.Topic),
		API:     cmp.Or(want.API, line.API),
	}
}
