package work

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/aymanbagabas/go-udiff"

	"superagent/internal/policy"
	"superagent/internal/service"
	"superagent/internal/store"
	"superagent/internal/temporal/wire"
)

const (
	// Watchdog is the agent to which its model calls are charged, and the place of its threads in the API.
	Watchdog = string(store.WatchdogRole)

	maxQuestion  = 50_000
	proposalTime = time.Hour
)

var bareYes = regexp.MustCompile(`(?i)^[\s,:]*(yes|はい|是)(,? please)?[\s.!。！]*$`)

// WatchdogThread is the address of a person's conversation with the Watchdog outside its channel.
func WatchdogThread(person string) store.Thread {
	return store.Thread{Source: store.API, Place: Watchdog, Ref: person, Audience: store.PersonAudience(person)}
}

// AskWatchdog puts a maintainer's words to the Watchdog. Those with the same key are one question.
func (s Settings) AskWatchdog(tx *store.Tx, person, key, text string) (store.Inquiry, error) {
	switch {
	case !s.Maintains(person):
		return store.Inquiry{}, errors.New("only a maintainer can talk to the Watchdog")
	case strings.TrimSpace(text) == "":
		return store.Inquiry{}, errors.New("the question is empty")
	case len(text) > maxQuestion:
		return store.Inquiry{}, fmt.Errorf("the question is over the limit of %d bytes", maxQuestion)
	}
	t := s.Admit(tx, Event{
		Key:  Watchdog + "/" + person + "/" + cmp.Or(key, store.NewID("")),
		Kind: store.Message, Thread: WatchdogThread(person),
		Author: Author{Handle: person}, Addressed: true, At: tx.Now, Text: text,
	})
	q, _ := tx.Inquiries.Find(t.ID)
	return q, nil
}

// forWatchdog reports whether a thread is one of the Watchdog's, of which no other agent hears.
func (s Settings) forWatchdog(t store.Thread) bool {
	return (t.Source == store.API && t.Place == Watchdog) || s.InWatchdogChannel(t)
}

// judgeQuestion takes the place of the filters, so that no change to them can lock maintainers out.
func (s Settings) judgeQuestion(e Event, person string) policy.Ruling {
	switch {
	case e.Author.Bot || !s.Maintains(person):
		return policy.Ruling{Verdict: store.Ignore, Reason: "only a maintainer can talk to the Watchdog"}
	case e.Kind != store.Message:
		return policy.Ruling{Verdict: store.Ignore, Reason: "the Watchdog reads only new messages", Trusted: true}
	}
	return policy.Ruling{Verdict: store.Explicit, Reason: "said to the Watchdog", Trusted: true}
}

// inquire gives a trigger to the Watchdog. A yes counts only for a proposal that had been made when it came.
func inquire(tx *store.Tx, t store.Trigger) {
	if t.Verdict != store.Explicit {
		return
	}
	q := store.Inquiry{ID: t.ID, Thread: t.Thread}
	for _, last := range tx.Inquiries.In(t.Thread, 1) {
		if last.Proposal.V != nil && bareYes.MatchString(strings.ReplaceAll(t.Text, Name, "")) {
			q.Confirms = last.ID
		}
	}
	tx.Inquiries.Add(q)
	tx.Wake(wire.InquiryPrefix+t.Thread, t.ID, "a question")
}

// AnswerPlainly answers a question that is code's to deal with, and reports whether it was:
// a yes to a proposal, or a "continue" when the day's budget is used up.
func AnswerPlainly(tx *store.Tx, q store.Inquiry, affords bool) bool {
	t := tx.Triggers.Get(q.ID)
	switch proposed, confirms := tx.Inquiries.Find(q.Confirms); {
	case confirms && tx.Now.Sub(proposed.AnsweredAt) > proposalTime:
		q.Answer = "Nothing was changed: that proposal is over an hour old. Please ask again."
	case confirms:
		q.Answer, q.Diff = apply(tx, *proposed.Proposal.V, t.Person, tx.Triggers.Get(proposed.ID).Text)
	case !affords && bareContinue.MatchString(strings.ReplaceAll(t.Text, Name, "")) &&
		Raise(tx, EverythingAccount) == nil:
		q.Answer = "The team has today's budget over again."
	default:
		return false
	}
	AnswerInquiry(tx, q, nil)
	return true
}

// AnswerInquiry records q's answer, with the change to the policy that came of it, if any. That applies
// at once only if the model had read nothing but maintainers' words. Otherwise it waits for a yes.
func AnswerInquiry(tx *store.Tx, q store.Inquiry, change *store.Proposal) {
	if stored, _ := tx.Inquiries.Find(q.ID); stored.AnsweredAt != 0 {
		return // another attempt got there first
	}
	var outcome string
	switch t := tx.Triggers.Get(q.ID); {
	case change == nil:
	case q.Tainted:
		base, _ := tx.Policies.Find(change.Base)
		q.Proposal.V = change
		q.Diff = udiff.Unified(fmt.Sprint("version ", base.Version), "proposed", PolicyText(base.Policy.V),
			PolicyText(change.Policy))
		outcome = "Nothing is changed yet, since I had read text that no maintainer wrote. " +
			"To apply exactly this diff, answer “yes” within an hour."
	default:
		outcome, q.Diff = apply(tx, *change, t.Person, t.Text)
	}
	q.Answer, q.AnsweredAt = strings.TrimSpace(q.Answer+"\n\n"+outcome), tx.Now
	tx.Inquiries.Save(q)
	var attachments []service.Attachment
	if q.Diff != "" {
		attachments = append(attachments, service.Attachment{Name: "policy.diff", Text: q.Diff})
	}
	if tx.Threads.Get(q.Thread).Medium == store.Chat { // the Watchdog sends it, and needs no Outbox
		tx.Posts.Add(store.Post{
			Key: "answer/" + q.ID, Thread: q.Thread, Kind: store.Notice,
			State: store.Pending, Text: q.Answer, Attachments: attachments,
		})
	}
}

func apply(tx *store.Tx, p store.Proposal, author, why string) (outcome, diff string) {
	now, err := ChangePolicy(tx, p.Base, p.Policy, author, why)
	if err != nil {
		return "Nothing was changed: " + err.Error() + ".", ""
	}
	outcome = fmt.Sprintf("Version %d of the policy is in force. Say “undo that” to go back.", now.Version)
	return outcome, PolicyDiff(tx, now)
}
