package store

import (
	"cmp"
	"encoding/json"
)

// PlanTool is the tool with which a task writes its checklist.
const PlanTool = "plan"

// How far a step of a plan has come.
const (
	StepPending    = "pending"
	StepInProgress = "in_progress"
	StepCompleted  = "completed"
)

// Plan is a task's checklist, and the arguments of the call that sets it.
type Plan struct {
	Steps []PlanStep `json:"steps" jsonschema:"The whole checklist, in order. It replaces the last one."`
}

// PlanStep is one line of a checklist.
type PlanStep struct {
	Step   string `json:"step" jsonschema:"What to do, in a few words."`
	Status string `json:"status,omitempty" jsonschema:"pending (the default), in_progress or completed."`
}

// UnmarshalJSON also takes a bare string, and the words that models bring from other agents' checklists.
func (s *PlanStep) UnmarshalJSON(data []byte) error {
	var given struct{ Step, Content, Text, Title, Status string }
	var err error
	if data[0] == '"' {
		err = json.Unmarshal(data, &given.Step)
	} else {
		err = json.Unmarshal(data, &given)
	}
	if given.Status == string(Done) {
		given.Status = StepCompleted
	}
	s.Step, s.Status = cmp.Or(given.Step, given.Content, given.Text, given.Title), cmp.Or(given.Status, StepPending)
	return err
}

// Plan returns a task's checklist. That is its last accepted call, so it is kept and expires with the transcript.
func (g Tasks) Plan(task string) []PlanStep {
	args, _ := one[string](g.tx, `SELECT args FROM calls WHERE agent = ? AND tool = ? AND NOT failed
		ORDER BY step DESC, seq DESC LIMIT 1`, task, PlanTool)
	var plan Plan
	_ = json.Unmarshal([]byte(args), &plan) // it was read when it was accepted, or there is none
	return plan.Steps
}
