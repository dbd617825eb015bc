package api

// Plan is the checklist that a task keeps.
type Plan []PlanStep

// PlanStep is one line of a plan. Status is pending, in_progress or completed.
type PlanStep struct {
	Step   string `json:"step"`
	Status string `json:"status"`
}

// Completed counts the steps that are.
func (p Plan) Completed() (n int) {
	for _, s := range p {
		if s.Status == "completed" {
			n++
		}
	}
	return n
}

// Current returns the first step that is in progress, if one is.
func (p Plan) Current() string {
	for _, s := range p {
		if s.Status == "in_progress" {
			return s.Step
		}
	}
	return ""
}
