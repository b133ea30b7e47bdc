package deploy

import (
	"fmt"
	"os"
	"path"
	"testing"

	"github.com/topicgate/topicgate/internal/config"
)

// A form is one way to put the sidecar in a pod.
type form struct {
	pod      any // as much of the pod's spec as the form gives
	sidecar  any
	settings string
	// milvusFiles are what the chart or the Operator puts in the volume milvus-config.
	milvusFiles map[string]string
}

// Milvus's files differ from the defaults in this, which shows that they were read.
const (
	userYAML    = "rootCoord: {dmlChannelNum: 3}\n"
	dmlChannels = 3
)

func chartForm(t *testing.T, component, list string) form {
	t.Helper()
	pod := at(documents(t, read(t, helmFolder+component+"/sidecar.yaml"))[0], "spec/template/spec")
	return form{
		pod: pod, sidecar: at(pod, list+"/topicgate"), settings: read(t, helmFolder+"topicgate.yaml"),
		milvusFiles: map[string]string{"default.yaml": "mq: {type: kafka}\n", "user.yaml": userYAML},
	}
}

func nativeForm(t *testing.T) form { return chartForm(t, "native", "initContainers") }
func plainForm(t *testing.T) form  { return chartForm(t, "plain", "containers") }

func operatorForm(t *testing.T) form {
	t.Helper()
	file := documents(t, read(t, operatorFile))
	components := at(file, "prod/spec/components")
	return form{
		pod:         object{"volumes": at(components, "volumes")},
		sidecar:     at(components, "proxy/initContainers/topicgate"),
		settings:    at(file, "topicgate/data/topicgate.yaml").(string),
		milvusFiles: map[string]string{"user.yaml": userYAML + "msgChannel: {chanNamePrefix: {cluster: prod}}\n"},
	}
}

var forms = map[string]func(*testing.T) form{"native": nativeForm, "plain": plainForm, "operator": operatorForm}

// files returns what the sidecar finds in its mounts, by path.
func (f form) files() map[string]string {
	volumes := map[any]map[string]string{
		"milvus-config":      f.milvusFiles,
		"topicgate-settings": {"topicgate.yaml": f.settings},
		"topicgate-kafka":    {"username": "milvus", "password": "secret", "ca.crt": "certificate"},
	}
	files := map[string]string{}
	for _, mount := range entries(at(f.sidecar, "volumeMounts")) {
		for name, text := range volumes[at(mount, "name")] {
			files[path.Join(at(mount, "mountPath").(string), name)] = text
		}
	}
	return files
}

// load reads the settings as the sidecar would, from its variables and mounts.
func (f form) load(t *testing.T) *config.Config {
	t.Helper()
	for _, variable := range entries(at(f.sidecar, "env")) {
		if value, ok := at(variable, "value").(string); ok {
			t.Setenv(at(variable, "name").(string), value)
		}
	}
	return load(t, config.Sources{File: os.Getenv(config.EnvFile), ReadFile: func(path string) ([]byte, error) {
		if text, ok := f.files()[path]; ok {
			return []byte(text), nil
		}
		return nil, fmt.Errorf("no mount holds %s", path)
	}})
}

func load(t *testing.T, from config.Sources) *config.Config {
	t.Helper()
	cfg, err := config.Load(from)
	check(t, err)
	check(t, cfg.CheckServing())
	if len(cfg.Warnings) > 0 || len(cfg.Disagreements) > 0 {
		t.Errorf("the settings load with complaints: %v %v", cfg.Warnings, cfg.Disagreements)
	}
	return cfg
}
