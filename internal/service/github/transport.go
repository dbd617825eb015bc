package github

import (
	"bytes"
	"context"
	"io"
	"maps"
	"net/http"
)

const (
	maxAnswer = 32 << 20
	maxCached = 1 << 20
)

// answer is a reply that GitHub can confirm with a 304, which costs no rate limit.
type answer struct {
	header http.Header
	body   []byte
}

// transport signs requests, makes reads conditional and strips what go-github cannot decode.
type transport struct {
	client     *Client
	repo       string
	credential func(context.Context) (string, error)
}

func (t transport) RoundTrip(req *http.Request) (*http.Response, error) {
	if base := t.client.base; req.URL.Scheme != base.Scheme || req.URL.Host != base.Host {
		return nil, refuse("not following GitHub to another host, %s", req.URL.Host)
	}
	req = req.Clone(req.Context())
	key := req.Method + " " + req.URL.String() + " " + req.Header.Get("Accept")
	known, cached := t.client.answers.Get(key)
	if cached {
		req.Header.Set("If-None-Match", known.header.Get("ETag"))
	}
	resp, err := t.send(req)
	if err == nil && resp.StatusCode == http.StatusUnauthorized && t.client.tokens.Remove(t.repo) {
		_ = resp.Body.Close()
		resp, err = t.resend(req)
	}
	if err != nil {
		return nil, err
	}
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxAnswer+1))
	_ = resp.Body.Close()
	if err != nil {
		return nil, err
	}
	if len(body) > maxAnswer {
		return nil, refuse("GitHub's answer is over %d MB", maxAnswer>>20)
	}
	body = Strip(body)
	switch {
	case cached && resp.StatusCode == http.StatusNotModified:
		header := known.header.Clone()
		maps.Copy(header, resp.Header)
		resp.StatusCode, resp.Status, resp.Header, body = http.StatusOK, "200 OK", header, known.body
	case req.Method == http.MethodGet && resp.StatusCode == http.StatusOK &&
		resp.Header.Get("ETag") != "" && len(body) <= maxCached:
		t.client.answers.Add(key, answer{resp.Header.Clone(), body})
	}
	resp.Body, resp.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	return resp, nil
}

func (t transport) send(req *http.Request) (*http.Response, error) {
	credential, err := t.credential(req.Context())
	if err != nil {
		return nil, err
	}
	req.Header.Set("Authorization", "Bearer "+credential)
	return http.DefaultTransport.RoundTrip(req)
}

func (t transport) resend(req *http.Request) (resp *http.Response, err error) {
	req = req.Clone(req.Context())
	if req.GetBody != nil {
		if req.Body, err = req.GetBody(); err != nil {
			return nil, err
		}
	}
	return t.send(req)
}
