package provision

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/topicgate/topicgate/internal/screen"
)

var plain, faint, bold = screen.Plain.Of, screen.Faint.Of, screen.Bold.Of

// Show prints the plan for people.
func (p *Plan) Show(out *screen.Screen) {
	release := "any Milvus release"
	header := []screen.Cell{faint("TOPIC"), faint("USED FOR"), faint("ONLY FOR MILVUS")}
	if p.MilvusVersion != "" {
		release, header = "Milvus "+p.MilvusVersion, header[:2]
	}
	out.Line(bold(screen.Count(len(p.Topics), "topic")), plain(fmt.Sprintf(" for %s (policy %s)", release, p.Policy)))
	rows := [][]screen.Cell{header}
	for _, t := range p.Topics {
		rows = append(rows, []screen.Cell{plain(t.Name), plain(t.Use), screen.Doubt.Of(t.OnlyFor)})
	}
	out.Table("  ", rows)

	out.Heading("Settings of each")
	rows = [][]screen.Cell{{plain("partitions"), plain("1")}, {plain("replication factor"), plain(fmt.Sprint(p.options.Replication))}}
	for _, name := range slices.Sorted(maps.Keys(p.settings)) {
		rows = append(rows, []screen.Cell{plain(name), plain(p.settings[name])})
	}
	out.Table("  ", rows)

	out.Heading("ACLs for " + p.Principal + ", with no Create")
	rows = nil
	for _, acl := range p.ACLs {
		resource := "each topic above"
		if acl.Pattern == "prefixed" {
			resource = "topics that start with " + acl.Names[0]
		} else if acl.Resource == "group" {
			resource = "every group (*)"
		}
		rows = append(rows, []screen.Cell{plain(resource), plain(strings.Join(acl.Operations, ", ")), faint(acl.Why)})
	}
	out.Table("  ", rows)

	out.Heading("Notes")
	for _, note := range p.Notes {
		out.Wrap(plain("  - "), plain(note))
	}
}

// preamble opens a generated file, in the comment syntax that all the formats share.
func (p *Plan) preamble() string {
	text := fmt.Sprintf("# Topics and ACLs for Milvus, written by topicgate plan for policy %s.\n", p.Policy)
	for _, note := range p.Notes {
		text += "# " + note + "\n"
	}
	return text
}
