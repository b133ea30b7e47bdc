package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

const maxFileSize = 1 << 20

// readFile refuses a file that is too large to hold settings.
func readFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	data, err := io.ReadAll(io.LimitReader(file, maxFileSize+1))
	if len(data) > maxFileSize {
		return nil, fmt.Errorf("%s is larger than %s: is it the right file?", path, showSize(maxFileSize))
	}
	if err != nil {
		return nil, err
	}
	return data, nil
}

// A fileReader turns YAML into a tree of known keys, with text as it was typed.
// Its errors quote no value, since a slip of the hand can put a secret anywhere.
type fileReader struct {
	path          string
	keys, secrets []string
	tree          map[string]any
	seen          map[string]int // key to line
}

var (
	quoted  = regexp.MustCompile("(['\"`]).{2,}(['\"`])")
	keyPart = regexp.MustCompile(`^[\w.-]{0,80}`)
)

func parseFile(path string, data []byte, settings []Setting) (map[string]any, error) {
	r := fileReader{path: path, tree: map[string]any{}, seen: map[string]int{}}
	for _, s := range settings {
		if r.keys = append(r.keys, s.Key); s.secret {
			r.secrets = append(r.secrets, s.Key)
		}
	}
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	for {
		var document yaml.Node
		err := decoder.Decode(&document)
		switch {
		case errors.Is(err, io.EOF):
			return r.tree, nil
		case err != nil:
			return nil, fmt.Errorf("%s is not valid YAML (indent with spaces, quote values with special characters, save as UTF-8): %s",
				path, quoted.ReplaceAllString(strings.TrimPrefix(err.Error(), "yaml: "), "..."))
		}
		if err := r.readSection("", document.Content[0]); err != nil {
			return nil, err
		}
	}
}

func (r *fileReader) errorAt(node *yaml.Node, format string, args ...any) error {
	return fmt.Errorf("%s:%d: %s", r.path, node.Line, fmt.Sprintf(format, args...))
}

func resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func isNull(node *yaml.Node) bool { return node.ShortTag() == "!!null" }

func (r *fileReader) readSection(prefix string, node *yaml.Node) error {
	if isNull(node) {
		return nil
	}
	if node.Kind != yaml.MappingNode {
		example := r.keys[slices.IndexFunc(r.keys, func(key string) bool { return strings.HasPrefix(key, prefix) })]
		return r.errorAt(node, `expected keys here, such as %s, each as "key: value"`, example)
	}
	for pair := range slices.Chunk(node.Content, 2) {
		name, value := pair[0], resolve(pair[1])
		key := prefix + strings.ToLower(name.Value)
		var err error
		switch {
		case slices.Contains(r.keys, key):
			err = r.readValue(key, name, value)
		case slices.ContainsFunc(r.keys, func(known string) bool { return strings.HasPrefix(known, key+".") }):
			err = r.readSection(key+".", value)
		case node.Style == yaml.FlowStyle && slices.ContainsFunc(r.secrets, func(secret string) bool { return r.seen[secret] >= node.Line }):
			err = r.errorAt(name, "an unknown key follows a secret, and may be part of it: quote a value that holds a comma")
		default:
			key = prefix + keyPart.FindString(name.Value)
			err = r.errorAt(name, "unknown key %q; the nearest known one is %s", key, nearestKey(strings.ToLower(key), r.keys))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *fileReader) readValue(key string, name, value *yaml.Node) error {
	if line, twice := r.seen[key]; twice {
		return r.errorAt(name, "%s is also set on line %d; keep one", key, line)
	}
	r.seen[key] = name.Line
	if isNull(value) {
		return nil
	}
	entries := []*yaml.Node{value}
	if value.Kind == yaml.SequenceNode {
		entries = value.Content
	}
	given := []string{}
	for _, entry := range entries {
		switch entry = resolve(entry); {
		case entry.Kind == yaml.MappingNode && key == "listen.broker_ports":
			given = append(given, idAndPort(entry))
		case entry.Kind != yaml.ScalarNode || !strings.HasPrefix(entry.ShortTag(), "!!"):
			return r.errorAt(entry, "%s: expected a plain value or a list of them; quote a value that has special characters", key)
		case entry.Value != "" && !isNull(entry):
			given = append(given, entry.Value)
		}
	}
	r.store(key, given)
	return nil
}

// idAndPort spells {id: 7, port: 24100} as 7=24100, and anything else so that it is refused.
func idAndPort(entry *yaml.Node) string {
	fields := map[string]string{}
	for pair := range slices.Chunk(entry.Content, 2) {
		fields[strings.ToLower(pair[0].Value)] = resolve(pair[1]).Value
	}
	if len(entry.Content) != 4 {
		return "{...}"
	}
	return fields["id"] + "=" + fields["port"]
}

func (r *fileReader) store(key string, given []string) {
	path, section := strings.Split(key, "."), r.tree
	for _, name := range path[:len(path)-1] {
		if section[name] == nil {
			section[name] = map[string]any{}
		}
		section = section[name].(map[string]any)
	}
	section[path[len(path)-1]] = given
}
