package memory

import (
	"context"
	"errors"
	"slices"
	"time"

	"superagent/internal/llm"
	"superagent/internal/store"
	"superagent/internal/view"
	"superagent/internal/work"
)

const (
	// batchSize is the most that some servers take by default.
	batchSize = 32
	batchTime = 2 * time.Minute
	pollEvery = 2 * time.Second
	// maxFresh is the longest backlog that a step waits for.
	maxFresh = 8
	// leastText is as far as a refused text is shortened.
	leastText = 125
)

// Keep embeds what is stored, old and new, until ctx ends. All its state is in the store, so replicas may each run it.
func (m *Memory) Keep(ctx context.Context) {
	// Only at the start, or replicas with different models would undo each other for ever. A failure costs only room.
	_ = m.store.Do(ctx, func(tx *store.Tx) { tx.Vectors.DropOthers(m.key) })
	for tick := time.Tick(pollEvery); ; {
		if !m.Resting() {
			_ = m.CatchUp(ctx) // it has logged that
		}
		select {
		case <-tick:
		case <-ctx.Done():
			return
		}
	}
}

// CatchUp embeds all that has no vector yet, unless work is paused or the day's budget is used up.
func (m *Memory) CatchUp(ctx context.Context) error {
	for {
		batch, err := m.pending(ctx, batchSize)
		if err != nil || len(batch) == 0 {
			return err
		}
		err = m.embedBatch(ctx, batch)
		m.observe(ctx, err)
		if err != nil {
			return err
		}
	}
}

func (m *Memory) pending(ctx context.Context, limit int) ([]store.Document, error) {
	pending := func(tx *store.Tx) []store.Document {
		if tokens, cost := work.Left(tx, m.budgets, store.Router); min(tokens, cost) <= 0 || work.Paused(tx) {
			return nil
		}
		return tx.Vectors.Pending(m.key, limit)
	}
	batch, err := store.Get(ctx, m.store, pending)
	if err != nil || len(batch) == 0 {
		return nil, err
	}
	// Again with no writer at work, or another audience's might commit an earlier document, which would be passed over.
	err = m.store.Do(ctx, func(tx *store.Tx) { batch = pending(tx) })
	return batch, err
}

// embedFreshNotes lets a note be found by its meaning from the moment that it is kept.
func (m *Memory) embedFreshNotes(ctx context.Context) error {
	batch, err := m.pending(ctx, maxFresh+1)
	if err != nil || len(batch) > maxFresh || !slices.ContainsFunc(batch, store.Document.IsNote) {
		return err
	}
	return m.embedBatch(ctx, batch)
}

func (m *Memory) embedBatch(ctx context.Context, batch []store.Document) error {
	ctx, cancel := context.WithTimeout(ctx, batchTime)
	defer cancel()
	texts := make([]string, len(batch))
	for i, d := range batch {
		texts[i] = view.Clip(d.Text, maxText)
	}
	vectors, err := m.embed(ctx, "", texts...)
	if errors.Is(err, llm.ErrInputRefused) {
		vectors = make([][]float32, len(texts))
		for i, text := range texts {
			if vectors[i], err = m.embedOne(ctx, "", text); err != nil {
				break
			}
		}
	}
	if err != nil {
		return err
	}
	return m.store.Do(ctx, func(tx *store.Tx) {
		for i, d := range batch {
			tx.Vectors.Put(m.key, d, vectors[i])
		}
	})
}

// embedOne halves a text that the model refuses. If that is no use, and the model does take another text,
// it returns no vector and no error, so that one text cannot hold up the rest.
func (m *Memory) embedOne(ctx context.Context, agent, text string) ([]float32, error) {
	for size := maxText; ; {
		text = view.Clip(text, size)
		vectors, err := m.embed(ctx, agent, text)
		if err == nil {
			return vectors[0], nil
		}
		if !errors.Is(err, llm.ErrInputRefused) {
			return nil, err
		}
		if size = len([]rune(text)) / 2; size < leastText {
			break
		}
	}
	if _, err := m.embed(ctx, agent, "hello"); err != nil {
		return nil, err
	}
	// The model may have only just come back.
	vectors, err := m.embed(ctx, agent, text)
	if err == nil {
		return vectors[0], nil
	}
	if errors.Is(err, llm.ErrInputRefused) {
		return nil, nil
	}
	return nil, err
}
