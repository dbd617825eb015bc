package fakegithub

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"time"
)

// ackTime is how long GitHub waits for an answer to a webhook.
const ackTime = 10 * time.Second

type hook struct {
	event   string
	payload []byte
}

// SendTo sets the webhook's address. With none, nothing is sent.
func (s *Server) SendTo(webhook string) { s.locked(func() { s.webhook = webhook }) }

// SendForms chooses between form-encoded webhooks and JSON.
func (s *Server) SendForms(form bool) { s.locked(func() { s.form = form }) }

func (r *Repo) tell(event, by string, payload object) {
	payload["repository"], payload["sender"] = r.json(), user(by)
	r.s.unsent = append(r.s.unsent, hook{event, must(json.Marshal(payload))})
}

// act makes a change, and then sends its webhooks.
func (s *Server) act(change func()) { s.send(s.collect(change)) }

// echo is act for the agent's own changes, whose webhooks race the answer to its request.
func (s *Server) echo(change func()) {
	if hooks := s.collect(change); len(hooks) > 0 {
		s.echoes.Go(func() { s.send(hooks) })
	}
}

func (s *Server) collect(change func()) (hooks []hook) {
	s.locked(func() {
		change()
		hooks, s.unsent = s.unsent, nil
	})
	return hooks
}

// send gives each webhook one try, as GitHub does.
func (s *Server) send(hooks []hook) {
	for _, h := range hooks {
		_ = s.Deliver(h.event, h.payload)
	}
}

// Deliver signs and sends a payload as it is. It fails unless the answer is a success.
func (s *Server) Deliver(event string, payload []byte) error {
	var webhook string
	contentType := "application/json"
	s.locked(func() {
		webhook = s.webhook
		if s.form {
			contentType = "application/x-www-form-urlencoded"
			payload = []byte(url.Values{"payload": {string(payload)}}.Encode())
		}
	})
	ctx, cancel := context.WithTimeout(context.Background(), ackTime)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, webhook, bytes.NewReader(payload))
	if err != nil {
		return err
	}
	req.Header = Sign(event, payload, WebhookSecret)
	req.Header.Set("Content-Type", contentType)
	req.Close = true // any httptest server that closes drops the default client's idle connections
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if resp.StatusCode/100 != 2 {
		return fmt.Errorf("the webhook answered %s", resp.Status)
	}
	return nil
}

// Sign returns the headers with which GitHub would send body.
func Sign(event string, body []byte, secret string) http.Header {
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write(body)
	return http.Header{
		"X-Github-Event": {event}, "X-Github-Delivery": {rand.Text()},
		"X-Hub-Signature-256": {fmt.Sprintf("sha256=%x", mac.Sum(nil))},
	}
}
