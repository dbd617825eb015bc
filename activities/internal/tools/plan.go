package tools

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"superagent/internal/llm"
	"superagent/internal/store"
)

const (
	maxPlanSteps = 50
	maxStepSize  = 500
)

// planTool reads its own arguments, since it takes more forms of a step than its schema shows.
func planTool() Tool {
	spec, _ := llm.Define[store.Plan](store.PlanTool, describe(store.PlanTool))
	return Tool{Tool: spec, run: func(_ *use, args string) (result, error) {
		if err := checkPlan(args); err != nil {
			return result{}, fmt.Errorf("the plan is unchanged: %w", err)
		}
		return carryOn("") // the stored call is the plan
	}}
}

func checkPlan(args string) error {
	var plan store.Plan
	err := json.Unmarshal([]byte(args), &plan)
	switch {
	case err != nil || plan.Steps == nil:
		return errors.New(`steps must be a list, such as [{"step": "Run the tests", "status": "pending"}]`)
	case len(plan.Steps) > maxPlanSteps:
		return fmt.Errorf("it may have %d steps, and this has %d", maxPlanSteps, len(plan.Steps))
	}
	for i, s := range plan.Steps {
		switch {
		case strings.TrimSpace(s.Step) == "":
			return fmt.Errorf(`step %d has no words in "step"`, i+1)
		case utf8.RuneCountInString(s.Step) > maxStepSize:
			return fmt.Errorf("step %d is over the limit of %d characters", i+1, maxStepSize)
		case s.Status != store.StepPending && s.Status != store.StepInProgress && s.Status != store.StepCompleted:
			return fmt.Errorf("the status %.40q of step %d is not one of pending, in_progress or completed",
				s.Status, i+1)
		}
	}
	return nil
}
