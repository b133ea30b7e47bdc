package deploy

import (
	"fmt"
	"testing"
	"time"

	"github.com/topicgate/topicgate/internal/config"
	"github.com/topicgate/topicgate/proxy"
)

func forEachForm(t *testing.T, test func(*testing.T, form)) {
	for name, open := range forms {
		t.Run(name, func(t *testing.T) { test(t, open(t)) })
	}
}

func TestAnnotatedSettingsLoad(t *testing.T) {
	cfg := load(t, config.Sources{File: repository + "configs/topicgate.yaml"})
	if cfg.Rules.Mode != proxy.Enforce {
		t.Errorf("the mode is %s", cfg.Rules.Mode)
	}
}

func TestSettingsFitTheContainer(t *testing.T) {
	forEachForm(t, func(t *testing.T, f form) {
		cfg := f.load(t)
		if cfg.Rules.Mode != proxy.Enforce {
			t.Errorf("the mode is %s", cfg.Rules.Mode)
		}
		if got := cfg.Rules.Policy.Scheme().DMLChannels; got != dmlChannels {
			t.Errorf("the policy has %d channels, but Milvus's files say %d", got, dmlChannels)
		}
		for _, path := range []string{cfg.Kafka.TLS.CAFile, cfg.Kafka.SASL.Username.File, cfg.Kafka.SASL.Password.File} {
			if _, ok := f.files()[path]; !ok {
				t.Errorf("no mount holds %q", path)
			}
		}
		if port := at(f.sidecar, "ports/topicgate/containerPort"); cfg.Admin.Address != fmt.Sprint(":", port) {
			t.Errorf("admin.address is %s, but the container declares port %v", cfg.Admin.Address, port)
		}
	})
}

func TestSidecarIsConfined(t *testing.T) {
	forEachForm(t, func(t *testing.T, f form) {
		expect(t, f.sidecar, object{
			"image": "topicgate:VERSION",
			"env/POD_NAME/valueFrom/fieldRef/fieldPath": "metadata.name",
			"securityContext/runAsNonRoot":              true,
			"securityContext/readOnlyRootFilesystem":    true,
			"securityContext/allowPrivilegeEscalation":  false,
			"securityContext/capabilities":              object{"drop": []any{"ALL"}},
			"securityContext/seccompProfile/type":       "RuntimeDefault",
			"resources/limits/cpu":                      nil,
			"livenessProbe":                             nil,
		})
		expect(t, f.pod, object{
			"volumes/topicgate-settings/configMap/name": "topicgate",
			"volumes/topicgate-kafka/secret/secretName": "topicgate-kafka",
		})
		for _, mount := range entries(at(f.sidecar, "volumeMounts")) {
			expect(t, mount, object{"readOnly": true, "subPath": nil})
		}
	})
}

func TestFormsAgreeOnSize(t *testing.T) {
	size := at(nativeForm(t).sidecar, "resources")
	for _, path := range []string{"requests/cpu", "requests/memory", "limits/memory"} {
		if at(size, path) == nil {
			t.Errorf("resources/%s is not set", path)
		}
	}
	forEachForm(t, func(t *testing.T, f form) { expect(t, f.sidecar, object{"resources": size}) })
}

func TestNativeSidecarsHoldMilvusBack(t *testing.T) {
	for _, f := range []form{nativeForm(t), operatorForm(t)} {
		expect(t, f.sidecar, object{
			"restartPolicy":             "Always",
			"startupProbe/httpGet/path": "/readyz",
			"startupProbe/httpGet/port": at(f.sidecar, "ports/topicgate/containerPort"),
		})
	}
}

func TestPlainFormWaitsAndDrains(t *testing.T) {
	const auditFlush = 3 * time.Second
	f := plainForm(t)
	expect(t, f.sidecar, object{"lifecycle/postStart/exec/command": []any{"/topicgate", "wait", "--timeout", "5m"}})
	seconds := at(f.pod, "terminationGracePeriodSeconds").(int)
	shutdown, grace := f.load(t).Shutdown, time.Duration(seconds)*time.Second
	if shutdown.Delay == 0 || shutdown.Delay+shutdown.Timeout+auditFlush > grace {
		t.Errorf("shutdown is %+v; want a delay, and an end within the grace period of %v", shutdown, grace)
	}
}

func TestChartPointsMilvusAtTheSidecar(t *testing.T) {
	expect(t, documents(t, read(t, helmFolder+"values.yaml"))[0], object{
		"externalKafka":           object{"enabled": true, "brokerList": nativeForm(t).load(t).Listen.Address, "securityProtocol": "PLAINTEXT"},
		"pulsarv3/enabled":        false,
		"standalone/messageQueue": "kafka",
	})
}

func TestOperatorNeitherDialsKafkaNorHoldsItsSecret(t *testing.T) {
	f, spec := operatorForm(t), at(documents(t, read(t, operatorFile)), "prod/spec")
	expect(t, spec, object{
		"dependencies/msgStreamType": "custom",
		"dependencies/kafka":         nil,
		"config/mq/type":             "kafka",
		"config/kafka":               object{"brokerList": f.load(t).Listen.Address, "securityProtocol": "PLAINTEXT"},
		"components/volumeMounts":    nil,
	})
	for _, name := range []string{"standalone", "proxy", "mixCoord", "streamingNode", "dataNode", "queryNode"} {
		expect(t, at(spec, "components/"+name), object{"initContainers/topicgate": f.sidecar, "sidecars": nil, "volumeMounts": nil})
	}
}

func TestComponentsPatchTheSameDeployments(t *testing.T) {
	if read(t, helmFolder+"native/kustomization.yaml") != read(t, helmFolder+"plain/kustomization.yaml") {
		t.Error("native/kustomization.yaml and plain/kustomization.yaml differ")
	}
}
