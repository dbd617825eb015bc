package email

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/emersion/go-message/mail"

	"superagent/internal/service"
)

const (
	maxRecipients = 50
	maxLabel      = 200 // characters of a subject or a file's name
)

var (
	// bareAddress leaves out quoted names, and the % and ! by which old servers relay elsewhere.
	bareAddress = regexp.MustCompile(`^[\pL\pM\pN.#$&'*+/=?^_{|}~-]+@[\pL\pM\pN.-]+$`)
	bareID      = regexp.MustCompile(`^` + idPattern + `$`)
)

// Letter is a mail to send.
type Letter struct {
	// ID is the post's. Every attempt to send it has the same Message-ID.
	ID string
	// To and Cc hold bare addresses.
	To, Cc  []string
	Subject string
	// References are the ids of the thread so far, ending with the mail that this answers.
	References  []string
	Text        string
	Attachments []service.Attachment
	// CalendarReply is an iTIP REPLY, as the calendar package writes it.
	CalendarReply []byte
	Created       time.Time
}

// Reply starts an answer in m's thread, unless m must not be answered.
// It goes to From, since nothing vouches for Reply-To.
func (m *Message) Reply() (Letter, error) {
	if m.Automated != "" {
		return Letter{}, fmt.Errorf("the mail is %s, so it gets no answer", m.Automated)
	}
	if m.From.Addr == "" {
		return Letter{}, errors.New("the mail names no sender to answer")
	}
	l := Letter{To: []string{m.From.Addr}, Subject: m.Subject, References: m.References}
	if m.ID != "" {
		l.References = chain(m.References, []string{m.ID})
	}
	if !strings.HasPrefix(lower(l.Subject), "re:") {
		l.Subject = "Re: " + l.Subject
	}
	return l, nil
}

// MessageID is the id that a post has as a mail, and by which answers will refer to it.
func (s *Sender) MessageID(post string) string {
	return digest(post) + "@" + domainOf(s.account.Address)
}

// CheckAddress says why no mail can go to an address.
func CheckAddress(addr string) error {
	// Counted here, since in the pattern the lengths would cost 5 MB.
	name, domain, _ := strings.Cut(addr, "@")
	tooLong := utf8.RuneCountInString(name) > 64 || utf8.RuneCountInString(domain) > 253
	switch {
	case tooLong || !bareAddress.MatchString(addr) || strings.Contains(addr, "=?"):
		return fmt.Errorf("%.330q is not one mail address", addr)
	case Unattended(addr):
		return fmt.Errorf("%s takes no replies", addr)
	}
	return nil
}

// Check says why a letter can never be sent.
func (s *Sender) Check(l Letter) error {
	recipients := slices.Concat(l.To, l.Cc)
	if len(l.To) == 0 || len(recipients) > maxRecipients {
		return fmt.Errorf("a mail needs between 1 and %d recipients", maxRecipients)
	}
	for _, addr := range recipients {
		if err := CheckAddress(addr); err != nil {
			return err
		}
		if lower(addr) == lower(s.account.Address) {
			return fmt.Errorf("%s is the agent's own address", addr)
		}
	}
	for _, id := range l.References {
		if !bareID.MatchString(id) {
			return fmt.Errorf("%q is not a Message-ID", id)
		}
	}
	return nil
}

func (s *Sender) header(l Letter) mail.Header {
	var h mail.Header
	h.SetMessageID(s.MessageID(l.ID))
	h.SetDate(cmp.Or(l.Created, time.Now()))
	h.SetAddressList("From", []*mail.Address{{Name: label(s.account.Name), Address: s.account.Address}})
	h.Set("To", strings.Join(l.To, ", "))
	if len(l.Cc) > 0 {
		h.Set("Cc", strings.Join(l.Cc, ", "))
	}
	h.SetSubject(label(l.Subject))
	// These keep other programs from answering.
	h.Set("Auto-Submitted", "auto-generated")
	h.Set("X-Auto-Response-Suppress", "OOF, AutoReply")
	if ids := chain(l.References, nil); len(ids) > 0 {
		h.Set("Auto-Submitted", "auto-replied")
		h.SetMsgIDList("In-Reply-To", ids[len(ids)-1:])
		h.SetMsgIDList("References", ids)
	}
	return h
}

// label makes text fit for a header. It breaks up encoded words, which a reader would decode into anything.
func label(s string) string {
	runes := []rune(strings.ReplaceAll(oneLine(s), "=?", "= ?"))
	return string(runes[:min(len(runes), maxLabel)])
}

func (s *Sender) compose(l Letter) ([]byte, error) {
	if l.ID == "" {
		return nil, errors.New("the mail has no post id")
	}
	if err := s.Check(l); err != nil {
		return nil, err
	}
	var out bytes.Buffer
	w, err := mail.CreateWriter(&out, s.header(l))
	if err != nil {
		return nil, err
	}
	err = writeBody(w, l)
	for _, a := range l.Attachments {
		var h mail.AttachmentHeader
		mimeType, content := a.Content()
		h.Set("Content-Type", mimeType)
		h.SetFilename(cmp.Or(label(a.Name), "attachment.txt"))
		err = errors.Join(err, fill(string(content))(w.CreateAttachment(h)))
	}
	if err := errors.Join(err, w.Close()); err != nil {
		return nil, err
	}
	if out.Len() > s.account.MaxMB<<20 {
		return nil, fmt.Errorf("the mail is over the limit of %d MB", s.account.MaxMB)
	}
	return out.Bytes(), nil
}

func writeBody(w *mail.Writer, l Letter) error {
	var text, reply mail.InlineHeader
	text.Set("Content-Type", "text/plain; charset=utf-8")
	if l.CalendarReply == nil {
		return fill(l.Text)(w.CreateSingleInline(text))
	}
	// Calendar programs act on a reply only where it is an alternative to the text.
	reply.Set("Content-Type", "text/calendar; charset=utf-8; method=REPLY")
	both, err := w.CreateInline()
	if err != nil {
		return err
	}
	return errors.Join(fill(l.Text)(both.CreatePart(text)), fill(string(l.CalendarReply))(both.CreatePart(reply)),
		both.Close())
}

// fill writes content to a part that has just been created, and ends it.
func fill(content string) func(io.WriteCloser, error) error {
	return func(part io.WriteCloser, err error) error {
		if err != nil {
			return err
		}
		_, err = io.WriteString(part, content)
		return errors.Join(err, part.Close())
	}
}
