package audit_test

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/topicgate/topicgate/internal/audit"
)

const (
	lineA = `{"audit":1,"ts":"2026-01-05T09:14:03.512Z","verdict":"deny","reason":"not_in_scheme","topic":"a","api":"Metadata","count":1,"pod":"p","hint":"{\"audit\":1}"}`
	lineB = `{"audit":1,"ts":"2026-01-05T09:14:04.512Z","verdict":"deny","reason":"not_in_scheme","topic":"b","api":"Fetch","count":2,"pod":"p","later_field":true}`
	both  = lineA + "\n" + lineB + "\n"
)

func zipped(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return out.String()
}

func read(log string) string {
	var topics string
	reader := audit.Reader{Visit: func(line *audit.Line) { topics += *line.Topic }}
	err := reader.Read(strings.NewReader(log))
	return fmt.Sprint(topics, " ", reader.Tally, " ", err)
}

func TestLogsAreReadAsPeopleHaveThem(t *testing.T) {
	each := func(format string) string { return fmt.Sprintf(format, lineA) + fmt.Sprintf(format, lineB) }
	utf16LE, _ := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune("\ufeff"+each("%s\r\n"))))
	const cri = "2026-01-05T09:14:03.5Z "
	for name, log := range map[string]string{
		"plain":            both,
		"no last newline":  strings.TrimSpace(both),
		"BOM and CRLF":     "\ufeff" + each("%s\r\n\r\n"),
		"UTF-16":           string(utf16LE),
		"kubectl":          each("[pod/milvus-0/topicgate] 2026-01-05T09:14:03.5Z %s\n"),
		"colours":          each("\x1b[32mmilvus-0\x1b[0m %s\x1b[0m\n"),
		"CRI":              each(cri + "stdout F %s\n"),
		"CRI in pieces":    cri + "stdout P " + lineA[:5] + "\n" + cri + "stdout P " + lineA[5:70] + "\n" + cri + "stdout F " + lineA[70:] + "\n" + lineB,
		"Docker":           each(`{"log":%q,"stream":"stdout"}` + "\n"),
		"a shipper's JSON": each(`{"kubernetes":{"pod":"p"},"record":%s}` + "\n"),
		"re-encoded":       strings.ReplaceAll(both, `{"audit":1,"ts"`, `{ "audit": 1, "ts"`),
		"gzip":             zipped(both),
		"joined gzips":     zipped(lineA+"\n") + zipped(lineB+"\n"),
	} {
		if got := read(log); got != "ab {2 0 0} <nil>" {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestWhatCannotBeReadIsCounted(t *testing.T) {
	archive := zipped(both)
	for log, want := range map[string]string{
		"": " {0 0 0} <nil>",
		`{"level":"info","msg":"listening","mode":"audit"}` + "\nMilvus says hello\n" + lineB: "b {1 0 2} <nil>",
		lineB + "\n" + lineA[:80]:                            "b {1 1 0} <nil>",
		lineA[80:] + "\n" + lineB:                            "b {1 1 0} <nil>",
		lineA[:80] + lineB:                                   "b {1 1 0} <nil>",
		strings.Replace(lineB, ":1,", ":2,", 1):              " {0 1 0} <nil>",
		strings.Replace(lineB, ":2,", ":-2,", 1):             " {0 1 0} <nil>",
		`{"log":` + strconv.Quote(lineA[:80]) + "}":          " {0 1 0} <nil>",
		strings.Repeat("x", 1<<20) + "\n" + lineB:            "b {1 0 1} <nil>",
		archive[:len(archive)-4]:                             "ab {2 1 0} <nil>",
		archive[:len(archive)-8] + strings.Repeat("\x00", 8): "ab {2 0 0} gzip: invalid checksum",
	} {
		if got := read(log); got != want {
			t.Errorf("%.100q: got %s, want %s", log, got, want)
		}
	}
}

// The file was written by the first release, and stays as it is.
func TestAStoredLogOfFormatOneOpensWhole(t *testing.T) {
	stored, err := os.ReadFile("testdata/format1.log")
	if err != nil {
		t.Fatal(err)
	}
	reader := audit.Reader{Visit: func(*audit.Line) {}}
	if err := reader.Read(bytes.NewReader(stored)); err != nil || reader.Tally != (audit.Tally{Audit: int64(bytes.Count(stored, []byte("\n")))}) {
		t.Errorf("got %+v, %v", reader.Tally, err)
	}
}

func FuzzReader(f *testing.F) {
	for _, junk := range []string{lineA[:80], `{"log":"{\"audit\":"}`, "t stdout P {", "x"} {
		f.Add(junk)
	}
	f.Fuzz(func(t *testing.T, junk string) {
		var found bool
		reader := audit.Reader{Visit: func(line *audit.Line) { found = found || line.Count == 2 && line.API == "Fetch" }}
		_ = reader.Read(strings.NewReader(junk))
		found = false
		if err := reader.Read(strings.NewReader("\n" + junk + "\n" + lineB)); err != nil || !found {
			t.Fatalf("%q hides the line behind it: %v", junk, err)
		}
	})
}
