package logging_test

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"go.uber.org/zap"

	"github.com/topicgate/topicgate/internal/logging"
)

func TestABlockedSinkBlocksNobodyAndTheLossIsReported(t *testing.T) {
	const lines = 2000
	reader, sink := io.Pipe()
	log := logging.New(sink, zap.InfoLevel, "console")
	for i := range lines {
		log.Info(fmt.Sprint("line ", i), zap.String("client", "\x1b[2J\u009b"))
	}
	go func() { log.Close(time.Minute); _ = sink.Close() }()

	var written, reported int
	for scanner := bufio.NewScanner(reader); scanner.Scan(); {
		var dropped int
		if _, err := fmt.Sscanf(strings.Split(scanner.Text(), "\t")[2], "%d log lines were dropped", &dropped); err == nil {
			reported += dropped
		} else if written++; strings.ContainsAny(scanner.Text(), "\x1b\u009b") {
			t.Fatalf("a control character is in %q", scanner.Text())
		}
	}
	if reported == 0 || written+reported != lines {
		t.Errorf("%d lines were written and %d reported dropped, of %d", written, reported, lines)
	}
}

func TestPrintableLeavesOnlyText(t *testing.T) {
	if got, want := logging.Printable("é 'a'\n\x1b[2J\u202e\xff"), `é 'a'\n\x1b[2J\u202e`+"\ufffd"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
