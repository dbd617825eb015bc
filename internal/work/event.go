package work

import "superagent/internal/store"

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
