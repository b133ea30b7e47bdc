// Package screen prints results for people.
package screen

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/term"

	"github.com/topicgate/topicgate/internal/logging"
)

// width is where prose is wrapped.
const width = 100

// Style is how a text looks on a terminal. Elsewhere it has no effect.
type Style string

// The styles.
const (
	Plain Style = ""
	Bold  Style = "1"
	Faint Style = "2"
	Bad   Style = "31"
	Good  Style = "32"
	Doubt Style = "33"
)

// Cell is a text with its style.
type Cell struct {
	Text  string
	Style Style
}

// Of gives a text the style.
func (s Style) Of(text string) Cell { return Cell{text, s} }

// Screen writes lines in which every text is made printable first, so that no
// name can move the cursor or start a line of its own.
type Screen struct {
	colour bool

	mu  sync.Mutex
	out io.Writer
	err error
}

// New uses colour only if out is a terminal and NO_COLOR is not set.
func New(out io.Writer) *Screen {
	file, isFile := out.(*os.File)
	return &Screen{out: out, colour: isFile && term.IsTerminal(int(file.Fd())) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"}
}

// Err returns the first write error.
func (s *Screen) Err() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.err
}

// Line prints cells with nothing between them.
func (s *Screen) Line(cells ...Cell) {
	var line strings.Builder
	for _, cell := range cells {
		if text := logging.Printable(cell.Text); s.colour && cell.Style != Plain {
			line.WriteString("\x1b[" + string(cell.Style) + "m" + text + "\x1b[0m")
		} else {
			line.WriteString(text)
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.err == nil {
		_, s.err = fmt.Fprintln(s.out, strings.TrimRight(line.String(), " "))
	}
}

// Printf prints one plain line.
func (s *Screen) Printf(format string, args ...any) { s.Line(Plain.Of(fmt.Sprintf(format, args...))) }

// Wrap prints prose behind a label, with further lines indented to match.
func (s *Screen) Wrap(label, prose Cell) {
	indent, line := utf8.RuneCountInString(label.Text), ""
	for word := range strings.FieldsSeq(logging.Printable(prose.Text)) {
		if line != "" && indent+len(line)+len(word) > width {
			s.Line(label, prose.Style.Of(strings.TrimSpace(line)))
			label, line = Plain.Of(strings.Repeat(" ", indent)), ""
		}
		line += word + " "
	}
	s.Line(label, prose.Style.Of(strings.TrimSpace(line)))
}

// Table prints rows in aligned columns.
func (s *Screen) Table(indent string, rows [][]Cell) {
	shown := func(c Cell) int { return utf8.RuneCountInString(logging.Printable(c.Text)) }
	widths := map[int]int{}
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], shown(cell))
		}
	}
	for _, row := range rows {
		cells := []Cell{Plain.Of(indent)}
		for i, cell := range row {
			cells = append(cells, cell, Plain.Of(strings.Repeat(" ", widths[i]-shown(cell)+2)))
		}
		s.Line(cells...)
	}
}

// Heading starts a section.
func (s *Screen) Heading(title string) {
	s.Line()
	s.Line(Bold.Of(title))
}

// Count puts a number before a regular noun.
func Count[N int | int64](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
