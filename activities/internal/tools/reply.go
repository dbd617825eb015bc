package tools

import (
	"errors"

	"superagent/internal/work"
)

type replyArgs struct {
	Thread string   `json:"thread"`
	Text   string   `json:"text" jsonschema:"Markdown. At most 100 words in chat."`
	To     string   `json:"to,omitempty" jsonschema:"On a pull request, the inline comment's trigger to answer under."`
	Attach []string `json:"attach,omitempty" jsonschema:"Ids of reports or jobs to attach whole, pictures included."`
	Rule   string   `json:"rule,omitempty"`
}

func reply(u *use, args replyArgs) (result, error) {
	if u.unkept[args.Thread] {
		return result{},
			errors.New("nothing was posted, since another call for this thread failed. Mend that, then reply")
	}
	if err := work.Reply(u.tx, u.agent, args.Thread, args.To, args.Rule, args.Text, args.Attach); err != nil {
		return result{}, err
	}
	return done(args.Thread)
}
