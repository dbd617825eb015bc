package bench

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// ReportFile gathers every scenario that has a result in the folder, from this run or an earlier one.
const ReportFile = "report.md"

func (r *Result) chartFile(c Chart) string { return r.Scenario + "-" + c.Name + ".svg" }

func (r *Result) file(dir string) string { return filepath.Join(dir, r.Scenario+".json") }

func (r *Result) save(dir string) error {
	text, err := json.MarshalIndent(r, "", " ")
	if err != nil {
		return err
	}
	err = os.WriteFile(r.file(dir), text, 0o600)
	for _, c := range r.Charts {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, r.chartFile(c)), []byte(c.svg()), 0o600))
	}
	return err
}

func writeReport(dir string) error {
	var results []Result
	for _, name := range Names() {
		var r Result
		path := filepath.Join(dir, name+".json")
		text, err := os.ReadFile(path)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err := errors.Join(err, json.Unmarshal(text, &r)); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		results = append(results, r)
	}
	return os.WriteFile(filepath.Join(dir, ReportFile), []byte(Markdown(results)), 0o600)
}

// Markdown sets the figures against their targets, and then gives each scenario's details.
func Markdown(results []Result) string {
	var out strings.Builder
	row := func(cells ...string) { out.WriteString("| " + strings.Join(cells, " | ") + " |\n") }
	head := func(cells ...string) {
		out.WriteString("\n")
		row(cells...)
		out.WriteString(strings.Repeat("|---", len(cells)) + "|\n")
	}
	out.WriteString("# Benchmarks\n")
	head("Scenario", "Measure", "Target", "Figure", "Met")
	for _, r := range results {
		for _, f := range r.Figures {
			row(r.Scenario, f.Measure, f.Target, amount(f.Value, f.Unit), f.verdict())
		}
	}
	for _, r := range results {
		fmt.Fprintf(&out, "\n## %s\n\n`%s` took %.0f s on %s, with %s. Model: %s.\n",
			r.Scenario, r.Command, r.Seconds, r.Hardware, r.Store, r.Model)
		if len(r.Notes) > 0 {
			out.WriteString("\n" + strings.Join(r.Notes, " ") + "\n")
		}
		for _, t := range r.Tables {
			head(t.Head...)
			for _, line := range t.Rows {
				cells := []string{line.Name}
				for _, value := range line.Values {
					cells = append(cells, amount(value, ""))
				}
				row(cells...)
			}
		}
		for _, c := range r.Charts {
			fmt.Fprintf(&out, "\n![%s](%s)\n", c.Title, r.chartFile(c))
		}
	}
	return out.String()
}

func (f Figure) verdict() string {
	switch {
	case f.Met == nil:
		return ""
	case *f.Met:
		return "yes"
	}
	return "**no**"
}
