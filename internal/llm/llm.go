// Package llm talks to language models. It hides the differences between
// vendors behind one request, one answer and one kind of error.
package llm

import (
	"context"
	"encoding/json"
	"time"
)

// Model is one model behind one wire protocol.
type Model interface {
	// Complete tries again only to do without a foreign tool; the caller decides about other retries.
	// Every error is an *Error, unless ctx ended. The answer has its Usage even then.
	Complete(ctx context.Context, req Request) (Answer, error)
}

// Request is a whole conversation and the tools on offer.
type Request struct {
	System   string
	Messages []Message
	Tools    []Tool
	// MustCall says that an answer with no call would be of no use.
	MustCall bool
	// Conversation is the same for requests that carry on from one another, so that the provider caches them.
	Conversation string
	// Allowance is how many tokens of answer the budgets can still pay for, or zero for any number.
	Allowance int
}

// Role says who wrote a message.
type Role string

// The roles of a conversation. Each call of an Assistant message is followed
// by exactly one ToolResult message.
const (
	User       Role = "user"
	Assistant  Role = "assistant"
	ToolResult Role = "tool"
)

// Message is one turn. Its JSON form is kept in the store.
type Message struct {
	Role   Role   `json:"role"`
	Text   string `json:"text,omitempty"`
	Calls  []Call `json:"calls,omitempty"`
	CallID string `json:"call_id,omitempty"`
	// Images go with a User message, to a model that can see.
	Images []Image `json:"-"`
	// Echo holds the reasoning and signatures that the vendor wants back.
	Echo json.RawMessage `json:"echo,omitempty"`
}

// Image is a picture that someone attached.
type Image struct {
	MimeType string
	Data     []byte
}

// Call is a model's use of a tool.
type Call struct {
	// ID is never empty, and is unique within the conversation.
	ID   string `json:"id"`
	Name string `json:"name"`
	// Args is what the model wrote, so it may not be valid JSON.
	Args string          `json:"args"`
	Echo json.RawMessage `json:"echo,omitempty"`
}

// Tool describes a tool to the model.
type Tool struct {
	Name        string
	Description string
	Schema      json.RawMessage
	// Foreign is set for someone else's tool, which is repaired or left out if the provider would refuse it.
	// Foreign tools come after the others.
	Foreign bool
}

// Answer is a model's reply and what it cost.
type Answer struct {
	Message Message
	Usage   Usage
	// Cut is set when the model ran out of output tokens.
	Cut bool
	// Truncated is set when the server seems to have dropped part of the prompt in silence.
	Truncated bool
	// ToolNotes say which foreign tools were repaired or left out.
	ToolNotes []string
}

// Fault says what a failed call needs.
type Fault string

// The faults of a model call.
const (
	// Transient may pass by itself: an outage, a rate limit, a cut stream, a garbled answer.
	Transient Fault = "transient"
	// Runaway means that the answer had no end in sight, and was ended.
	Runaway Fault = "runaway"
	// Blocked needs a person: a wrong key, an empty balance, an unknown model.
	Blocked Fault = "blocked"
	// Overflow means that the conversation is too long for the model.
	Overflow Fault = "overflow"
	// Refused means that the provider will never take this request.
	Refused Fault = "refused"
)

// Error is a failed model call.
type Error struct {
	Fault Fault
	// Cause is a few fixed words fit for a chat, such as "the API key was refused".
	Cause string
	// Detail is the provider's own message, without the API key.
	Detail string
	// RetryAfter is how long the provider asked us to wait, or zero.
	RetryAfter time.Duration
}

func (e *Error) Error() string {
	if e.Detail == "" {
		return e.Cause
	}
	return e.Cause + ": " + e.Detail
}
