//go:build deploy && linux

package deploy

import (
	"os"
	"strings"
	"testing"
)

func TestKubernetesAcceptsEachForm(t *testing.T) {
	server := startAPIServer(t)
	t.Run("native", func(t *testing.T) { testComponent(t, server, "native", "initContainers") })
	t.Run("plain", func(t *testing.T) { testComponent(t, server, "plain", "containers") })
	t.Run("operator", func(t *testing.T) { testOperatorPod(t, server) })
	t.Run("the namespace refuses an unconfined sidecar", func(t *testing.T) {
		pod := operatorPod(t)
		delete(at(pod, "initContainers/topicgate").(object), "securityContext")
		if _, err := server.admit(pod); err == nil || !strings.Contains(err.Error(), "violates PodSecurity") {
			t.Errorf("got %v, want a refusal by Pod Security", err)
		}
	})
}

// kustomize builds a copy of the shipped folder, with the fixture in place of the chart's output.
func kustomize(t *testing.T, component string) string {
	t.Helper()
	dir := t.TempDir()
	check(t, os.CopyFS(dir, os.DirFS(helmFolder)))
	check(t, os.CopyFS(dir, os.DirFS("testdata")))
	chosen := strings.Replace(read(t, dir+"/kustomization.yaml"), "- native", "- "+component, 1)
	check(t, os.WriteFile(dir+"/kustomization.yaml", []byte(chosen), 0o600))
	return run(t, "kubectl", "kustomize", dir)
}

func testComponent(t *testing.T, server apiServer, component, list string) {
	f, built := chartForm(t, component, list), kustomize(t, component)
	_, err := server.dryRun(built)
	check(t, err)

	resources := documents(t, built)
	expect(t, resources, object{
		"topicgate/data/topicgate.yaml":                                    f.settings,
		"attu/spec/template/spec/" + list + "/topicgate":                   nil,
		"own-init-container/spec/template/spec/initContainers/tools/image": "tools",
	})
	for _, name := range []string{"empty-init-containers", "own-init-container"} {
		pod := at(resources, name+"/spec/template/spec")
		expect(t, pod, object{list + "/topicgate": f.sidecar, "containers/milvus/volumeMounts/topicgate-kafka": nil})
		if first := at(entries(at(pod, list))[0], "name"); first != "topicgate" {
			t.Errorf("%s starts %v before topicgate", name, first)
		}
		_, err := server.admit(pod)
		check(t, err)
	}
}

// operatorPod stands for the pod that the Operator makes, since its CRD takes any object as a container.
func operatorPod(t *testing.T) object {
	f := operatorForm(t)
	chart := at(documents(t, read(t, "testdata/milvus.yaml")), "empty-init-containers/spec/template/spec")
	return object{
		"initContainers": []any{f.sidecar},
		"containers":     at(chart, "containers"),
		"volumes":        append(entries(at(f.pod, "volumes")), at(chart, "volumes/milvus-config")),
	}
}

func testOperatorPod(t *testing.T, server apiServer) {
	pod := operatorPod(t)
	stored, err := server.admit(pod)
	check(t, err)

	// The Operator fills in these defaults. Any other that the server adds looks to it like a change to undo.
	sidecar := at(documents(t, stored)[0], "spec/initContainers/topicgate").(object)
	for _, field := range []string{"imagePullPolicy", "terminationMessagePath", "terminationMessagePolicy"} {
		delete(sidecar, field)
	}
	expect(t, pod, object{"initContainers/topicgate": sidecar})
}
