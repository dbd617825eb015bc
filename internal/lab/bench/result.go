package bench

import (
	"fmt"
	"math"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Result is what one scenario measured, and under what conditions.
type Result struct {
	Scenario string    `json:"scenario"`
	At       time.Time `json:"at"`
	Seconds  float64   `json:"seconds"`
	Command  string    `json:"command"`
	Hardware string    `json:"hardware"`
	Store    string    `json:"store"`
	Model    string    `json:"model"`
	Notes    []string  `json:"notes,omitempty"`
	Figures  []Figure  `json:"figures"`
	Tables   []Table   `json:"tables,omitempty"`
	Charts   []Chart   `json:"charts,omitempty"`
}

// Figure is one measure. Met is nil if it has no target.
type Figure struct {
	Measure string  `json:"measure"`
	Value   float64 `json:"value"`
	Unit    string  `json:"unit,omitempty"`
	Target  string  `json:"target,omitempty"`
	Met     *bool   `json:"met,omitempty"`
}

// Table holds the figures behind the measures.
type Table struct {
	Head []string `json:"head"`
	Rows []Row    `json:"rows"`
}

// Row is a name, and a value for each further column.
type Row struct {
	Name   string    `json:"name"`
	Values []float64 `json:"values"`
}

func (t *Table) add(name string, values ...float64) { t.Rows = append(t.Rows, Row{name, values}) }

func newResult(scenario string, o Options) *Result {
	r := &Result{
		Scenario: scenario, At: time.Now().UTC(), Command: o.Command,
		Hardware: hardware(), Store: "SQLite", Model: "scripted, instant",
	}
	if o.Database != "" {
		r.Store = "PostgreSQL"
	}
	return r
}

var processorName = regexp.MustCompile(`model name\s*: (.*)`)

func hardware() string {
	text := fmt.Sprintf("%d cores, %s/%s", runtime.NumCPU(), runtime.GOOS, runtime.GOARCH)
	info, _ := os.ReadFile("/proc/cpuinfo") // only Linux has it
	if name := processorName.FindSubmatch(info); name != nil {
		text = string(name[1]) + ", " + text
	}
	return text
}

// target is a bound on a figure. The zero target is none.
type target struct {
	words string
	bound float64
	holds func(float64) bool
}

func under(bound float64) target {
	return target{"under", bound, func(v float64) bool { return v < bound }}
}
func atMost(bound float64) target {
	return target{"at most", bound, func(v float64) bool { return v <= bound }}
}
func atLeast(bound float64) target {
	return target{"at least", bound, func(v float64) bool { return v >= bound }}
}

func (r *Result) figure(measure string, value float64, unit string, t target) {
	f := Figure{Measure: measure, Value: value, Unit: unit}
	if t.holds != nil {
		f.Target, f.Met = t.words+" "+amount(t.bound, unit), new(t.holds(value))
	}
	r.Figures = append(r.Figures, f)
}

func (r *Result) note(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}

// amount keeps four digits, enough to tell a figure from a target that it nearly meets.
func amount(value float64, unit string) string {
	text := strconv.FormatFloat(value, 'f', max(0, 3-int(math.Log10(max(1, math.Abs(value))))), 64)
	if strings.Contains(text, ".") {
		text = strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
	}
	if unit == "" || unit == "×" || unit == "%" {
		return text + unit
	}
	return text + " " + unit
}

type sample []float64

// p is a percentile by nearest rank, so it is always a value that was measured.
func (s sample) p(percent int) float64 {
	if len(s) == 0 {
		return 0
	}
	return slices.Sorted(slices.Values(s))[(len(s)*percent+99)/100-1]
}

func (s sample) total() (total float64) {
	for _, value := range s {
		total += value
	}
	return total
}

func millis(d time.Duration) float64 { return d.Seconds() * 1000 }
