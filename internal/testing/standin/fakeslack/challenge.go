package fakeslack

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"time"
)

// Challenge tries a request URL, as Slack does before it sends events there.
func Challenge(ctx context.Context, webhook string) error {
	ctx, cancel := context.WithTimeout(ctx, ackTime)
	defer cancel()
	challenge := rand.Text()
	body := fmt.Appendf(nil, `{"token":"stand-in","challenge":%q,"type":"url_verification"}`, challenge)
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, webhook, bytes.NewReader(body))
	if err != nil {
		return err
	}
	req.Header = Sign(body, SigningSecret, time.Now())
	req.Header.Set("Content-Type", "application/json")
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	var answer struct{ Challenge string }
	err = json.NewDecoder(resp.Body).Decode(&answer)
	if err != nil || resp.StatusCode != http.StatusOK || answer.Challenge != challenge {
		return fmt.Errorf("the app answered %s, without the challenge", resp.Status)
	}
	return nil
}
