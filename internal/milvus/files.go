package milvus

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cast"
	yaml "go.yaml.in/yaml/v2" // the line that Milvus uses: it takes a repeated key, and "on" as true
)

// An entry is one value in a file.
type entry struct{ text, file, key string }

// entries are the wanted values of all files, by normal key. The files hold
// secrets, so nothing else is kept and no error quotes them.
type entries map[string]entry

var separators = strings.NewReplacer(".", "", "_", "", "/", "")

// normal is the form in which Milvus compares keys.
func normal(key string) string { return separators.Replace(strings.ToLower(key)) }

var errorLine = regexp.MustCompile(`line \d+`)

// nonBreakingSpace comes with text pasted from a web page, and is no space to YAML.
const nonBreakingSpace = "\u00a0"

// parseFile refuses a file that does not say to Milvus what it seems to say.
func parseFile(path string, data []byte) (entries, error) {
	found, err := parse(path, data)
	if at := bytes.Index(data, []byte(nonBreakingSpace)); at >= 0 {
		seeming, seemingErr := parse(path, bytes.ReplaceAll(data, []byte(nonBreakingSpace), []byte(" ")))
		if seemingErr == nil && (err != nil || !maps.Equal(found, seeming)) {
			return nil, fmt.Errorf("%s has non-breaking spaces, the first on line %d, which change what Milvus reads: retype them",
				path, 1+bytes.Count(data[:at], []byte("\n")))
		}
	}
	return found, err
}

func parse(path string, data []byte) (entries, error) {
	var tree map[any]any
	if err := yaml.Unmarshal(data, &tree); err != nil {
		where := strings.TrimSpace(path + " " + errorLine.FindString(err.Error()))
		return nil, fmt.Errorf("%s: expected YAML keys and values, indented with spaces; Milvus would not start with this file", where)
	}
	found := entries{}
	return found, found.collect(path, "", tree)
}

func (e entries) collect(path, prefix string, tree map[any]any) error {
	var problems []error
	for name, value := range tree {
		key := prefix + cast.ToString(name)
		if section, ok := value.(map[any]any); ok {
			problems = append(problems, e.collect(path, key+".", section))
			continue
		}
		id := normal(key)
		if !slices.Contains(wantedKeys, id) {
			continue
		}
		if earlier, twice := e[id]; twice && earlier.text != asText(value) {
			problems = append(problems, fmt.Errorf("%s: %s and %s are one key to Milvus, which picks either value by chance; keep one",
				path, min(earlier.key, key), max(earlier.key, key)))
		}
		e[id] = entry{asText(value), path, key}
	}
	return errors.Join(problems...)
}

func asText(value any) string {
	list, ok := value.([]any)
	if !ok {
		return cast.ToString(value)
	}
	texts := make([]string, len(list))
	for i, item := range list {
		texts[i] = cast.ToString(item)
	}
	return strings.Join(texts, ",")
}
