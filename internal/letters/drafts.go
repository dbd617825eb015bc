package letters

import (
	"fmt"
	"strings"
	"time"

	"superagent/internal/service"
	"superagent/internal/store"
	"superagent/internal/view"
	"superagent/internal/work"
)

// maxDaily is how many notices, and how many cards for drafts, mail can cause for one person in a day.
const maxDaily = 20

// NextToSend returns a thread's next post. Every post passes here, so this is where
// mail to anyone but the instance's own people becomes a draft.
func (s Settings) NextToSend(tx *store.Tx, thread store.Thread) (store.Post, bool) {
	for {
		p, found := tx.Posts.Next(thread.ID)
		if !found || thread.Source != store.Email {
			return p, found
		}
		l, known := tx.Letters.Find(p.ID)
		if !known {
			last, answerable := tx.Letters.LastIn(thread.ID)
			if !answerable {
				p.State, p.Error = store.SetAside, "no mail in this thread may be answered"
				tx.Posts.Save(p)
				continue
			}
			l = store.Letter{ID: p.ID, Thread: thread.ID, Subject: last.Subject, References: last.References}
			tx.Letters.Add(l)
		}
		if _, own := s.personAt(thread.Place); own || l.Approval != "" {
			return p, true
		}
		s.draft(tx, p, l, fmt.Sprintf("I have drafted a mail to %s.", view.Quote(Recipient(thread))))
	}
}

// draft holds a post until the owner of its thread has seen all that would go out, and agreed.
func (s Settings) draft(tx *store.Tx, p store.Post, l store.Letter, reason string) {
	thread := tx.Threads.Get(p.Thread)
	whole := fmt.Sprintf("To: %s\nSubject: %s\n", Recipient(thread), l.Subject)
	if l.Answer != "" {
		whole += "Calendar answer: " + strings.ToLower(l.Answer) + "\n"
	}
	whole += "\n" + p.Text
	for _, a := range p.Attachments {
		whole += fmt.Sprintf("\n\n--- Attached: %s ---\n%s", a.Name, a.Text)
	}
	approval := tx.Approvals.Add(store.Approval{
		Post: p.ID, Owner: s.Reachable(tx, ownerOf(thread)), Reason: reason, Action: whole,
	})
	p.State, l.Approval = store.Draft, approval.ID
	tx.Posts.Save(p)
	tx.Letters.Save(l)
	count := countToday(tx, "drafted/"+approval.Owner)
	if count == maxDaily {
		reason += " Any more drafts today will wait in the console, with no card here."
	}
	if work.HasChat(tx, s.People, approval.Owner) && count <= maxDaily {
		work.NotifyPerson(tx, s.People, approval.Owner, approval.ID, reason,
			service.Card{Verbatim: whole, Asks: approval.ID, Yes: "Send", No: "Discard"})
	}
}

// countToday adds one to a count that starts again each day, and returns it.
func countToday(tx *store.Tx, mark string) (count int) {
	today := tx.Now.UTC().Format(time.DateOnly)
	_, _ = fmt.Sscanf(tx.Marks.Get(mark), today+" %d", &count) // another day's count is none
	tx.Marks.Set(mark, fmt.Sprint(today, " ", count+1))
	return count + 1
}

func withdrawDraft(tx *store.Tx, post string) {
	l, _ := tx.Letters.Find(post)
	work.WithdrawDraft(tx, l.Approval)
}

func ownerOf(thread store.Thread) string {
	return strings.TrimPrefix(thread.Audience, store.PersonAudience(""))
}

// warn is Forward for what a stranger can cause.
func (s Settings) warn(tx *store.Tx, person, key, text string) {
	if work.HasCard(tx, key) {
		return
	}
	count := countToday(tx, "warned/"+s.Reachable(tx, person))
	if count > maxDaily {
		return
	}
	if count == maxDaily {
		text += " I will send no more notices about mail today; the console lists all that came."
	}
	s.Forward(tx, person, service.Message{ID: key, Text: text})
}

// TellUnsent tells the owner of a mail that it did not go, or may not have.
func (s Settings) TellUnsent(tx *store.Tx, l store.Letter, what string) {
	thread := tx.Threads.Get(l.Thread)
	s.Forward(tx, ownerOf(thread), service.Message{
		ID:   "unsent/" + l.ID,
		Text: fmt.Sprintf("My mail to %s, %s, %s.", view.Quote(Recipient(thread)), view.Quote(l.Subject), what),
	})
}
