package work

import (
	"encoding/base64"
	"fmt"
	"path"
	"slices"
	"strings"

	"superagent/internal/machine"
	"superagent/internal/store"
)

// Event is something that happened outside, in terms common to all sources.
type Event struct {
	// Key is the event's natural name. Amends is the Key of what it edits or deletes.
	Key, Amends string
	Kind        string
	// Thread has its address and audience, and no id.
	Thread store.Thread
	// AudienceKnown says that the audience is that of the thread's whole place, which follows it.
	AudienceKnown bool
	Ref           string
	Author        Author
	Addressed     bool
	At            store.Time
	Text          string
	// Edited marks a message that is not as it was first posted, so that someone else may have written it.
	Edited bool
	// Fetched marks an earlier message that was read only as context.
	Fetched bool
	// Completes marks a fetched message that was stored before its files were read.
	Completes bool
	// Offered makes an outsider's event a candidate, unless a filter ignores it.
	Offered bool
	// Refusal says why no agent may hear it, whatever the filters say.
	Refusal string
	// Fact marks an event with no author, such as a CI result on the commit Ref.
	Fact   bool
	Images []store.Image
	// Files are kept for tasks to save. Keep adds one.
	Files []machine.File
}

// Shared is a file that came with an event, and what was made of it: its Text, an Image, or why it is Unread.
type Shared struct {
	machine.File
	Text string
	// Document is set if the text was taken out of a PDF or the like.
	Document bool
	Image    *machine.Image
	Unread   string
}

// Keep adds a file and any picture that it is. It returns the file's name, which is safe, and its alone in the event.
func (e *Event) Keep(f Shared) string {
	name := machine.FileName(f.Name)
	stem, ending := strings.TrimSuffix(name, path.Ext(name)), path.Ext(name)
	for n := 2; slices.ContainsFunc(e.Files, func(other machine.File) bool { return other.Name == name }); n++ {
		name = fmt.Sprintf("%.40s-%d%.20s", stem, n, ending)
	}
	e.Files = append(e.Files, machine.File{Name: name, Data: f.Data})
	if f.Image != nil {
		e.Images = append(e.Images,
			store.Image{MimeType: f.Image.MimeType, Base64: base64.StdEncoding.EncodeToString(f.Image.Data)})
	}
	return name
}

// Author is who caused an event.
type Author struct {
	// Handle is the account, as its source, a colon and its id there, or the operator.
	Handle string
	// Aliases are other names by which a filter can pick the author.
	Aliases []string
	Name    string
	Bot     bool
	// Program marks a bot that its own token lets in, so that it needs no filter.
	Program bool
	// Outsider says why the author is not one of the team.
	Outsider string
	Zone     string
}

// AudienceOpen reports whether e leaves it to the store to say who can read its room.
func (e Event) AudienceOpen() bool {
	return !e.AudienceKnown && e.Thread.Audience == store.RoomAudience(e.Thread.Source, e.Thread.Place)
}
