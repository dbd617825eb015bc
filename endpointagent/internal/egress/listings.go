package egress

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"os"
	"slices"
	"sync"
	"time"
)

// maxListing is the most that is read of a mirror's Listing.
const maxListing = 4 << 20

// Listings remembers where mirrors have said that they keep their files. It outlasts
// the worker, since a tool that has cached an index goes straight to the files.
type Listings struct {
	file string

	mu sync.Mutex
	// links are by the address of the listing.
	links map[string][]string
}

// OpenListings starts from what is saved in a file. What is not there is learnt again.
func OpenListings(file string) *Listings {
	l := &Listings{file: file, links: map[string][]string{}}
	saved, _ := os.ReadFile(file)
	_ = json.Unmarshal(saved, &l.links)
	return l
}

func (l *Listings) remember(m Mirror, links []string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.links[m.listing()] = slices.Compact(slices.Sorted(slices.Values(links)))
	saved, _ := json.Marshal(l.links)
	_ = os.WriteFile(l.file, saved, 0o600)
}

// stores returns the places that a mirror's listing has named.
// A folder at the mirror's own origin shares its credential.
func (l *Listings) stores(m Mirror) (stores []Mirror) {
	if m.Listing == "" {
		return nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, link := range l.links[m.listing()] {
		u, err := url.Parse(link)
		if err != nil {
			continue
		}
		store := Mirror{URL: &url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path}, Upstream: m.Upstream}
		if t, err := TargetOf(u); err == nil && m.at(t) && u.Scheme == m.URL.Scheme && u.Path != "" {
			store.Authorization = m.Authorization
		}
		stores = append(stores, store)
	}
	return stores
}

// learn reads a mirror's listing, when these rules first use it. If that fails, the next use tries again.
func (r *Rules) learn(ctx context.Context, client *http.Client, m Mirror) {
	if _, read := r.learnt.Load(m.listing()); read || m.Listing == "" {
		return
	}
	if page, err := fetch(ctx, client, m.listing()); err == nil {
		r.Listings.remember(m, m.Links(page))
		r.learnt.Store(m.listing(), true)
	}
}

// fetch returns nothing for a page that is not there, since an error page's links mean nothing.
func fetch(ctx context.Context, client *http.Client, address string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	resp, err := client.Do(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	switch {
	case resp.StatusCode == http.StatusNotFound:
		return nil, nil
	case resp.StatusCode != http.StatusOK:
		return nil, &url.Error{Op: "Get", URL: address, Err: errors.New(resp.Status)}
	}
	return io.ReadAll(io.LimitReader(resp.Body, maxListing))
}
