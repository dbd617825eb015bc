// Package api holds the bodies of the HTTP API under /api/v1, and its client.
// Every route takes "Authorization: Bearer <token>".
package api

import "time"

// Problem is the body of every answer that is not 200.
type Problem struct {
	Error string `json:"error"`
}

// NewMessage is the body of POST /messages. Without a thread it starts one.
type NewMessage struct {
	Text   string `json:"text"`
	Thread string `json:"thread,omitempty"`
	// Key makes a retry safe: messages with the same key are one message.
	Key string `json:"key,omitempty"`
}

// Accepted answers POST /messages.
type Accepted struct {
	ID     string `json:"id"`
	Thread string `json:"thread"`
}

// Posts answers GET /posts?after=SEQ with what the agent said in API threads,
// oldest first. Without after, it holds the latest page.
type Posts struct {
	Posts []Post `json:"posts"`
}

// Post is a reply from the Router or a notice from code.
type Post struct {
	Seq         int64        `json:"seq"`
	ID          string       `json:"id"`
	Thread      string       `json:"thread"`
	Kind        string       `json:"kind"`
	Text        string       `json:"text"`
	Attachments []Attachment `json:"attachments,omitempty"`
	At          time.Time    `json:"at"`
}

// Attachment is a report, diff or log, verbatim.
type Attachment struct {
	Name string `json:"name"`
	Text string `json:"text"`
}

// Tasks answers GET /tasks?before=SEQ, newest first.
type Tasks struct {
	Tasks []Task `json:"tasks"`
}

// Task is one piece of work.
type Task struct {
	Seq    int64  `json:"seq"`
	ID     string `json:"id"`
	Title  string `json:"title"`
	Thread string `json:"thread"`
	// Status is active, done, failed, cancelled or discarded.
	Status string `json:"status"`
	// Waiting says what an active task waits for, if anything.
	Waiting   string    `json:"waiting,omitempty"`
	Requester string    `json:"requester"`
	Machine   string    `json:"machine"`
	Usage     Usage     `json:"usage"`
	At        time.Time `json:"at"`
}

// Usage sums an agent's model calls.
type Usage struct {
	Steps            int   `json:"steps"`
	PromptTokens     int   `json:"prompt_tokens"`
	CachedTokens     int   `json:"cached_tokens"`
	CompletionTokens int   `json:"completion_tokens"`
	Millis           int64 `json:"millis"`
}

// Triggers answers GET /triggers?before=SEQ, newest first.
type Triggers struct {
	Triggers []Trigger `json:"triggers"`
}

// Trigger is one event from outside, with the filter's verdict on it.
type Trigger struct {
	Seq     int64     `json:"seq"`
	ID      string    `json:"id"`
	Thread  string    `json:"thread"`
	Source  string    `json:"source"`
	Event   string    `json:"event"`
	Author  string    `json:"author"`
	Text    string    `json:"text"`
	Verdict string    `json:"verdict"`
	Reason  string    `json:"reason"`
	At      time.Time `json:"at"`
}

// Approvals answers GET /approvals with the open ones that the operator may decide.
type Approvals struct {
	Approvals []Approval `json:"approvals"`
}

// Approval is a machine's question to its owner.
type Approval struct {
	ID      string `json:"id"`
	Task    string `json:"task"`
	Title   string `json:"title"`
	Thread  string `json:"thread"`
	Machine string `json:"machine"`
	Reason  string `json:"reason"`
	// Action is the exact command and folder, when it asks about a command.
	Action string `json:"action,omitempty"`
	// People are those who want to direct the task, when it asks about people.
	People []string `json:"people,omitempty"`
}

// Decision is the body of POST /approvals/{id}, and its answer.
// Contradicting an earlier decision gets 409.
type Decision struct {
	Approve *bool `json:"approve"`
}
