// Package deploy tests what is shipped to run topicgate: the settings files, the manifests and the image.
// The tests that need more than Go are behind the deploy tag; `make deploy-test` runs them.
package deploy

import (
	"errors"
	"io"
	"os"
	"reflect"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

const (
	repository   = "../../"
	helmFolder   = repository + "configs/kubernetes/helm/"
	operatorFile = repository + "configs/kubernetes/operator/milvus.yaml"
)

type object = map[string]any

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	check(t, err)
	return string(data)
}

// documents parses a stream of YAML or JSON.
func documents(t *testing.T, text string) (all []any) {
	t.Helper()
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document any
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			return all
		}
		check(t, err)
		all = append(all, document)
	}
}

// at follows a path such as spec/containers/milvus/image, or returns nil.
// In a list, a step picks the entry of that name.
func at(value any, path string) any {
	for step := range strings.SplitSeq(path, "/") {
		parent := value
		fields, _ := parent.(object)
		value = fields[step]
		for _, entry := range entries(parent) {
			if at(entry, "name") == step || at(entry, "metadata/name") == step {
				value = entry
			}
		}
	}
	return value
}

func entries(value any) []any {
	list, _ := value.([]any)
	return list
}

// expect compares the values at some paths. A wanted nil means absent.
func expect(t *testing.T, value any, wanted object) {
	t.Helper()
	for path, want := range wanted {
		if got := at(value, path); !reflect.DeepEqual(got, want) {
			t.Errorf("%s is %v, want %v", path, got, want)
		}
	}
}
