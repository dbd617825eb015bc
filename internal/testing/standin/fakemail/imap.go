package fakemail

import (
	"time"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapserver"
)

type imapSession struct {
	imapserver.Session
	server *Server
}

func (s imapSession) Fetch(w *imapserver.FetchWriter, set imap.NumSet, options *imap.FetchOptions) error {
	if err := s.server.download(set, options); err != nil {
		return err
	}
	return s.Session.Fetch(w, set, options)
}

func (s *Server) download(set imap.NumSet, options *imap.FetchOptions) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, section := range options.BodySection {
		if section.Specifier == imap.PartSpecifierNone {
			s.downloads++
		}
		for uid := range s.unreadable {
			if uids, ok := set.(imap.UIDSet); ok && uids.Contains(uid) {
				return &imap.Error{
					Type: imap.StatusResponseTypeNo, Code: imap.ResponseCodeCorruption,
					Text: "The message file is damaged",
				}
			}
		}
	}
	return nil
}

// Idle polls, because the library's own misses mail that came just before it began.
func (s imapSession) Idle(w *imapserver.UpdateWriter, stop <-chan struct{}) error {
	for tick := time.Tick(10 * time.Millisecond); ; {
		select {
		case <-stop:
			return nil
		case <-tick:
			if err := s.Poll(w, true); err != nil {
				return err
			}
		}
	}
}
