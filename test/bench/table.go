//go:build linux

package main

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"text/tabwriter"
)

// A unit is what a case is judged by.
type unit struct {
	name          string
	of            func(sample) float64
	lowerIsBetter bool
}

var (
	latency    = unit{"p50 us", func(s sample) float64 { return s.p50.Seconds() * 1e6 }, true}
	rate       = unit{"requests/s", func(s sample) float64 { return float64(s.requests) / s.elapsed.Seconds() }, false}
	throughput = unit{"MiB/s", func(s sample) float64 { return float64(s.bytes) / mib / s.elapsed.Seconds() }, false}
)

func sorted(n int, value func(round int) float64) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = value(i)
	}
	slices.Sort(values)
	return values
}

func median(sorted []float64) float64 { return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2 }

// printComparison gives speed as a ratio to the first contender in the same round.
func printComparison(name string, u unit, contenders []contender, samples [][]sample) {
	rows := [][]string{{"", u.name, "min-max", "speed ratio", "min-max", "CPU us/request", "CPU s/GiB"}}
	for i, own := range samples {
		over := func(of func(sample) float64) []float64 {
			return sorted(len(own), func(round int) float64 { return of(own[round]) })
		}
		values := over(u.of)
		ratios := sorted(len(own), func(round int) float64 {
			if u.lowerIsBetter {
				return u.of(samples[0][round]) / u.of(own[round])
			}
			return u.of(own[round]) / u.of(samples[0][round])
		})
		row := []string{contenders[i].name, fmt.Sprintf("%.0f", median(values)), fmt.Sprintf("%.0f-%.0f", values[0], slices.Max(values)),
			fmt.Sprintf("%.2fx", median(ratios)), fmt.Sprintf("%.2f-%.2f", ratios[0], slices.Max(ratios)), "", ""}
		if contenders[i].pid != 0 {
			row[5] = fmt.Sprintf("%.1f", median(over(func(s sample) float64 { return s.cpu.Seconds() * 1e6 / float64(s.requests) })))
			row[6] = fmt.Sprintf("%.2f", median(over(func(s sample) float64 { return s.cpu.Seconds() * (1 << 30) / float64(s.bytes) })))
		}
		rows = append(rows, row)
	}
	printTable(name, rows)
}

func printTable(title string, rows [][]string) {
	fmt.Printf("\n%s\n", title)
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', tabwriter.AlignRight)
	for _, row := range rows {
		_, _ = fmt.Fprintln(table, strings.Join(row, "\t")+"\t")
	}
	_ = table.Flush()
}
