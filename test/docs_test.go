package test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/config"
	kt "github.com/topicgate/topicgate/internal/kafkatest"
	"github.com/topicgate/topicgate/test/gatetest"
)

var update = flag.Bool("update", false, "rewrite the settings reference from the code")

func readPage(t *testing.T, path string) string {
	data, err := os.ReadFile(filepath.Join("..", path))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// firstCells returns what each table row of a page has in the columns that pattern captures.
func firstCells(page, pattern string) (cells []string) {
	for _, row := range regexp.MustCompile(`(?m)^\| `+pattern+` \|`).FindAllStringSubmatch(page, -1) {
		cells = append(cells, strings.Join(row[1:], " "))
	}
	slices.Sort(cells)
	return cells
}

func TestTheSettingsReferenceIsTrueToTheCode(t *testing.T) {
	code := func(prefix, text string) string {
		if text == "" {
			return ""
		}
		return "`" + prefix + text + "`"
	}
	table := "| Key | Default | Flag | Meaning |\n|---|---|---|---|\n"
	for _, s := range config.Settings() {
		table += fmt.Sprintf("| `%s` | %s | %s | %s |\n", s.Key, code("", s.Default), code("--", s.Flag), s.Help)
	}
	page := readPage(t, "docs/settings.md")
	want := regexp.MustCompile(`\| Key \| Default .*\n(\|.*\n)+`).ReplaceAllLiteralString(page, table)
	if *update {
		equal(t, "the error", os.WriteFile("../docs/settings.md", []byte(want), 0o644), nil)
	} else if page != want || !strings.Contains(page, table) {
		t.Error("docs/settings.md is out of date: go test ./test -run SettingsReference -update")
	}
}

func TestTheAPITableIsTrueToTheCode(t *testing.T) {
	gate := gatetest.Serve(t, "--brokers", kt.NewBroker(t).Addr())
	var served []string
	for _, k := range kt.Do[*kmsg.ApiVersionsResponse](gate.Dial(), kmsg.NewPtrApiVersionsRequest()).ApiKeys {
		served = append(served, fmt.Sprintf("%s %d-%d", kmsg.NameForKey(k.ApiKey), k.MinVersion, k.MaxVersion))
	}
	slices.Sort(served)
	equal(t, "the table", fmt.Sprint(firstCells(readPage(t, "docs/compatibility.md"), `(\w+) \| (\d+-\d+)`)), fmt.Sprint(served))
}

func TestTheMetricsTableIsTrueToTheCode(t *testing.T) {
	gate, _ := serveSomeOfEverything(t)
	_, metrics := gate.Get("/metrics")
	var exported []string
	for _, match := range regexp.MustCompile(`# TYPE (topicgate_\w+)`).FindAllStringSubmatch(metrics, -1) {
		exported = append(exported, match[1])
	}
	equal(t, "the table", fmt.Sprint(firstCells(readPage(t, "docs/operations.md"), "`(topicgate_\\w+)`")), fmt.Sprint(exported))
}

func TestLinksInTheManualLeadSomewhere(t *testing.T) {
	pages, _ := filepath.Glob("../docs/*.md")
	for _, path := range append(pages, "../README.md", "../README.zh-CN.md") {
		page := strings.TrimPrefix(path, "../")
		for _, link := range regexp.MustCompile(`\]\(([\w./-]+)[#)]`).FindAllStringSubmatch(readPage(t, page), -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(path), link[1])); err != nil {
				t.Errorf("%s: %v", page, err)
			}
		}
	}
}
