package tools

import "superagent/internal/work"

type stopArgs struct {
	Job string `json:"job"`
}

// stop is quiet, since the job's own result follows.
func stop(u *use, args stopArgs) (result, error) {
	if err := work.Stop(u.tx, u.agent, args.Job); err != nil {
		return result{}, err
	}
	return done(args.Job)
}
