package audit

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxLineLength is many times the longest audit line. Longer lines are passed
// over without being held.
const maxLineLength = 256 << 10

// Tally counts what a log held.
type Tally struct {
	Audit int64 `json:"audit"`
	// Unreadable lines look like audit lines, but are cut off or of a newer format.
	Unreadable int64 `json:"unreadable"`
	// Other lines are anything else, such as diagnostics.
	Other int64 `json:"other"`
}

// A Reader finds audit lines in logs as people have them: among other lines,
// behind prefixes, wrapped by a container runtime, compressed, or cut off.
type Reader struct {
	Tally
	// Visit gets each line, which it must not keep.
	Visit func(*Line)

	partial []byte // of a line that the container runtime split
}

// Read streams one log.
func (r *Reader) Read(log io.Reader) error {
	lines, err := plainText(log)
	for overlong := false; err == nil; {
		var line []byte
		line, err = lines.ReadSlice('\n')
		if !overlong && len(line) > 0 {
			r.readPhysical(line)
		}
		if overlong = errors.Is(err, bufio.ErrBufferFull); overlong {
			err = nil
		}
	}
	if len(r.partial) > 0 {
		r.readLogical(r.partial, true)
		r.partial = nil
	}
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF): // an archive that is cut off
		r.Unreadable++
	case !errors.Is(err, io.EOF):
		return err
	}
	return nil
}

// plainText undoes gzip, and the UTF-16 that PowerShell's ">" writes.
func plainText(log io.Reader) (*bufio.Reader, error) {
	text := bufio.NewReaderSize(log, maxLineLength)
	startsWith := func(magic string) bool {
		start, _ := text.Peek(len(magic)) // an error comes back with the first line
		return string(start) == magic
	}
	if startsWith("\x1f\x8b") {
		unzipped, err := gzip.NewReader(text)
		if err != nil {
			return nil, err
		}
		text = bufio.NewReaderSize(unzipped, maxLineLength)
	}
	if startsWith("\xff\xfe") || startsWith("\xfe\xff") {
		text = bufio.NewReaderSize(transform.NewReader(text, unicode.BOMOverride(transform.Nop)), maxLineLength)
	}
	return text, nil
}

// readPhysical joins the pieces of a CRI log: "TIME stdout P piece" up to "TIME stdout F last piece".
func (r *Reader) readPhysical(line []byte) {
	_, tagged, _ := bytes.Cut(line, []byte(" "))
	if piece, ok := bytes.CutPrefix(tagged, []byte("stdout P ")); ok && len(r.partial) < maxLineLength {
		r.partial = append(r.partial, bytes.TrimRight(piece, "\r\n")...)
		return
	}
	if piece, ok := bytes.CutPrefix(tagged, []byte("stdout F ")); ok && len(r.partial) > 0 {
		line, r.partial = append(r.partial, piece...), nil
	}
	r.readLogical(line, true)
}

var (
	lineStart = []byte(`{"audit":`)
	// traces are parts of an audit line that survive when either end is cut off.
	traces = [][]byte{[]byte(`"audit":`), []byte(`"verdict":`), []byte(`","pod":"`), []byte(`","hint":"`), []byte(`\"audit\":`)}
)

func (r *Reader) readLogical(line []byte, mayBeWrapped bool) {
	before := r.Tally
	// A cut line runs into the next. Inside a string the quotes would be escaped.
	for at := bytes.Index(line, lineStart); at >= 0; {
		text := line[at:]
		if next := bytes.Index(text[1:], lineStart); next >= 0 {
			text, at = text[:1+next], at+1+next
		} else {
			at = -1
		}
		if !r.decode(text) {
			r.Unreadable++
		}
	}
	if r.Tally != before {
		return
	}
	for _, trace := range traces {
		if bytes.Contains(line, trace) {
			if object := line[max(0, bytes.IndexByte(line, '{')):]; !r.decode(object) && (!mayBeWrapped || !r.unwrap(object)) {
				r.Unreadable++
			}
			return
		}
	}
	if len(bytes.TrimSpace(line)) > 0 {
		r.Other++
	}
}

// unwrap reads a line that a log shipper, or Docker, put in a string of its own JSON.
func (r *Reader) unwrap(object []byte) bool {
	var fields map[string]any
	if json.Unmarshal(object, &fields) != nil {
		return false
	}
	for _, name := range []string{"log", "message", "line", "textPayload"} {
		if inner, ok := fields[name].(string); ok {
			r.readLogical([]byte(inner), false)
			return true
		}
	}
	return false
}

func (r *Reader) decode(text []byte) bool {
	var line Line
	if json.Unmarshal(text, &line) != nil { // the slower decoder also takes text behind the line
		if line = (Line{}); json.NewDecoder(bytes.NewReader(text)).Decode(&line) != nil {
			return false
		}
	}
	if line.Audit != FormatVersion || line.Verdict == "" || line.Count < 1 || line.Count > 1<<40 {
		return false
	}
	r.Audit++
	r.Visit(&line)
	return true
}
