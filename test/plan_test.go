package test

import (
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/topicgate/topicgate/test/gatetest"
)

func TestThePlanForMilvus22IsTheKnownRecipe(t *testing.T) {
	equal(t, "the plan", gatetest.Run(t, "plan", "--milvus-version", "2.2", "--dml-channels", "4", "--format", "names").Stdout,
		`by-dev-rootcoord-dml_0
by-dev-rootcoord-dml_1
by-dev-rootcoord-dml_2
by-dev-rootcoord-dml_3
by-dev-rootcoord-delta_0
by-dev-rootcoord-delta_1
by-dev-rootcoord-delta_2
by-dev-rootcoord-delta_3
by-dev-datacoord-timetick-channel
`)
}

func TestThePlanMarksWhatOnlySomeReleasesNeedAndGrantsNoCreate(t *testing.T) {
	gatetest.Run(t, "plan", "--replication", "2").Expect(t, 0, "by-dev-replicate-msg operations for CDC 2.3.2 to 2.5", "replication factor 2", "_milvus-operator")
	var plan struct {
		Topics []struct {
			OnlyFor string `json:"only_for"`
			Configs map[string]string
		}
		ACLs []struct {
			Resource, Pattern string
			Names, Operations []string
		}
	}
	result := gatetest.Run(t, "plan", "--format", "json", "--dml-channels", "1", "--describe-prefix")
	equal(t, "the error", json.Unmarshal([]byte(result.Stdout), &plan), nil)
	equal(t, "the marks", plan.Topics[0].OnlyFor+"|"+plan.Topics[1].OnlyFor, "|up to 2.2")
	equal(t, "max.message.bytes", plan.Topics[0].Configs["max.message.bytes"], "10485760")
	var acls string
	for _, acl := range plan.ACLs {
		acls += acl.Resource + " " + acl.Pattern + " " + acl.Names[0] + " " + strings.Join(acl.Operations, ",") + "; "
	}
	equal(t, "the ACLs", acls, "topic literal "+dml0+" Read,Write,Describe,DescribeConfigs; group literal * Read,Describe; topic prefixed by-dev- Describe; ")
}

func TestAPlanThatKafkaWouldRefuseIsRefused(t *testing.T) {
	gatetest.Run(t, "plan", "--format", "xml").Expect(t, 2, "text, json, names, shell, strimzi, terraform")
	gatetest.Run(t, "plan", "--principal", "User:a\nrm -r").Expect(t, 2, "--principal")
	gatetest.Run(t, "plan", "--principal", "CN=a,O=b", "--format", "strimzi").Expect(t, 2, "KafkaUser")
	t.Setenv("TOPICGATE_POLICY_ALLOW", "by-dev-rootcoord-dml.0")
	gatetest.Run(t, "plan").Expect(t, 2, "collide", "policy.allow")
}

func TestAPrincipalStaysTextInGeneratedFiles(t *testing.T) {
	const principal = `User:CN=o'x $(false) "${y}" %{z} \`
	bin := t.TempDir()
	for _, tool := range []string{"kafka-topics.sh", "kafka-acls.sh"} {
		equal(t, "the error", os.WriteFile(filepath.Join(bin, tool), []byte("#!/bin/sh\nprintf '<%s>' \"$@\"\n"), 0o700), nil)
	}
	script := exec.Command("sh", gatetest.WriteFile(t, "plan.sh", gatetest.Run(t, "plan", "--principal", principal, "--format", "shell").Stdout))
	script.Env = append(os.Environ(), "KAFKA_BIN="+bin, "BOOTSTRAP_SERVER=kafka:9092", "COMMAND_CONFIG=a b")
	gatetest.Finish(t, script).Expect(t, 0, "<--command-config><a b><--create><--if-not-exists><--topic="+dml1+">", "<--allow-principal="+principal+">", "<--group=*>")

	gatetest.Run(t, "plan", "--principal", principal, "--format", "terraform").Expect(t, 0, `acl_principal = "User:CN=o'x $(false) \"$${y}\" %%{z} \\"`)
}

func TestStrimziResourcesHaveLegalDistinctNames(t *testing.T) {
	t.Setenv("TOPICGATE_POLICY_ALLOW", "a_b,A_B,a-b,_,1e3,"+strings.Repeat("X", 249))
	decoder := yaml.NewDecoder(strings.NewReader(gatetest.Run(t, "plan", "--milvus-version", "2.6", "--dml-channels", "1", "--format", "strimzi").Stdout))
	legal, names, specs := regexp.MustCompile(`^[a-z0-9]([-a-z0-9]{0,251}[a-z0-9])?$`), map[string]bool{}, ""
	for {
		var resource struct {
			Kind     string
			Metadata struct{ Name string }
			Spec     struct {
				TopicName string `yaml:"topicName"`
			}
		}
		if err := decoder.Decode(&resource); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			t.Fatal(err)
		}
		equal(t, "that "+resource.Metadata.Name+" is legal and new", legal.MatchString(resource.Metadata.Name) && !names[resource.Metadata.Name], true)
		names[resource.Metadata.Name], specs = true, specs+strings.TrimPrefix(resource.Kind, "KafkaTopic")+resource.Spec.TopicName+" "
	}
	equal(t, "the resources", specs, dml0+" a_b A_B a-b _ 1e3 "+strings.Repeat("X", 249)+" KafkaUser ")
}

func TestExplainGivesVerdictRuleReasonAndFix(t *testing.T) {
	gatetest.Run(t, "explain", dml0).Expect(t, 0, "allow "+dml0, "in_scheme")
	gatetest.Run(t, "explain", dml0, "by-dev-rootcoord-dml_16", "a\x1b").Expect(t, 3,
		"deny by-dev-rootcoord-dml_16 reason index_out_of_range rule milvus.dml_channels (0-15) fix the policy has 16", `deny a\x1b`)
	gatetest.Run(t, "explain", "--format", "json", "x-replicate-msg").Expect(t, 3, `"reason": "wrong_prefix"`, `"expected": "by-dev"`)
	gatetest.Run(t, "explain").Expect(t, 2)
}
