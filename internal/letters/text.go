package letters

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf8"

	"superagent/internal/store"
	"superagent/internal/view"
)

const (
	// maxBody and maxPart are in characters.
	maxBody  = 40_000
	maxPart  = 1_000_000
	maxParts = 20
)

// emailText is what the sender wrote. What came along is spilled, and listed by id.
func emailText(tx *store.Tx, a Arrival, thread store.Thread) string {
	var head []string
	if last, _ := tx.Letters.LastIn(thread.ID); !strings.EqualFold(bareSubject(last.Subject), bareSubject(a.Subject)) {
		head = append(head, "Subject: "+view.Clip(a.Subject, 2*view.MaxTitle))
	}
	spill := func(name, text string) {
		part := store.Part{
			ID: store.NewID(store.PartPrefix), Thread: thread.ID,
			Name: view.Clip(name, view.MaxTitle), Text: view.Clip(text, maxPart),
		}
		tx.Parts.Add(part)
		head = append(head, fmt.Sprintf("[%s: recall(%s)]", part.Name, part.ID))
	}
	if a.Invite.Text != "" {
		head = append(head, "["+a.Invite.Text+"]")
	}
	if utf8.RuneCountInString(a.Text) > maxBody {
		spill("The whole text", a.Text)
	}
	if a.Quoted != "" {
		spill("Quoted history", a.Quoted)
	}
	for i, file := range a.Attachments {
		if i == maxParts {
			head = append(head, fmt.Sprintf("[%d more files are only in the mailbox]", len(a.Attachments)-i))
			break
		}
		if utf8.Valid(file.Data) && !bytes.Contains(file.Data, []byte{0}) {
			spill("The file "+file.Name, string(file.Data))
		} else {
			head = append(head, fmt.Sprintf("[The file %s, %d bytes, is not text, and is only in the mailbox]",
				view.Clip(file.Name, view.MaxTitle), len(file.Data)))
		}
	}
	for _, warning := range a.Warnings {
		head = append(head, "[Damaged: "+view.Clip(warning, 3*view.MaxTitle)+"]")
	}
	return strings.TrimSpace(strings.Join(head, "\n") + "\n\n" + view.Clip(a.Text, maxBody))
}

func bareSubject(subject string) string {
	return strings.TrimSpace(strings.TrimPrefix(strings.ToLower(subject), "re:"))
}
