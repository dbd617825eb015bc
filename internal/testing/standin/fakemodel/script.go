package fakemodel

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"time"
)

// Script decides the answer to a request. It runs concurrently and may block;
// ctx ends when the client goes away or the server closes.
type Script func(ctx context.Context, r Request) Response

// Request is a request that the server accepted, on any protocol.
type Request struct {
	Model  string
	System string
	// Messages leaves out the system message.
	Messages []Message
	// Tools names the tools on offer.
	Tools []string
	// CacheKey is OpenAI's prompt_cache_key.
	CacheKey string
	// Bytes is the size of the body.
	Bytes int
	At    time.Time
}

// Message is one turn. Role is user, assistant or tool.
type Message struct {
	Role, Text, CallID string
	Calls              []Call
	// Images counts the pictures that came with the text.
	Images int
	// Reasoned is set for an answer that came back with vLLM's reasoning or Anthropic's thinking.
	Reasoned bool
}

// Call is a use of a tool. In a Response, the server fills an empty ID.
type Call struct {
	ID, Name, Args string
}

// Response is what the model says, or with Fail how it fails.
type Response struct {
	Text  string
	Calls []Call
	// Cut ends the answer as if the output tokens had run out.
	Cut bool
	// NoUsage leaves the count of tokens out.
	NoUsage bool
	// Endless streams one thing until the client leaves, in place of the answer.
	Endless Endless
	Fail    *Failure
}

// Failure is a provider's error.
type Failure struct {
	// Status 200 puts the error inside a successful response.
	Status int
	// Body is sent as it is.
	Body       string
	RetryAfter time.Duration
	// CutStream sends the Response without its ending, in place of Status and Body.
	CutStream bool
}

// Use calls a tool with args as JSON. It panics if args cannot be encoded.
func Use(name string, args any) Call {
	if args == nil {
		return Call{Name: name, Args: "{}"}
	}
	return Call{Name: name, Args: encode(args)}
}

// WrongKey refuses the API key.
func WrongKey() Response {
	return failure(http.StatusUnauthorized, "invalid_request_error", "invalid_api_key", "Incorrect API key provided.")
}

// NoBalance reports an empty account as OpenAI does, with the status of a rate limit.
func NoBalance() Response {
	return failure(http.StatusTooManyRequests, "insufficient_quota", "credit_balance_exhausted",
		"You have no credits remaining.")
}

// Outage reports that the service is down.
func Outage() Response {
	return failure(http.StatusServiceUnavailable, "server_error", "service_unavailable", "The server is overloaded.")
}

// RateLimited asks the client to wait for d, rounded up to whole seconds.
func RateLimited(d time.Duration) Response {
	r := failure(http.StatusTooManyRequests, "requests", "rate_limit_exceeded", "Rate limit reached.")
	r.Fail.RetryAfter = d
	return r
}

// TooLong reports a conversation that exceeds the context window.
func TooLong() Response {
	return failure(http.StatusBadRequest, "invalid_request_error",
		"context_length_exceeded", "Your input exceeds the context window of this model.")
}

// ContextFull is how llama.cpp reports that it ran out of context while it worked.
func ContextFull() Response {
	return failure(http.StatusInternalServerError, "server_error", "500", "Context size has been exceeded.")
}

// Overloaded is how Anthropic reports that it is busy.
func Overloaded() Response {
	const statusOverloaded = 529
	return anthropicFailure(statusOverloaded, "overloaded_error", "Overloaded")
}

// ContentRefused reports a request that the provider's content filter stopped.
func ContentRefused() Response {
	return failure(http.StatusBadRequest, "invalid_request_error",
		"content_policy_violation", "Your request was rejected by the safety system.")
}

func failure(status int, kind, code, message string) Response {
	body := object{"error": object{"message": message, "type": kind, "code": code}}
	return Response{Fail: &Failure{Status: status, Body: encode(body)}}
}

// object is JSON that is only ever written.
type object = map[string]any

func encode(v any) string {
	b, err := json.Marshal(v)
	if err != nil {
		panic(fmt.Sprintf("fakemodel: %v", err))
	}
	return string(b)
}
