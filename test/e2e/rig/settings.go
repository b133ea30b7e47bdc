package rig

import (
	"encoding/json"
	"maps"
	"os"
	"strings"
)

// Settings are topicgate's settings by their dotted keys, such as "milvus.cluster".
type Settings map[string]any

// With returns a copy with some changes.
func (s Settings) With(changes Settings) Settings {
	merged := Settings{}
	maps.Copy(merged, s)
	maps.Copy(merged, changes)
	return merged
}

// writeFile nests the settings as a user would, and writes them in the subset of YAML that is JSON.
func (s Settings) writeFile(path string) error {
	root := map[string]any{}
	for key, value := range s {
		section, names := root, strings.Split(key, ".")
		for _, name := range names[:len(names)-1] {
			if section[name] == nil {
				section[name] = map[string]any{}
			}
			section = section[name].(map[string]any)
		}
		section[names[len(names)-1]] = value
	}
	text, err := json.MarshalIndent(root, "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(path, text, 0o600)
}
