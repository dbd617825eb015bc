package slack

import (
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	"superagent/internal/service"
	"superagent/internal/store"
	"superagent/internal/work"
)

const (
	// unopened ends the note on a file that no agent has needed yet. Any other note says why it was not read.
	unopened = ", not read]"
	// maxOpened is how many of a thread's earlier replies have their files read, besides its first message.
	maxOpened = 10
	// maxLookedOver is how many of a thread's triggers are searched for such files.
	maxLookedOver = 200
)

// earlier fetches what the store lacks of a reply's thread: its start, or files that were shared before anyone asked.
func (s *receiver) earlier(
	ctx context.Context, self Identity, reply Message, thread store.Thread,
) ([]work.Event, error) {
	var (
		known   bool
		waiting []string
	)
	err := s.in.Store.Read(ctx, func(tx *store.Tx) error {
		var first store.Trigger
		first, known = tx.Triggers.ByKey(messageKey(reply, reply.ThreadTS))
		if known {
			waiting = withUnopenedFiles(tx, first)
		}
		return nil
	})
	if err != nil || (known && len(waiting) == 0) {
		return nil, err
	}
	messages, err := s.client.Thread(ctx, reply.Channel, reply.ThreadTS)
	if service.IsFinal(err) {
		return nil, nil // better to answer without the parent than not at all
	}
	messages = slices.DeleteFunc(messages, func(m Message) bool {
		return m.TS >= reply.TS || (known && !slices.Contains(waiting, m.TS))
	})
	events, opened := make([]work.Event, len(messages)), 0
	for i, m := range slices.Backward(messages) {
		m.ChannelType = reply.ChannelType
		e, err := s.event(ctx, self, m)
		if err != nil {
			return nil, err
		}
		if len(m.Files) > 0 && !self.Wrote(m) {
			opened++
			if opened > maxOpened && m.TS != m.ThreadTS {
				e.Text += nameFiles(m.Files, ", not read: it is too far back in the thread]")
			} else if err := s.openFiles(ctx, &e, m.Files); err != nil {
				return nil, err
			}
		}
		e.Fetched, e.Completes, e.Thread, e.AudienceKnown = true, known, thread, false
		events[i] = e
	}
	return events, err
}

// withUnopenedFiles returns the timestamps of such messages in the thread that first began.
func withUnopenedFiles(tx *store.Tx, first store.Trigger) (refs []string) {
	for _, t := range append(tx.Triggers.Last(first.Thread, maxLookedOver), first) {
		if strings.HasSuffix(t.Text, unopened) && !t.Withheld &&
			strings.HasSuffix(tx.Triggers.Current(t).Text, unopened) {
			refs = append(refs, t.Ref)
		}
	}
	return refs
}

func nameFiles(files []File, ending string) (notes string) {
	for _, file := range files {
		notes += noteOn(file) + ", " + cmp.Or(file.MimeType, "of unknown type") + ending
	}
	return notes
}

func noteOn(file File) string {
	return fmt.Sprintf("\n\n[shared file %q", cmp.Or(file.Name, file.ID))
}

// openFiles adds to an event each shared file's content, or why it has none.
func (s *receiver) openFiles(ctx context.Context, e *work.Event, files []File) error {
	for _, file := range files {
		file, err := s.client.Describe(ctx, file)
		readable := err == nil && (file.IsText() || file.IsImage())
		var content string
		if readable {
			content, err = s.client.Download(ctx, file)
		}
		switch {
		case service.IsFinal(err):
			e.Text += fmt.Sprintf("%s, not read: %v]", noteOn(file), err)
		case err != nil:
			return err
		case !readable:
			e.Text += nameFiles([]File{file}, ", not read: only text and images can be]")
		case file.IsImage():
			e.Text += noteOn(file) + ", an image that a task can look at]"
			e.Images = append(e.Images, store.Image{
				MimeType: file.MimeType, Base64: base64.StdEncoding.EncodeToString([]byte(content)),
			})
		default:
			e.Text += noteOn(file) + "]\n" + content
		}
	}
	return nil
}
