package tools

import (
	"superagent/internal/view"
	"superagent/internal/work"
)

type scheduleArgs struct {
	Trigger string `json:"trigger"`
	Text    string `json:"text" jsonschema:"What to do then."`
	At      string `json:"at,omitempty" jsonschema:"YYYY-MM-DDTHH:MM on the asker's clock, or a wait such as: in 20 minutes."`
	Cron    string `json:"cron,omitempty"`
	Zone    string `json:"zone,omitempty" jsonschema:"Such as Europe/Berlin, only if they named one."`
}

func schedule(u *use, args scheduleArgs) (result, error) {
	s, err := work.Schedule(u.tx, u.agent, work.Plan(args))
	if err != nil {
		u.letDown([]string{args.Trigger})
		return result{}, err
	}
	// It is not quiet: the model may have told the person another time than this.
	line := view.ScheduleLine(s)
	due := work.NextDue(s, u.tx.Now).Format("Monday 2006-01-02 at 15:04 MST")
	line.Note = "It is next due on " + due + ". If you have told them so, say no more."
	return result{text: line.String(), object: s.ID}, nil
}
