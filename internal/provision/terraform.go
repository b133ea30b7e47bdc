package provision

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

const terraformStart = `# Configure the provider "kafka" beside this file.

terraform {
  required_providers {
    kafka = {
      source = "Mongey/kafka"
    }
  }
}
`

const terraformTopics = `
resource "kafka_topic" "milvus" {
  for_each = toset(local.milvus_topics)

  name               = each.key
  partitions         = 1
  replication_factor = %d

  config = {
%s  }

  # These topics are a database's write-ahead log.
  lifecycle {
    prevent_destroy = true
  }
}
`

const terraformACL = `
# %s.
resource "kafka_acl" "milvus_%s_%s" {
  for_each = { for pair in setproduct(%s, %s) : join(" ", pair) => pair }

  resource_type                = %s
  resource_pattern_type_filter = %s
  resource_name                = each.value[0]
  acl_principal                = %s
  acl_host                     = "*"
  acl_operation                = each.value[1]
  acl_permission_type          = "Allow"
}
`

// Terraform returns resources for the Mongey/kafka provider.
func (p *Plan) Terraform() string {
	var s, configs strings.Builder
	s.WriteString(p.preamble() + terraformStart + "\nlocals {\n  milvus_topics = [\n")
	for i, t := range p.Topics {
		if i == 0 || t.Kind != p.Topics[i-1].Kind {
			fmt.Fprintf(&s, "    # %s\n", t.description())
		}
		fmt.Fprintf(&s, "    %s,\n", hclQuote(t.Name))
	}
	s.WriteString("  ]\n}\n")

	for _, name := range slices.Sorted(maps.Keys(p.settings)) {
		fmt.Fprintf(&configs, "    %-19s = %s\n", hclQuote(name), hclQuote(p.settings[name]))
	}
	fmt.Fprintf(&s, terraformTopics, p.options.Replication, &configs)

	for _, acl := range p.ACLs {
		names := hclList(acl.Names)
		if slices.Equal(acl.Names, p.Names()) {
			names = "local.milvus_topics"
		}
		fmt.Fprintf(&s, terraformACL, acl.Why, acl.Resource, acl.Pattern, names, hclList(acl.Operations),
			hclQuote(capitalised(acl.Resource)), hclQuote(capitalised(acl.Pattern)), hclQuote(p.Principal))
	}
	return s.String()
}

// hclText also escapes the two ways to start a template.
var hclText = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "${", "$${", "%{", "%%{")

func hclQuote(text string) string { return `"` + hclText.Replace(text) + `"` }

func hclList(texts []string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = hclQuote(text)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

func capitalised(word string) string { return strings.ToUpper(word[:1]) + word[1:] }
