package api

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"time"
)

// Client calls a running server.
type Client struct {
	url, token string
	http       http.Client
}

// NewClient returns a client of the server at an address such as http://127.0.0.1:8080.
func NewClient(address, token string) *Client {
	return &Client{url: address + "/api/v1", token: token, http: http.Client{Timeout: 90 * time.Second}}
}

// Refusal is an answer other than 200.
type Refusal struct {
	Status  int
	Message string
}

func (r *Refusal) Error() string { return fmt.Sprintf("%s (%d)", r.Message, r.Status) }

// Send says something to the agent.
func (c *Client) Send(ctx context.Context, m NewMessage) (Accepted, error) {
	return call[Accepted](ctx, c, http.MethodPost, "/messages", m)
}

// Posts returns what the agent said after a Seq or, if that is negative, lately.
func (c *Client) Posts(ctx context.Context, after int64) ([]Post, error) {
	page, err := call[Posts](ctx, c, http.MethodGet, fmt.Sprintf("/posts?after=%d", after), nil)
	return page.Posts, err
}

// MarkSeen records that the posts up to a Seq have been shown.
func (c *Client) MarkSeen(ctx context.Context, seq int64) error {
	return c.change(ctx, http.MethodPut, "/posts/seen", Seen{seq})
}

// Tasks returns the latest tasks.
func (c *Client) Tasks(ctx context.Context) ([]Task, error) {
	page, err := call[Tasks](ctx, c, http.MethodGet, "/tasks", nil)
	return page.Tasks, err
}

// Triggers returns the latest triggers.
func (c *Client) Triggers(ctx context.Context) ([]Trigger, error) {
	page, err := call[Triggers](ctx, c, http.MethodGet, "/triggers", nil)
	return page.Triggers, err
}

// Approvals returns what waits for the operator.
func (c *Client) Approvals(ctx context.Context) ([]Approval, error) {
	page, err := call[Approvals](ctx, c, http.MethodGet, "/approvals", nil)
	return page.Approvals, err
}

// Decide answers an approval.
func (c *Client) Decide(ctx context.Context, id string, approve bool) error {
	return c.DecideFor(ctx, id, approve, "")
}

// DecideFor says too how long a yes to a host lasts.
func (c *Client) DecideFor(ctx context.Context, id string, approve bool, scope string) error {
	_, err := call[Decision](ctx, c, http.MethodPost, "/approvals/"+url.PathEscape(id),
		Decision{Approve: &approve, For: scope})
	return err
}

// Get reads any route, such as /tasks, into the type of its answer.
func Get[Answer any](ctx context.Context, c *Client, path string, query url.Values) (Answer, error) {
	return call[Answer](ctx, c, http.MethodGet, path+"?"+query.Encode(), nil)
}

func call[Answer any](ctx context.Context, c *Client, method, path string, body any) (answer Answer, err error) {
	var encoded bytes.Buffer
	if body != nil {
		if err := json.NewEncoder(&encoded).Encode(body); err != nil {
			return answer, err
		}
	}
	req, err := http.NewRequestWithContext(ctx, method, c.url+path, &encoded)
	if err != nil {
		return answer, err
	}
	req.Header.Set("Authorization", "Bearer "+c.token)
	req.Header.Set("Content-Type", "application/json")
	resp, err := c.http.Do(req)
	if err != nil {
		return answer, err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		problem := Problem{Error: http.StatusText(resp.StatusCode)}
		_ = json.NewDecoder(resp.Body).Decode(&problem) // a proxy's page leaves the status text
		return answer, &Refusal{Status: resp.StatusCode, Message: problem.Error}
	}
	return answer, json.NewDecoder(resp.Body).Decode(&answer)
}
