package upstream

import (
	"bytes"
	"fmt"
	"os"
	"strings"
	"unicode"
)

// Secret is a value that is either given or kept in a file.
type Secret struct{ Value, File string }

// Format keeps the value out of whatever prints a Secret.
func (Secret) Format(f fmt.State, _ rune) { _, _ = f.Write([]byte("<hidden>")) }

// read drops only what editors and shells add: a BOM and line ends. Spaces may
// be part of a password.
func (s Secret) read(fileSetting string) (string, error) {
	if s.File == "" {
		return s.Value, nil
	}
	data, err := os.ReadFile(s.File)
	if err != nil {
		return "", fmt.Errorf("%s is %q: expected a readable file (%w)", fileSetting, s.File, err)
	}
	value := strings.Trim(string(withoutBOM(data)), "\r\n")
	if value == "" || strings.ContainsFunc(value, unicode.IsControl) {
		return "", fmt.Errorf("%s is %q: expected a file with one line of UTF-8 text, the value alone", fileSetting, s.File)
	}
	return value, nil
}

func withoutBOM(data []byte) []byte { return bytes.TrimPrefix(data, []byte("\ufeff")) }
